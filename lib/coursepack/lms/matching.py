"""Find each student's row in a grade file. A doubt leaves the student unmatched."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from .gradefile import OWN_ID, GradeFile, Row
from .names import without_accents
from .platforms import PLAIN
from .roster import Record


def match(file: GradeFile, records: dict[str, Record]) -> tuple[dict[str, Row], dict[str, str]]:
    """The row of each matched student, and for each of the others the reason."""

    def index(keys: Callable[[Row], Iterable[str]]) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, row in enumerate(file.rows):
            for key in set(keys(row)) - {""}:
                numbers[key].append(number)
        return numbers

    own_columns = file.columns(OWN_ID[file.platform]) if file.platform in OWN_ID else []
    # Moodle writes "Participant 12" or "Deelnemer12".
    prefix = r"^\D+" if file.platform == "Moodle" else ""
    by_own_id = index(lambda row: (_id(re.sub(prefix, "", row[n])) for n in own_columns))
    by_any_id = index(lambda row: (_id(row[n]) for n in file.id_columns))
    by_name = index(lambda row: [_name(file.name(row))])

    # Brightspace's numbers may be unrelated to the file's, and one could then agree by chance.
    numbers = {s: r.id.partition("-")[0] for s, r in records.items() if r.platform == "Brightspace"}
    numbers_agree = sum(_id(number) in by_any_id for number in numbers.values()) > len(numbers) / 2

    def candidates(student: str, record: Record) -> list[int]:
        if record.platform == file.platform and own_columns:
            return by_own_id[_id(record.id)]
        namesakes = by_name[_name(record.name)]
        if record.platform in (PLAIN, "Blackboard"):
            return by_any_id[_id(record.id)] or namesakes
        if student in numbers and numbers_agree:
            by_number = by_any_id[_id(numbers[student])]
            return [n for n in by_number if n in namesakes or not namesakes]
        return namesakes

    found = {student: candidates(student, record) for student, record in records.items()}
    claims = Counter(rows[0] for rows in found.values() if len(rows) == 1)
    matched, unmatched = {}, {}
    no_row = "no row fits" + ("" if any(by_name.values()) else " (the file holds no names)")
    for student, rows in found.items():
        if len(rows) != 1:
            unmatched[student] = f"{len(rows)} rows fit" if rows else no_row
        elif claims[rows[0]] > 1:
            unmatched[student] = "another hand-in fits the same row"
        else:
            matched[student] = file.rows[rows[0]]
    return matched, unmatched


def _id(text: str) -> str:
    """Brightspace adds a #, and a spreadsheet may turn 007 into 7, 7.0 or '007."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", text.lstrip("#'")).casefold()


def _name(text: str) -> str:
    """The same for "Nul, Studént de" and "student de nul"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", without_accents(text).casefold())))
