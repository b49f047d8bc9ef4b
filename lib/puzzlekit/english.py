"""Importing this makes the checks and the figures speak English.

Each check imports it, so that it also holds after a restart.
"""

from . import language

language.usual = language.ENGLISH
