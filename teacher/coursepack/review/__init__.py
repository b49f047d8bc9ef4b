"""Prepares a short talk with each student about their own code."""

from .command import review

__all__ = ["review"]
