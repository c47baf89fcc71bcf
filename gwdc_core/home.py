"""Where downloads and runs are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """`GWDC_HOME`, or the platform's user data folder. It may not exist yet."""
    return Path(os.environ.get("GWDC_HOME") or user_data_path("gwdc", appauthor=False)).expanduser()
