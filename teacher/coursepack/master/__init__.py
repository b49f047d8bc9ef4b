"""What a master notebook says, and the versions that are made from it."""

from .versions import solutions

__all__ = ["solutions"]  # for the debriefings
