"""Run the command line as ``python -m steadypca``."""

import sys

from steadypca.cli import main

sys.exit(main())
