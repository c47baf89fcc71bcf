"""`python -m gwdc_ui.cli` is the same as `gwdc`."""

import sys

from gwdc_ui.cli import main

sys.exit(main())
