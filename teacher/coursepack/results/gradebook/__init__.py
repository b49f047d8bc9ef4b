"""nbgrader's gradebook, read and changed a whole submission at a time."""

from .marks import Marks
from .submissions import AssignmentGradebook, is_in_gradebook

__all__ = ["AssignmentGradebook", "Marks", "is_in_gradebook"]
