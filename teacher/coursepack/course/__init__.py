"""A course folder, its settings, and what all commands share."""

from .folder import Course

__all__ = ["Course"]
