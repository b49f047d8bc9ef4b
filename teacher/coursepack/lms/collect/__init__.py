"""Takes a platform's download in."""

from .command import collect

__all__ = ["collect"]
