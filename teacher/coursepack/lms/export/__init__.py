"""Sends grades and feedback out of the course, and keeps their history."""

from ...results.scale import rescale
from .command import export

# The class overview in a course folder takes `rescale` from here.
__all__ = ["export", "rescale"]
