"""Each student's grade as it stands now, and what the tests found."""

from puzzlekit.causes import Kind

from .class_results import cell_points, results
from .report import Standing, outcomes
from .result import Result

# What the class overview in a course folder imports.
__all__ = ["Kind", "Result", "Standing", "cell_points", "outcomes", "results"]
