"""The rows of a CSV file, read so that they can be written back exactly as they came.

The csv module can't be used: it forgets how each cell was quoted and each line ended.
"""

import re
from dataclasses import dataclass

from ..students.names import legible


@dataclass(eq=False)
class Row:
    # Each cell as it stands in the file, quotes and all.
    cells: list[str]
    line_end: str

    def __getitem__(self, column: int) -> str:
        """A cell's text on one line; empty if the row ends before this column."""
        return " ".join(line for line in self.lines(column) if line)

    def texts(self) -> list[str]:
        return [self[column] for column in range(len(self.cells))]

    def lines(self, column: int) -> list[str]:
        """The lines of a cell, without its quotes and without extra spaces."""
        cell = self.cells[column].strip() if column < len(self.cells) else ""
        if quoted := re.fullmatch(r'"(.*)"', cell, re.DOTALL):
            cell = quoted[1].replace('""', '"')
        lines = re.split("[\r\n]", cell)
        return [" ".join(legible(line).split()) for line in lines]


def split_rows(text: str, delimiter: str) -> list[Row]:
    quoted_cell = r' *"(?:[^"]|"")*+" *'
    bare_cell = rf"[^{delimiter}\r\n]*"
    cell_end = rf"[{delimiter}]|\r*\n|\r|\Z"
    rows = []
    cells = []
    for cell, end in re.findall(f"({quoted_cell}|{bare_cell})({cell_end})", text):
        cells.append(cell)
        if end != delimiter:
            rows.append(Row(cells, line_end=end))
            cells = []
    return rows


def join_rows(rows: list[Row], delimiter: str) -> str:
    return "".join(delimiter.join(row.cells) + row.line_end for row in rows)
