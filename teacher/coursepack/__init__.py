"""The instructor's side of the course. docs/architecture.md shows the way through it."""

__version__ = "1.4.0"
