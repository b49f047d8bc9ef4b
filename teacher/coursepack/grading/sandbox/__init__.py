"""Confines students' code."""

from .rooms import Room, Sandbox, open_sandbox

__all__ = ["Room", "Sandbox", "open_sandbox"]
