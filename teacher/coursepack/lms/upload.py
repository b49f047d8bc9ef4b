"""For the class overview of release 1.1.0. New code finds `rescale` in `lms.export`."""

from ..exporting.scale import rescale

__all__ = ["rescale"]
