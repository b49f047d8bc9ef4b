"""Each doubt in one line, with what the teacher can do about it."""

import shlex
from collections import defaultdict

from ..course.findings import Finding, WayOut
from ..course.messages import MOST_NAMED, listed
from .result import Result

WITHHELD = "Withheld, so no grade is exported"
_LOOK = "look with `{status}`, then run `{accept}`"
_WAYS_OUT = {
    WayOut.GRADE: "run `coursepack grade {name}`",
    WayOut.OTHER_FILE: "run `coursepack collect {name} FILE` with another file, or give points "
    "under [{table}.decided] in course.toml",
    WayOut.OWN_WORDS: "",
    WayOut.FIX_TEST: "fix the master and run `coursepack grade {name}`, or score that cell in the "
    "Formgrader",
    WayOut.MANUAL_SCORE: "",
    WayOut.DECISION: "change [{table}.decided] in course.toml to let it go out",
    WayOut.SCORE_LOSSES: f"{_LOOK}, or score {{cells}} in the Formgrader",
    WayOut.SCORE_CELLS: f"{_LOOK}, or score {{cells}} in the Formgrader",
    WayOut.DAYS_LATE: "give days_late under [{table}.decided] in course.toml, or run `{accept}`",
    WayOut.DEADLINE: "add `due` under [{table}] in course.toml",
    WayOut.WORKSHEET: "download it, and run `coursepack export {name} --into WORKSHEET`",
    WayOut.COLLECT: "download again, and run `coursepack collect {name} ZIP`",
    WayOut.SETTINGS: "correct course.toml, or run `{accept}`",
    WayOut.ACCEPT: _LOOK,
}


def with_way_out(doubt: Finding, assignment: str, student: str) -> str:
    words = [assignment, student] if not student.startswith("-") else ["--", assignment, student]
    way_out = _WAYS_OUT[doubt.cause.way_out].format(
        name=shlex.quote(assignment),
        table=assignment,
        status=shlex.join(["coursepack", "status", *words]),
        accept=shlex.join(["coursepack", "accept", *words]),
        cells=listed(doubt.cells),
    )
    return f"{doubt}; {way_out}" if way_out else str(doubt)


def doubt_lines(assignment: str, results: list[Result]) -> list[str]:
    """A line for each doubt. Many students with the same doubt and way out share one."""
    titles_by_line = defaultdict(list)
    for result in results:
        for doubt in result.doubts:
            titles_by_line[with_way_out(doubt, assignment, result.student)].append(result.title)
    lines = []
    for line, titles in titles_by_line.items():
        named = [listed(titles)] if len(titles) > MOST_NAMED else titles
        lines += [f"{title}: {line}" for title in named]
    return sorted(lines)
