"""Find each student's row in a grade file. All that we know of them must agree with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..platforms import ANONYMOUS, DEFAULT_GROUP, PLAIN
from ..students.names import letters, names_agree, plain_id, same_name
from ..students.roster import Record
from .gradefile import GROUP, OWN_ID, USERNAME, GradeFile, Row

# What Moodle calls everyone while marking is anonymous.
HIDDEN_NAMES = ("participant", "deelnemer")
# In place of a platform, for one whom we know only by the teacher's word in `together`.
PARTNER = "partner"


def match(
    file: GradeFile, records: dict[str, Record], hand_ins: dict[str, str] | None = None
) -> tuple[dict[str, Row], dict[str, str]]:
    """The row of each matched student, and for each of the others the reason.

    `hand_ins` tells whose work counts for those who share it.
    """
    index = _Index(file, records.values())
    matched, unmatched = {}, {}
    for student, record in records.items():
        candidates = index.candidates(record)
        rows = [row for row in candidates if index.agrees(record, row)]
        if len(rows) == 1:
            matched[student] = rows[0]
        elif rows:
            unmatched[student] = f"{len(rows)} rows fit"
        elif candidates:
            unmatched[student] = f"the row with this id is that of {file.name(candidates[0])}"
        else:
            unmatched[student] = index.why_no_row(record)
    claims = defaultdict(set)
    for student, row in matched.items():
        claims[row].add((hand_ins or {}).get(student, student))
    for student in [student for student, row in matched.items() if len(claims[row]) > 1]:
        del matched[student]
        unmatched[student] = "another hand-in fits the same row"
    return matched, unmatched


def group_members(file: GradeFile, record: Record) -> list[Record]:
    """Those who share a Moodle group's hand-in. Its id is the group's, and tells nobody."""
    if (record.platform, file.platform) != ("Moodle", "Moodle"):
        return []
    rows = file.members(record.name)
    if record.id == DEFAULT_GROUP and len(rows) > 1:
        return []  # they share a folder, but never chose to work together
    return [Record("Moodle", file.own_id(row), file.name(row)) for row in rows]


class _Index:
    def __init__(self, file: GradeFile, records: Iterable[Record]) -> None:
        self._file = file
        self._by_own_id = self._on(lambda row: [plain_id(file.own_id(row))])
        self._by_any_id = self._on(lambda row: (plain_id(row[n]) for n in file.id_columns))
        self._by_letters = self._on(lambda row: [letters(file.name(row))])
        self._has_usernames = bool(file.columns(USERNAME))
        self._has_groups = bool(file.columns(GROUP))
        # Brightspace's numbers may be unrelated to the file's, and one could then agree by chance.
        numbers = [plain_id(r.number) for r in records if r.platform == "Brightspace"]
        self._has_numbers = sum(n in self._by_any_id for n in numbers) > len(numbers) / 2

    def _on(self, keys: Callable[[Row], Iterable[str]]) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self._file.rows:
            for key in set(keys(row)) - {""}:
                rows[key].append(row)
        return dict(rows)

    def _with_id(self, id: str) -> list[Row]:
        return self._by_any_id.get(plain_id(id), [])

    def _named(self, name: str) -> list[Row]:
        rows = self._by_letters.get(letters(name), [])
        return [row for row in rows if same_name(name, self._file.name(row))]

    def candidates(self, record: Record) -> list[Row]:
        """The rows that the surest thing we know points to."""
        if record.platform == self._file.platform and record.platform in OWN_ID:
            return self._by_own_id.get(plain_id(record.id), [])
        if record.platform in (PLAIN, PARTNER):  # one word, which may be an id or a name
            rows = self._with_id(record.id) + self._named(record.name)
            if record.platform == PARTNER:
                rows += self._by_own_id.get(plain_id(record.id), [])
            return list(dict.fromkeys(rows))
        username = record.id if record.platform == "Blackboard" else record.username
        if self._with_id(username) or (username and self._has_usernames):
            return self._with_id(username)
        if record.platform == "Brightspace" and self._has_numbers:
            return self._with_id(record.number)
        return self._named(record.name)

    def agrees(self, record: Record, row: Row) -> bool:
        name = self._file.name(row)
        if record.platform in (PLAIN, PARTNER) or record.name.casefold() in HIDDEN_NAMES:
            return True
        if record.platform == "Canvas":
            # A group's work comes under one member's id, with a name that is nobody's.
            return same_name(record.name, name) or not self._named(record.name)
        if record.platform == "Moodle" and self._has_groups:
            # Before version 4.1, each member has a folder "<group>-<name>".
            with_group = f"{self._file.group(row)} {name}"
            return same_name(record.name, name) or same_name(record.name, with_group)
        return names_agree(record.name, name)

    def why_no_row(self, record: Record) -> str:
        if record.platform == "Canvas" and record.id.startswith(ANONYMOUS):
            return "Canvas hides who this is; collect a download with names"
        if record.id == DEFAULT_GROUP:
            return "Moodle doesn't say whose this is; name them under `together` in course.toml"
        if self._file.platform == "Moodle" and self._named(record.name):
            return "no row has this id; Moodle's ids differ per assignment"
        return "no row fits" if self._by_letters else "no row fits (the file holds no names)"
