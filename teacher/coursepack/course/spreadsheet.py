"""How our own CSV files are written, so that a spreadsheet on this computer opens them safely."""

import csv
import io
import locale
import re
from collections.abc import Iterable
from contextlib import suppress

# Control characters, those that break or reverse a line, and what UTF-8 can't encode.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def as_text(cell: str) -> str:
    """The cell as one line of plain text, which a spreadsheet takes for no formula."""
    cell = _NOT_TEXT.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_csv(rows: Iterable[Iterable[str]], decimal_mark: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";" if decimal_mark == "," else ",").writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def local_decimal_mark() -> str:
    """The mark in this computer's regional settings, by which a spreadsheet opens a CSV file."""
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    mark = str(locale.localeconv()["decimal_point"])
    locale.setlocale(locale.LC_NUMERIC, before)
    return mark
