"""Put a platform's download into submitted/, without losing anything that was there."""

from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..feedback import publish
from ..platforms import ANONYMOUS, CANVAS, DEFAULT_GROUP, DOWNLOAD_ORDER, PLAIN, Platform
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
    """Store the submissions at `path`, and report on them.

    `path` is a download, or one of a student's earlier attempts that must count instead.
    """
    loaded = Assignment.load(course, assignment)
    timezone = loaded.settings.timezone
    with course.lock():
        roster = Roster(course, assignment)
        store = _store_with_earlier_attempt(roster, path, timezone)
        if store:
            report = _choose_earlier_attempt(store, assignment, path)
        else:
            report = _place_download(roster, path, timezone)
        for student in roster.records:
            Store(roster, student, timezone).follow_timezone()
        results = _withdraw_outdated(loaded)
        report.choices = choices(loaded, roster, results)
    without_times = [platform.name for platform in DOWNLOAD_ORDER if not platform.gives_times]
    if report.platform in without_times and any(result.lateness.is_unknown for result in results):
        report.remarks.append(f"{report.platform} gives no times, so no late penalty is charged.")
    return report


def _withdraw_outdated(assignment: Assignment) -> list[Result]:
    """Take the scores of replaced work out of the Formgrader and the pages; give the results."""
    if not _is_in_gradebook(assignment):
        return []
    try:
        results = settle(assignment)
        publish(assignment, results)
    except CourseError as error:  # such as a master in the midst of an edit
        log.warning("The hand-ins are stored, but the Formgrader may show old scores. %s", error)
        return []
    return results


def _is_in_gradebook(assignment: Assignment) -> bool:
    scheme, _, file = assignment.course.directory.db_url.partition(":///")
    if scheme == "sqlite" and not Path(file).exists():
        return False  # opening a gradebook would make one
    with assignment.course.gradebook() as book:
        return any(entry.name == assignment.name and entry.notebooks for entry in book.assignments)


def _store_with_earlier_attempt(
    roster: Roster, path: Path, timezone: tzinfo | None
) -> Store | None:
    """The store on whose shelf `path` is a folder, if there is one."""
    folder = path.resolve()
    for student in roster.records:
        store = Store(roster, student, timezone)
        if folder.is_dir() and folder.parent == store.shelf.resolve():
            return store
    return None


def _choose_earlier_attempt(store: Store, assignment: str, path: Path) -> Collected:
    fate = store.choose(path.resolve().name)
    report = Collected(assignment, platform="an earlier attempt", has_earlier=True)
    report.outcomes[fate] += 1
    report.remarks.append(f"{store.student}: {store.record.note}")
    return report


def _place_download(roster: Roster, path: Path, timezone: tzinfo | None) -> Collected:
    if roster.course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the zip or folder of hand-ins.")
    download = Download(path)
    platform, attempts, strays = sort_out(download.files, roster.assignment)
    _refuse_other_assignment(roster.course, roster.assignment, attempts)

    report = Collected(roster.assignment, platform.name, problems=download.refused)
    for stray in strays:
        if not stray.endswith("/"):
            report.problems.append(f"{stray}: its name tells no student")
    if not attempts and not report.problems:
        raise CourseError(f"{path} holds no hand-ins. Give the zip or folder from your platform.")
    if platform is CANVAS and any(attempt.id.startswith(ANONYMOUS) for attempt in attempts):
        report.remarks.append(
            "Canvas grades these anonymously, so the grade file can't be matched. "
            "Collect a download with names before you export."
        )

    for attempt in attempts:
        attempt.files = laid_out(attempt.files, roster.assignment)
    for student, their_attempts in _enrol(roster, platform, attempts).items():
        store = Store(roster, student, timezone)
        _place_student(store, platform, their_attempts, report)
    return report


def _enrol(roster: Roster, platform: Platform, attempts: list[Attempt]) -> dict[str, list[Attempt]]:
    """Give each new student a record, and return every student's attempts, newest first."""
    ids_in_download = {attempt.id for attempt in attempts}
    by_student = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: (attempt.id, -attempt.order)):
        student = student_for(roster, platform, attempt, ids_in_download)
        if student not in roster.records:
            record = Record(platform, id=attempt.id, name=attempt.name, label=attempt.label)
            roster.save(student, record)
        by_student[student].append(attempt)
    for their_attempts in by_student.values():  # one student may have several ids
        their_attempts.sort(key=lambda attempt: -attempt.order)
    return by_student


def _place_student(
    store: Store, platform: Platform, attempts: list[Attempt], report: Collected
) -> None:
    """Store one student's attempts, given newest first, and add what happened to the report."""
    student = store.student
    if problem := _why_not_placed(attempts):
        report.problems.append(f"{student}: {problem}")
        return
    is_their_platform = platform is store.record.platform and platform is not PLAIN
    try:
        fate = store.place(attempts)
        if is_their_platform and fate != "outdated":
            store.rename(attempts[0])
    except OSError as error:
        report.problems.append(f"{student}: the hand-in can't be stored ({error.strerror})")
        return
    report.outcomes[fate] += 1
    if store.shelf.is_dir():
        report.has_earlier = True
    report.remarks += [f"{student}: {remark}" for remark in _remarks(store, fate)]


def _why_not_placed(attempts: list[Attempt]) -> str:
    """What keeps a student's attempts, given newest first, from being stored; else empty."""
    newest = attempts[0]
    if len(attempts) > 1:
        one_has_no_order = not attempts[-1].order
        is_tie = newest.order == attempts[1].order
        if one_has_no_order or is_tie:
            return f"can't tell which of {len(attempts)} attempts is the last"
    if not newest.files and not any(attempt.has_work for attempt in attempts):
        return "the hand-in holds no files"
    return ""


def _remarks(store: Store, fate: str) -> list[str]:
    record = store.record
    remarks = []
    if fate == "outdated":
        remarks.append("a hand-in that replaced this one stays")
    if not store.has_work():
        remarks.append("no notebook or Python file")
    if record.note:
        remarks.append(record.note)
    if record.late:
        remarks.append("marked late by Canvas, which gives no time")
    if record.id == DEFAULT_GROUP:
        remarks.append("from students without a group; Moodle doesn't say who")
    return remarks


def _refuse_other_assignment(course: Course, assignment: str, attempts: list[Attempt]) -> None:
    """Refuse a download whose notebooks are mostly named after another assignment.

    It would replace the work of the whole class.
    """
    file_names = [" ".join(gradable(attempt.files)).lower() for attempt in attempts]
    votes = {}
    for candidate in course.assignments():
        votes[candidate] = sum(candidate.lower() in names for names in file_names)
    winner = max(votes, key=lambda candidate: votes[candidate])
    is_clear_majority = votes[winner] >= 3 and votes[winner] > len(attempts) / 2
    if is_clear_majority and votes[winner] > votes[assignment]:
        raise CourseError(
            f"Most of these notebooks are named after {winner}, not {assignment}. "
            f"Collect them as {winner}, or give another download."
        )
