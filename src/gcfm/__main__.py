"""``python -m gcfm``."""

import sys

from gcfm.cli import main

sys.exit(main())
