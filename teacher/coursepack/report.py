"""For the class overview of release 1.1.0. New code finds `Standing` in `results`."""

from .gradebook.report import Standing

__all__ = ["Standing"]
