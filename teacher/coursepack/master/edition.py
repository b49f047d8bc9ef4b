"""A notebook's English edition, made from the gettext catalog NAME.en.po that lies beside it."""

import io
from functools import cached_property
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import PoFileError, read_po, write_po
from nbformat import NotebookNode

from ..code import Code
from ..course.files import text_of, write_whole
from .cells import is_illustration, is_test
from .one_file import in_both_handouts
from .passages import in_english, is_example, shown_by_checks

SUFFIX = "-en"  # of its files' names


class Edition:
    """`handout` is what Dutch students get. The texts of hidden tests come from `master`."""

    def __init__(self, path: Path, handout: NotebookNode, master: NotebookNode) -> None:
        self.catalog_path = path.with_suffix(".en.po")
        self.is_wanted = self.catalog_path.is_file()
        self._handout = handout
        self._master = master
        self.fault = ""  # why the catalog can't be read

    @cached_property
    def _catalog(self) -> Catalog:
        text = text_of(self.catalog_path.read_bytes()) if self.is_wanted else ""
        try:
            lines = io.StringIO(text, newline=None)
            return read_po(lines, locale="en", charset="utf-8", abort_invalid=True)
        except (PoFileError, ValueError) as error:
            self.fault = str(error)
            return Catalog(locale="en")

    @cached_property
    def _translations(self) -> dict[str, str]:
        """A translation that is marked fuzzy was made for another text."""
        done = [entry for entry in self._catalog if entry.id and entry.string and not entry.fuzzy]
        return {str(entry.id): str(entry.string) for entry in done}

    def translate(self, passage: str) -> str:
        """The English, or else the passage itself."""
        return self._translations.get(passage, passage)

    @cached_property
    def notebook(self) -> NotebookNode:
        return in_english(self._handout, self.translate)

    @cached_property
    def passages(self) -> list[str]:
        found = []

        def note(passage: str) -> str:
            found.append(passage)
            return passage

        in_english(self._handout, note)
        tests = filter(is_test, self._master.cells)
        found += [text for cell in tests for text in shown_by_checks(cell)]
        return list(dict.fromkeys(found))

    def untranslated(self) -> list[str]:
        """The passages without English, and the cells that their English gives a syntax error."""
        lacking = [passage for passage in self.passages if passage not in self._translations]
        for dutch, english in zip(self._handout.cells, self.notebook.cells, strict=True):
            is_code = dutch.cell_type == "code"
            if is_code and Code.of(english.source).error and not Code.of(dutch.source).error:
                lacking.append(dutch.source)
        return lacking

    @property
    def is_complete(self) -> bool:
        return self.is_wanted and not self.untranslated()

    def update_catalog(self) -> None:
        """Add the new passages. One that has changed gets its old translation, marked fuzzy."""
        if [entry.id for entry in self._catalog if entry.id] != self.passages and not self.fault:
            write_whole(self.catalog_path, updated(self._catalog, self.passages))

    @cached_property
    def by_dutch_cell(self) -> dict[str, str]:
        """The English source of each cell, by its Dutch source."""
        cells = zip(self._handout.cells, self.notebook.cells, strict=True)
        return {dutch.source: english.source for dutch, english in cells}

    @cached_property
    def by_english_cell(self) -> dict[str, str]:
        """The Dutch of each cell but the examples, whose English names an answer may use."""
        return {
            in_both_handouts(english.source): dutch.source
            for dutch, english in zip(self._handout.cells, self.notebook.cells, strict=True)
            if is_illustration(dutch) or not is_example(dutch)
        }


def updated(catalog: Catalog, passages: list[str]) -> bytes:
    """The catalog's file, with an entry for just these passages, in their order."""
    template = Catalog(creation_date=catalog.creation_date)
    for passage in passages:
        template.add(passage).flags.clear()  # Babel takes any % for a placeholder
    catalog.update(template, update_creation_date=False)
    catalog.fuzzy = False
    file = io.BytesIO()
    write_po(file, catalog, width=100, no_location=True, include_previous=True)
    return file.getvalue()
