"""The model solutions read files as people save them, and answer ungraded input sensibly."""

import pytest

from coursepack.master import solutions
from support import ROOT

FOLDER = ROOT / "source" / "mendeleev"
MODEL = solutions(FOLDER / "mendeleev.ipynb")
TABLE, PUZZLE = ((FOLDER / name).read_text() for name in ("symbolen.csv", "puzzel.txt"))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


EITHER_FILE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows-1252": lambda text: f"Eén titel, voor 2026\n{text}".encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no-final-newline": str.rstrip,
    "empty-rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Periodiek systeem\n\n" + text,
    "spaces": each_line(lambda line: f" {line.replace(',', ' , ')} "),
    "quotes": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
}
TABLES = EITHER_FILE | {
    "no-header": lambda text: text.partition("\n")[2],
    "decimal-commas": each_line(lambda line: line.replace(",", ";") + ";1,5"),
}
PUZZLES = EITHER_FILE | {"from-a-spreadsheet": each_line(";".join), "spaced": each_line(" ".join)}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "eigen.txt").write_bytes(content.encode() if type(content) is str else content)
        return tmp_path / "eigen.txt"

    return save


@pytest.mark.parametrize("form", TABLES)
def test_untidy_table(saved, form):
    found = MODEL.symbolen(saved(TABLES[form](TABLE)), 2)
    assert len(found) == 118 and found == MODEL.symbolen(FOLDER / "symbolen.csv", 2)


@pytest.mark.parametrize("form", PUZZLES)
def test_untidy_puzzle(saved, form):
    found = MODEL.alle_coordinaten(saved(PUZZLES[form](PUZZLE)))
    assert len(found) == 123 and found == MODEL.alle_coordinaten(FOLDER / "puzzel.txt")


@pytest.mark.parametrize("column", [-1, 0, 1, 3, 4])
def test_column_without_symbols(column):
    with pytest.raises(ValueError, match=f"symbolen.csv, regel 1 .* kolom {column} "):
        MODEL.symbolen(FOLDER / "symbolen.csv", column)


@pytest.mark.parametrize(
    "content, line",
    [
        ("", 0),
        (PUZZLE[2:], 1),
        ("O" + PUZZLE[1:], 1),
        (PUZZLE.replace("60238", "6O238"), 3),
        (PUZZLE[:-27], 25),
        (PUZZLE + PUZZLE[:27], 27),
    ],
)
def test_puzzle_that_is_not_26_by_26(saved, content, line):
    with pytest.raises(ValueError, match=f"eigen.txt, regel {line}:"):
        MODEL.alle_coordinaten(saved(content))


@pytest.mark.parametrize(
    "phrase, message",
    [
        (("A", 0, "H1:1"), "aantal"),
        (("A", 13, "H1:1"), "aantal"),
        (("A", "2", "H1:1"), "aantal"),
        (("É", 1, "H1:1"), "letter"),
        (("A", 1, None), "positie"),
    ],
)
def test_inventaris_refuses_what_is_not_graded(phrase, message):
    grid = solutions(ROOT / "source" / "inventaris" / "inventaris.ipynb").Inventaris(7, 12)
    with pytest.raises(AssertionError, match=f"ongeldige? {message}"):
        grid.plaats(*phrase)
