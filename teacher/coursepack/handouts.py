"""The files of a release, in each of its editions."""

from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from puzzlekit.language import ENGLISH, speaking

from .course.files import ENGLISH_TOUR, TOUR, Files, zipped
from .master import versions
from .master.assignment import Assignment
from .master.edition import SUFFIX, Edition
from .master.one_file import one_file
from .submission.parsing import MAX_BYTES


class Handouts:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._folder = assignment.course.release(assignment.name)
        self._tour = assignment.course.root / "notebooks" / TOUR
        self.zip = self._folder.with_name(f"{assignment.name}.zip")
        self.english_zip = self._folder.with_name(f"{assignment.name}{SUFFIX}.zip")

    @cached_property
    def editions(self) -> list[Edition]:
        """What an English edition is made from. Without a catalog, the master has none."""
        if not self._assignment.edition.is_wanted:
            return []
        return [self._assignment.edition, *filter(None, [self._english_tour])]

    @cached_property
    def _english_tour(self) -> Edition | None:
        if not (self._tour.is_file() and self._tour.with_suffix(".en.po").is_file()):
            return None
        tour = versions.read(self._tour)
        return Edition(self._tour, tour, tour)

    @cached_property
    def contents(self) -> dict[Path, bytes]:
        assignment = self._assignment
        contents = {self._folder / name: data for name, data in assignment.companions.items()}
        contents |= self._edition(self.zip, assignment.released, assignment.language)
        if self.editions and all(edition.is_complete for edition in self.editions):
            contents |= self._edition(self.english_zip, assignment.edition.notebook, ENGLISH)
        return contents

    def left_over(self) -> list[Path]:
        """The files of an earlier release that this one does not have."""
        zips = [self.zip]
        if f"{self._assignment.name}{SUFFIX}" not in self._assignment.course.assignments():
            zips.append(self.english_zip)
        paths = [*zips, *(path.with_suffix(".ipynb") for path in zips), *self._folder.rglob("*")]
        return [path for path in paths if path.is_file() and path not in self.contents]

    def _edition(self, zip_path: Path, notebook: NotebookNode, language: str) -> dict[Path, bytes]:
        """The notebook in the release's folder, the zip, and the one file unless it is large."""
        companions = self._assignment.companions
        name = f"{zip_path.stem}.ipynb"
        files = companions | {name: _written(notebook)} | self._tour_in(language)
        contents = {
            self._folder / name: files[name],
            zip_path: zipped({f"{zip_path.stem}/{path}": data for path, data in files.items()}),
        }
        with speaking(language):
            packed = one_file(notebook, companions)
        if len(packed) <= MAX_BYTES / 2:  # it comes back as a submission, with figures
            contents[zip_path.with_name(name)] = packed
        return contents

    def _tour_in(self, language: str) -> Files:
        if language != ENGLISH:
            return {TOUR: self._tour.read_bytes()} if self._tour.is_file() else {}
        tour = self._english_tour
        return {ENGLISH_TOUR: _written(tour.notebook)} if tour and tour.is_complete else {}


def _written(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
