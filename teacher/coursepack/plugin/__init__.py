"""How coursepack plugs into nbgrader."""

from .routing import plug_in

__all__ = ["plug_in"]
