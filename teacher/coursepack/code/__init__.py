"""Reads Python without running it."""

from .analysis import ANYTHING, Code

__all__ = ["ANYTHING", "Code"]
