"""Put a platform's download into submitted/, without losing anything that was there."""

from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..feedback import publish
from ..platforms import ANONYMOUS, DEFAULT_GROUP, PLAIN
from ..results import Result, settle
from ..students.roster import Record, Roster
from .archive import Download
from .attempts import Attempt, gradable, laid_out
from .choices import choices
from .folders import student_for
from .report import Collected
from .sorting import sort_out
from .store import Store


def collect_hand_ins(course: Course, assignment: str, path: Path) -> Collected:
    """`path` is a download, or one of a student's earlier attempts that must count instead."""
    loaded = Assignment.load(course, assignment)
    zone = loaded.settings.timezone
    with course.lock():
        roster = Roster(course, assignment)
        report = _choose(roster, path, zone) or _place_download(roster, path, zone)
        for student in roster.records:
            Store(roster, student, zone).follow_timezone()
        found = _withdraw_outdated(loaded)
        report.choices = choices(loaded, roster, found)
    if report.platform in ("Canvas", "Moodle") and any(r.lateness.is_unknown for r in found):
        report.remarks.append(f"{report.platform} gives no times, so no late penalty is charged.")
    return report


def _withdraw_outdated(assignment: Assignment) -> list[Result]:
    """So that neither the Formgrader nor a page shows the score of replaced work."""
    if not _is_in_gradebook(assignment):
        return []
    try:
        found = settle(assignment)
        publish(assignment, found)
    except CourseError as error:  # such as a master in the midst of an edit
        log.warning("The hand-ins are stored, but the Formgrader may show old scores. %s", error)
        return []
    return found


def _is_in_gradebook(assignment: Assignment) -> bool:
    scheme, _, file = assignment.course.directory.db_url.partition(":///")
    if scheme == "sqlite" and not Path(file).exists():
        return False  # opening a gradebook would make one
    with assignment.course.gradebook() as book:
        return any(entry.name == assignment.name and entry.notebooks for entry in book.assignments)


def _choose(roster: Roster, path: Path, zone: tzinfo | None) -> Collected | None:
    path = path.resolve()
    for student in roster.records:
        store = Store(roster, student, zone)
        if path.is_dir() and path.parent == store.shelf.resolve():
            report = Collected(roster.assignment, "an earlier attempt", has_earlier=True)
            report.outcomes[store.choose(path.name)] += 1
            report.remarks = [f"{student}: {store.record.note}"]
            return report
    return None


def _place_download(roster: Roster, path: Path, zone: tzinfo | None) -> Collected:
    if roster.course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the zip or folder of hand-ins.")
    download = Download(path)
    platform, attempts, strays = sort_out(download.files, roster.assignment)
    _refuse_other_assignment(roster.course, roster.assignment, attempts)
    report = Collected(roster.assignment, platform, problems=download.refused)
    report.problems += [f"{s}: its name tells no student" for s in strays if not s.endswith("/")]
    if not attempts and not report.problems:
        raise CourseError(f"{path} holds no hand-ins. Give the zip or folder from your platform.")
    if any(attempt.id.startswith(ANONYMOUS) for attempt in attempts) and platform == "Canvas":
        report.remarks.append(
            "Canvas grades these anonymously, so the grade file can't be matched. "
            "Collect a download with names before you export."
        )

    by_student = defaultdict(list)
    present = {attempt.id for attempt in attempts}
    for attempt in sorted(attempts, key=lambda attempt: (attempt.id, -attempt.order)):
        attempt.files = laid_out(attempt.files, roster.assignment)
        student = student_for(roster, platform, attempt, present)
        if student not in roster.records:
            roster.save(student, Record(platform, attempt.id, attempt.name, attempt.label))
        by_student[student].append(attempt)
    for student, own in by_student.items():
        own.sort(key=lambda attempt: -attempt.order)
        _place_student(Store(roster, student, zone), student, own, report)
    return report


def _place_student(store: Store, student: str, own: list[Attempt], report: Collected) -> None:
    record, newest = store.record, own[0]
    if len(own) > 1 and (not own[-1].order or newest.order == own[1].order):
        report.problems.append(f"{student}: can't tell which of {len(own)} attempts is the last")
        return
    if not newest.files and not any(gradable(attempt.files) for attempt in own):
        report.problems.append(f"{student}: the hand-in holds no files")
        return
    try:
        outcome = store.place(own)
        if outcome != "outdated" and report.platform == record.platform != PLAIN:
            store.rename(newest)
    except OSError as error:
        report.problems.append(f"{student}: the hand-in can't be stored ({error.strerror})")
        return
    report.outcomes[outcome] += 1
    report.has_earlier |= store.shelf.is_dir()
    remarks = {
        "a hand-in that replaced this one stays": outcome == "outdated",
        "no notebook or Python file": not store.work(),
        record.note: bool(record.note),
        "marked late by Canvas, which gives no time": record.late,
        "from students without a group; Moodle doesn't say who": record.id == DEFAULT_GROUP,
    }
    report.remarks += [f"{student}: {text}" for text, holds in remarks.items() if holds]


def _refuse_other_assignment(course: Course, assignment: str, attempts: list[Attempt]) -> None:
    """The wrong download would replace the work of the whole class."""
    names = [" ".join(gradable(attempt.files)).lower() for attempt in attempts]
    votes = {known: sum(known.lower() in name for name in names) for known in course.assignments()}
    other = max(votes, key=lambda known: votes[known])
    if votes[other] > max(2, votes[assignment], len(attempts) / 2):
        raise CourseError(
            f"Most of these notebooks are named after {other}, not {assignment}. "
            f"Collect them as {other}, or give another download."
        )
