"""Runs submissions in a sandbox, within their limits, and stores the scores."""

from .command import grade

__all__ = ["grade"]
