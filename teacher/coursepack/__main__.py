"""Lets `python -m coursepack` stand in for the command."""

import sys

from .cli import main

sys.exit(main())
