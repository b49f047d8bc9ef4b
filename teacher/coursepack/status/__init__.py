"""`coursepack status`, for the course, an assignment or a student."""

from .complaint import student_status
from .tables import assignment_status, course_status

__all__ = ["assignment_status", "course_status", "student_status"]
