"""The front ends: the command line, and what the pages are built from."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
"""The folder of app.py: inside the package when installed from a wheel, beside it in a clone."""
