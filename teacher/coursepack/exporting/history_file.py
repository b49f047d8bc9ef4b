"""export/history.csv, as we wrote it or as a spreadsheet saved it. Only its ids are read."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from ..course import CourseError, log
from .column import decimal_mark
from .entries import Entry
from .gradefile import GradeFile
from .spreadsheet import as_csv, as_text, local_decimal_mark

# Each is a field of Entry. The id is last, so that a row that was cut short counts as missing.
COLUMNS = (
    "time account assignment student old_points points max_points grade uploaded changed tests id"
).split()
_NUMBERS = ("old_points", "points", "max_points", "grade", "uploaded")


class HistoryFile:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # it may be a link to a shared drive
        self._table = _table_in(self._path)
        self.ids: set[str] = set()
        if self._table:
            column = self._table.columns("id")[0]
            self.ids = {row[column].lower().lstrip("'") for row in self._table.body} - {""}

    def has(self, entry: Entry) -> bool:
        return entry.id in self.ids

    def with_rows(self, entries: list[Entry]) -> dict[Path, bytes]:
        """What to write, in this order, so that the file has a row for each entry."""
        lacking = [entry for entry in entries if not self.has(entry)]
        if not lacking:
            return {}
        if self._table:
            with suppress(UnicodeEncodeError):  # it was saved in an encoding without some letter
                return {self._path: _extended(self._table, lacking)}
        mark = local_decimal_mark()
        rows = [_cells(entry, mark).values() for entry in entries]
        return self._kept_aside() | {self._path: as_csv([COLUMNS, *rows], mark)}

    def _kept_aside(self) -> dict[Path, bytes]:
        """A copy of a file to which no rows can be added, as the teacher may have notes in it."""
        content = self._path.read_bytes() if self._path.exists() else b""
        if not content:
            return {}
        names = (self._path.with_stem(f"history-saved-{number}") for number in count(1))
        copy = next(path for path in names if not path.exists())
        log.warning(
            "history.csv was saved in a form that rows can't be added to. That file is kept as %s.",
            copy,
        )
        return {copy: content}


def _table_in(path: Path) -> GradeFile | None:
    """The file as a table with all our columns, whatever its encoding, delimiter and order."""
    try:
        table = GradeFile(path)
    except CourseError as error:
        if isinstance(error.__cause__, PermissionError):
            advice = "Close it if a spreadsheet has it open, or check its permissions."
            raise CourseError(f"{path} can't be read. {advice}") from error
        return None
    return table if all(table.columns(name) for name in COLUMNS) else None


def _extended(table: GradeFile, entries: list[Entry]) -> bytes:
    mark = decimal_mark(table)
    for entry in entries:
        cells = _cells(entry, mark)
        table.append({table.columns(name)[0]: cell for name, cell in cells.items()})
    return table.content()


def _cells(entry: Entry, mark: str) -> dict[str, str]:
    cells = {name: as_text(getattr(entry, name)) for name in COLUMNS}
    for name in _NUMBERS:
        cells[name] = cells[name].replace(".", mark)
    return cells
