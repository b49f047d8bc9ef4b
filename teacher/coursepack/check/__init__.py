"""Checks a master before it is released."""

from .command import check_all
from .verdict import check_master

__all__ = ["check_all", "check_master"]
