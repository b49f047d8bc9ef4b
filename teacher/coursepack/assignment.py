"""One assignment, loaded once for a whole command."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from . import settings
from .course import Course
from .files import Files
from .masters import cells, versions


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    settings: settings.Settings

    @classmethod
    def load(cls, course: Course, name: str) -> "Assignment":
        """The master is read when it is first needed: collecting can do without."""
        course.require(name)
        return cls(course, name, settings.read(course, name))

    @cached_property
    def model(self) -> NotebookNode:
        """The master as the teacher wrote it, solutions and all."""
        return versions.whole(self.course, self.name)

    @cached_property
    def master(self) -> NotebookNode:
        """For grading: with its hidden tests, but without its solutions."""
        return versions.without_solutions(self.model, self.course, self.name)

    @cached_property
    def handout(self) -> NotebookNode:
        return versions.without_hidden_tests(self.master, self.course, self.name)

    @cached_property
    def companions(self) -> Files:
        return versions.companions(self.course, self.name)

    @cached_property
    def data(self) -> Files:
        """The companions without puzzlekit."""
        return {k: v for k, v in self.companions.items() if not k.startswith("puzzlekit/")}

    @cached_property
    def exercises(self) -> list[cells.Exercise]:
        return cells.exercises(self.master)

    @cached_property
    def points(self) -> dict[str, float]:
        """By the grade_id of each graded cell."""
        return {cell: worth for one in self.exercises for cell, worth in one.points.items()}

    @cached_property
    def skeletons(self) -> dict[str, str]:
        return {cells.grade_id(c): c.source for c in self.master.cells if is_solution(c)}

    @cached_property
    def digest(self) -> str:
        """Changes with what a grade depends on: tests, points, supplied code and data; not text."""
        code = [c.source for c in self.master.cells if cells.is_test(c) or cells.is_supplied(c)]
        total = hashlib.sha256(repr((code, self.exercises, list(self.data))).encode())
        for content in self.data.values():
            total.update(content)
        return total.hexdigest()

    def submitted(self, student: str) -> Path:
        return self.course.submitted(student, self.name)

    def autograded(self, student: str) -> Path:
        return self.course.autograded(student, self.name)

    def graded_notebook(self, student: str) -> Path:
        return self.autograded(student) / f"{self.name}.ipynb"
