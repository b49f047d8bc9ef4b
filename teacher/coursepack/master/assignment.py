"""One assignment, loaded once for a whole command."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from puzzlekit.language import DUTCH, ENGLISH

from ..code.kit_use import method_calls
from ..course import Course, settings
from ..course.errors import CourseError
from ..course.files import Files
from . import cells, optional_section, versions
from .cells import is_solution
from .edition import Edition
from .passages import speaks_english

# What `coursepack puzzle` writes. Students get it, but no test reads it.
_FRESH_PUZZLE = re.compile(r"puzzel-[0-9a-f]{6}\.(txt|png)")


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    settings: settings.Settings

    @classmethod
    def load(cls, course: Course, name: str) -> "Assignment":
        """Reads the settings. The master is read when it is needed: collecting can do without."""
        course.require(name)
        return cls(course, name, settings.read(course, name))

    @cached_property
    def model(self) -> NotebookNode:
        """The master as the teacher wrote it, solutions and all."""
        return versions.whole(self.course, self.name)

    @cached_property
    def unsolved(self) -> NotebookNode:
        """The whole master with its hidden tests, but without its solutions."""
        return versions.without_solutions(self.model, self.course, self.name)

    @cached_property
    def master(self) -> NotebookNode:
        """The master for grading, which ends before the section `## Verder`."""
        return optional_section.graded_part(self.unsolved)

    @cached_property
    def handout(self) -> NotebookNode:
        """The student version, with nbgrader's labels still on the cells of `## Verder`."""
        return versions.without_hidden_tests(self.unsolved, self.course, self.name)

    @cached_property
    def released(self) -> NotebookNode:
        """The student version as it is written."""
        return optional_section.unlabelled(self.handout)

    @cached_property
    def language(self) -> str:
        """That of the master itself."""
        return ENGLISH if any(speaks_english(cell.source) for cell in self.model.cells) else DUTCH

    @cached_property
    def edition(self) -> Edition:
        return Edition(self.course.master(self.name), self.released, self.master)

    def as_read(self, source: str, language: str) -> str:
        """A cell of the Dutch handout as a student has it who reads this language."""
        return self.edition.by_dutch_cell.get(source, source) if language == ENGLISH else source

    @cached_property
    def companions(self) -> Files:
        return versions.companions(self.course, self.name)

    @cached_property
    def data(self) -> Files:
        """The companions without puzzlekit."""
        return {
            name: content
            for name, content in self.companions.items()
            if not name.startswith("puzzlekit/")
        }

    @cached_property
    def exercises(self) -> list[cells.Exercise]:
        return cells.exercises(self.master)

    @cached_property
    def points(self) -> dict[str, float]:
        """The points of each graded cell, by its grade_id."""
        points: dict[str, float] = {}
        for exercise in self.exercises:
            points |= exercise.points
        return points

    @cached_property
    def skeletons(self) -> dict[str, str]:
        """The source of each answer cell as it is handed out, by its grade_id."""
        answer_cells = filter(is_solution, self.master.cells)
        return {cells.grade_id(cell): cell.source for cell in answer_cells}

    @cached_property
    def digest(self) -> str:
        """A digest of what a grade depends on: tests, points, supplied code and data; not text.

        Reports store it, so any change in how it is computed makes every stored grade stale.
        """
        sources = [
            cell.source
            for cell in self.master.cells
            if cells.is_test(cell) or cells.is_supplied(cell)
        ]
        data = {name: self.data[name] for name in self.data if not _FRESH_PUZZLE.fullmatch(name)}
        description = repr((sources, self.exercises, list(data)))
        total = hashlib.sha256(description.encode())
        for content in data.values():
            total.update(content)
        return total.hexdigest()

    def refuse_removed_helpers(self) -> None:
        """Such a master can't be run, but the grades that it gave must still open."""
        code = "\n".join(cell.source for cell in self.master.cells if cells.is_test(cell))
        if re.search(r"\b(test\.support|test\.blame|Test\.failed)\(", code):
            raise CourseError(
                f"The master of {self.name} uses `support`, `blame` or `failed`, which gave wrong "
                "grades and are gone. Take the step under 1.3.0 in the package's CHANGELOG.md."
            )
        if any(
            word.arg == "fits" for call in method_calls(code, "stand_in") for word in call.keywords
        ):
            raise CourseError(
                f"The master of {self.name} uses `fits`, which let students keep your stand-ins "
                "and is gone. Take the step under 1.4.0 in the package's CHANGELOG.md."
            )

    def submitted(self, student: str) -> Path:
        return self.course.submitted(student, self.name)

    def earlier(self, student: str) -> Path:
        """The folder with this student's attempts that don't count."""
        return self.submitted(student).with_name(f"{self.name}.earlier")

    def autograded(self, student: str) -> Path:
        return self.course.autograded(student, self.name)

    def live_notebook(self, student: str) -> Path:
        """The graded notebook that the Formgrader shows, and that a teacher may change there."""
        return self.autograded(student) / f"{self.name}.ipynb"
