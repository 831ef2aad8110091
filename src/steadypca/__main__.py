"""Run the command line as ``python -m steadypca``."""

import sys

from steadypca.cli import program

sys.exit(program())
