"""All that we may find about a grade, as data. Each cause is either a doubt or a remark.

A doubt means that the points may not be those that the work deserves, so the grade waits. With a
remark the points follow the rule, and the grade goes out.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from .messages import listed


class WayOut(Enum):
    """What ends a doubt, apart from deciding the points. A remark needs none."""

    NONE = auto()
    GRADE = auto()
    OTHER_FILE = auto()
    OWN_WORDS = auto()  # its words say what to do
    MANUAL_SCORE = auto()  # and so do these
    FIX_TEST = auto()
    DECISION = auto()
    # `coursepack accept` ends these too.
    SCORE_LOSSES = auto()  # a manual score for those of its cells that lost points
    SCORE_CELLS = auto()  # a manual score for all of its cells
    DAYS_LATE = auto()
    DEADLINE = auto()
    WORKSHEET = auto()
    COLLECT = auto()
    SETTINGS = auto()
    ACCEPT = auto()

    @property
    def can_be_accepted(self) -> bool:
        return self.value >= WayOut.SCORE_LOSSES.value


class Why(Enum):
    """A cause, with its way out and its words for the teacher. Reports store these names."""

    def __init__(self, way_out: WayOut, words: str) -> None:
        self.way_out = way_out
        self.words = words

    def of(self, cells: list[str] | None = None, **about: str | list[str]) -> "Finding":
        return Finding(self, about, cells or [])

    # Why there are no points
    TOO_LARGE = WayOut.OTHER_FILE, "{file} is {size} MB; the limit is {limit} MB"
    TOO_MANY_CELLS = WayOut.OTHER_FILE, "{file} has {count} cells; the limit is {limit}"
    TOO_LONG = WayOut.OTHER_FILE, "{file} has {count} characters; the limit is {limit}"
    TOO_MANY_FILES = WayOut.OTHER_FILE, "{count} notebooks were submitted; the limit is {limit}"
    CLOSED = WayOut.OTHER_FILE, "{file} can't be opened ({error})"
    EMPTY = WayOut.OTHER_FILE, "{file} is empty"
    PDF = WayOut.OTHER_FILE, "{file} is a PDF, not a notebook"
    DAMAGED = WayOut.OTHER_FILE, "{file} is cut short or damaged: it is not valid JSON"
    NO_CELLS = WayOut.OTHER_FILE, "{file} is not a notebook: it has no cells"
    OTHER_ASSIGNMENT = WayOut.OTHER_FILE, "{file} contains none of the exercises of {assignment}"
    NO_NOTEBOOK = WayOut.OTHER_FILE, "no notebook; found {files}"
    BLANK = WayOut.OTHER_FILE, "{file} is blank, and the work may be in {files}"
    TOO_SLOW = WayOut.OTHER_FILE, "its code runs past the limit of {seconds} s"
    STORED_REASON = WayOut.OTHER_FILE, "{reason}"  # up to 1.3.0, a report had only words
    NO_PROCESS = WayOut.GRADE, "the grading process did not start"
    NO_KERNEL = WayOut.GRADE, "Jupyter's kernel did not start ({error})"
    INTERRUPTED = WayOut.GRADE, "grading was interrupted"
    OUR_FAULT = WayOut.GRADE, "coursepack failed on it: {error}"
    OUTDATED = WayOut.GRADE, "{standing}"
    FILE_ERROR = WayOut.OWN_WORDS, "{file} can't be used ({error})"
    FOLDER_NAME = WayOut.OWN_WORDS, "the name of the student's folder is not UTF-8; rename it"
    RECORD_DAMAGED = WayOut.OWN_WORDS, "{file} is damaged; delete it and collect again"
    NO_SUBMISSION = WayOut.OWN_WORDS, "has no submission"

    # Why a file is not collected
    SEVERAL_STUDENTS = WayOut.OWN_WORDS, "matches several students: {students}"
    NOT_IN_LIST = WayOut.OWN_WORDS, "matches nobody in {file}"
    NO_LAST_ATTEMPT = WayOut.OWN_WORDS, "can't tell which of {count} attempts is the last"
    NO_FILES = WayOut.OWN_WORDS, "the submission contains no files"
    NOT_UNPACKED = WayOut.OWN_WORDS, "damaged, encrypted or packed in an unusual way"

    # Doubts about the scores
    BROKEN_TEST = WayOut.FIX_TEST, "the test {cells} broke"
    UNSCORED = WayOut.MANUAL_SCORE, "{cells} needs a manual score in the Formgrader"
    TOO_HIGH = (
        WayOut.MANUAL_SCORE,
        (
            "your manual score for {cells} is more than the cell is worth; "
            "change it in the Formgrader"
        ),
    )
    REWEIGHED = (
        WayOut.MANUAL_SCORE,
        "the points have changed since you gave a manual score for {cells} (out of {worth}); "
        "change that score in the Formgrader, or press Resolve there to keep it",
    )
    SCORE_SET_ASIDE = WayOut.SCORE_CELLS, "your manual score was for other code ({mark})"
    TAMPERING = WayOut.SCORE_CELLS, "may tamper with the grader, as it uses {names}"
    LACKS_MODULE = WayOut.SCORE_LOSSES, "imports {name}, which is not installed here"
    LACKS_FEATURE = (
        WayOut.SCORE_LOSSES,
        "asks for something in {name} that Python {ours} lacks here",
    )
    LACKS_FILE = WayOut.SCORE_LOSSES, "reads its own file {name}, which grading leaves out"
    NEWER_SYNTAX = WayOut.SCORE_LOSSES, "has code that Python {ours} refuses, and theirs may accept"
    HIDDEN_IN_SCRIPT = WayOut.SCORE_LOSSES, "the script has {names}, but running it defines none"
    REFUSED = WayOut.SCORE_LOSSES, "the guard did not let it {actions}"
    OLDER_HANDOUT = WayOut.SCORE_LOSSES, "perhaps an older handout, as it has no cell for {names}"
    OTHER_STORAGE = (
        WayOut.SCORE_LOSSES,
        "the class lacks the advised attributes, so one mistake may have cost several steps",
    )

    # Doubts about which work counts
    RIVAL_FILE = WayOut.SCORE_LOSSES, "graded {file}, but {others} has other answers"
    UNREADABLE_FILE = WayOut.SCORE_LOSSES, "graded {file}, but {others} can't be read"
    FEWER_ANSWERS = WayOut.SCORE_LOSSES, "an earlier attempt answers more exercises"
    MAY_BE_OLDER = WayOut.ACCEPT, "this download replaced an attempt that may be newer"
    PARTNER_WORK = WayOut.SETTINGS, "the work of {submitter} counts, but {partner}'s may be better"
    DRAFT = WayOut.ACCEPT, "in Moodle this is a draft, which was not submitted"
    REPLACED = WayOut.COLLECT, "the student changed their submission after your download"

    # Doubts about the time
    NO_TIME = WayOut.DAYS_LATE, "it may be late, since its time is unknown"
    UNREADABLE_TIME = WayOut.DAYS_LATE, "it may be late, since its timestamp.txt can't be read"
    MARKED_LATE = WayOut.DAYS_LATE, "the platform marks it late, but doesn't say how late"
    REOPENED = WayOut.DAYS_LATE, "it may be late, since Moodle has no time for reopened work"
    LATER_IN_MOODLE = WayOut.DAYS_LATE, "it is late by your `due`, but Moodle doesn't mark it late"
    NO_WORKSHEET = WayOut.WORKSHEET, "it may be late, which only a new Moodle worksheet can tell"
    NO_DEADLINE = WayOut.DEADLINE, "there is a late penalty, but no deadline"
    ON_TIME_ATTEMPT = WayOut.ACCEPT, "it is late, and an earlier attempt may have been on time"

    # Doubts about the teacher's settings
    WITHHELD = WayOut.DECISION, "decided: {decision}"
    DECIDED_TOO_HIGH = WayOut.DECISION, "the points that you decided are above the maximum"
    DECIDED_FOR_OTHER_WORK = WayOut.ACCEPT, "an attempt came in after you decided: {decision}"
    MAY_BE_MEANT = WayOut.SETTINGS, "{word} in {table} may mean this student"
    SETTINGS_NOT_READ = WayOut.SETTINGS, "{file} is not read, and may have settings for this grade"

    # Remarks
    LATE = WayOut.NONE, "{time}, costs {penalty}"
    LATE_FOR_FREE = WayOut.NONE, "{time}, no penalty"
    DECIDED = WayOut.NONE, "you decided: {decision}"
    TOGETHER = WayOut.NONE, "together with {submitter}"
    ALSO_SUBMITTED = WayOut.NONE, "also submitted, but the group's submission by {submitter} counts"
    COMMENT_SET_ASIDE = WayOut.NONE, "your comment was for other code ({mark})"
    CHOSEN = WayOut.NONE, "you chose the attempt that counts"
    LAST_IS_BLANK = (
        WayOut.NONE,
        "the last attempt is the untouched handout, so an earlier one counts",
    )
    LAST_IS_NO_NOTEBOOK = (
        WayOut.NONE,
        "the last attempt holds no notebook, so an earlier one counts",
    )
    UNTOUCHED = WayOut.NONE, "no answer is filled in: it looks like the untouched handout"
    OTHER_NAME = WayOut.NONE, "graded {file}"
    IGNORED_MODULES = WayOut.NONE, "ignored {files}: only one file is graded"
    NO_METADATA = WayOut.NONE, "all cell metadata was missing"
    CELLS_MISSING = WayOut.NONE, "missing cells: {names}"
    CELLS_DUPLICATED = WayOut.NONE, "duplicated cells: {names}"
    CELLS_RESTORED = WayOut.NONE, "restored cell {names}"
    TEXT_AS_CODE = WayOut.NONE, "ran the text cell with {names} as code"
    MOVED = WayOut.NONE, "took {names} from another cell"
    CONTINUED = WayOut.NONE, "grading continued after {slip} in {names}"
    NAME_PUT_BACK = WayOut.NONE, "a try-out took the name of {names}, which was put back"
    CODE_FIRST = WayOut.NONE, "{names}: earned more when all code ran before the tests"
    LOST_TO = WayOut.NONE, "points lost to {slip} in {names}"
    MISSPELT_METHOD = WayOut.NONE, "points lost to a misspelt name: `{written}` for `{method}`"
    UNKNOWN_FILE = WayOut.NONE, "reads {name}, which is not among the assignment's files"
    HARMLESS_REFUSAL = WayOut.NONE, "the guard did not let it {actions}"
    STORED_REMARK = WayOut.NONE, "{remark}"


@dataclass(frozen=True)
class Finding:
    cause: Why
    about: dict[str, str | list[str]] = field(default_factory=dict)
    cells: list[str] = field(default_factory=list)  # the graded ones that it affects; none is all
    is_settled: bool = False  # a doubt that has ended, and is now a remark

    @property
    def is_doubt(self) -> bool:
        return self.cause.way_out is not WayOut.NONE and not self.is_settled

    def __str__(self) -> str:
        about = self.about | {"cells": self.cells}
        texts = {
            key: item if isinstance(item, str) else listed(item) for key, item in about.items()
        }
        return self.cause.words.format_map(texts)

    def to_data(self) -> dict[str, Any]:
        return {"cause": self.cause.name, "about": self.about, "cells": self.cells}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Finding":
        return cls(Why[data["cause"]], dict(data["about"]), list(data["cells"]))


def in_words(findings: list[Finding]) -> str:
    return "; ".join(dict.fromkeys(map(str, findings)))
