"""Put a platform's download into submitted/, without losing anything that was there."""

from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..feedback import publish
from ..files import files_in
from ..gradebook import is_in_gradebook
from ..platforms import ANONYMOUS, CANVAS, DEFAULT_GROUP, DOWNLOAD_ORDER, PLAIN, Platform
from ..results import Result, settle
from ..students.roster import Record, Roster
from ..submissions.mishaps import Mishaps
from ..submissions.untouched import UNTOUCHED
from .archive import Download
from .attempts import Attempt, gradable, laid_out
from .choices import choices
from .folders import student_for
from .report import Collected
from .sorting import sort_out
from .store import Store, content_in
from .work import WorkFinder


def collect_hand_ins(course: Course, assignment: str, path: Path) -> Collected:
    """Store the submissions at `path`, and report on them.

    `path` is a download, or one of a student's earlier attempts that must count instead.
    """
    loaded = Assignment.load(course, assignment)
    timezone = loaded.settings.timezone
    mishaps = Mishaps()
    with course.lock():
        roster = Roster(course, assignment)
        store = _store_with_earlier_attempt(roster, path, timezone)
        if store:
            report = _choose_earlier_attempt(store, assignment, path)
        else:
            report = _place_download(loaded, roster, path, mishaps)
        for student in roster.records:
            with mishaps.of(student):
                Store(roster, student, timezone).follow_timezone()
        results = _withdraw_outdated(loaded)
        report.choices = choices(loaded, roster, results)
    for student, cause in mishaps.items():
        report.problems.append(f"{student}: the submission can't be stored, because {cause}")
    for result in results:
        if result.lateness.replaced and not result.shares:
            report.remarks.append(f"{result.student}: {result.late}")
    without_times = [platform.name for platform in DOWNLOAD_ORDER if not platform.gives_times]
    if report.platform in without_times and any(result.lateness.is_unknown for result in results):
        report.remarks.append(
            f"{report.platform} gives no submission times, so there is no late penalty."
        )
    return report


def _withdraw_outdated(assignment: Assignment) -> list[Result]:
    """Take the scores of replaced work out of the Formgrader and the pages; give the results."""
    if not is_in_gradebook(assignment.course, assignment.name):
        return []
    try:
        results = settle(assignment)
        publish(assignment, results)
    except CourseError as error:  # such as a master in the midst of an edit
        log.warning("The submissions are stored, but the Formgrader may show old scores. %s", error)
        return []
    return results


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


def _place_download(
    assignment: Assignment, roster: Roster, path: Path, mishaps: Mishaps
) -> Collected:
    if roster.course.root.is_relative_to(path.resolve()):
        raise CourseError(
            f"{path} contains the course itself. Give the zip or folder of submissions."
        )
    download = Download(path)
    platform, attempts, strays = sort_out(download.files, roster.assignment)
    _refuse_other_assignment(roster.course, roster.assignment, attempts)

    report = Collected(roster.assignment, platform.name, problems=download.refused)
    for stray in strays:
        if not stray.endswith("/"):
            report.problems.append(f"{stray}: its name doesn't say which student it belongs to")
    if not attempts and not report.problems:
        raise CourseError(
            f"{path} contains no submissions. Give the zip or folder from your platform."
        )
    if platform is CANVAS and any(attempt.id.startswith(ANONYMOUS) for attempt in attempts):
        report.remarks.append(
            "Canvas grades these anonymously, so the grade file can't be matched. "
            "Collect a download with names before you export."
        )

    finder = WorkFinder(assignment)
    for student, their_attempts in _enrol(roster, platform, attempts, mishaps).items():
        with mishaps.of(student):
            for attempt in their_attempts:
                attempt.files = laid_out(attempt.files, assignment.name)
                attempt.has_work = finder.has_work(attempt.files)
            store = Store(roster, student, assignment.settings.timezone)
            had_work = finder.has_work(content_in(store.folder))
            _place_student(store, platform, their_attempts, had_work, report)
    return report


def _enrol(
    roster: Roster, platform: Platform, attempts: list[Attempt], mishaps: Mishaps
) -> dict[str, list[Attempt]]:
    """Give each new student a record, and return every student's attempts, newest first."""
    ids_in_download = {attempt.id for attempt in attempts}
    by_student = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: (attempt.id, -attempt.order)):
        with mishaps.of(attempt.name or attempt.id):
            student = student_for(roster, platform, attempt, ids_in_download)
            if student not in roster.records:
                record = Record(platform, id=attempt.id, name=attempt.name, label=attempt.label)
                roster.save(student, record)
            by_student[student].append(attempt)
    for their_attempts in by_student.values():  # one student may have several ids
        their_attempts.sort(key=lambda attempt: -attempt.order)
    return by_student


def _place_student(
    store: Store, platform: Platform, attempts: list[Attempt], had_work: bool, report: Collected
) -> None:
    """Store one student's attempts, given newest first, and add what happened to the report."""
    student = store.student
    if problem := _why_not_placed(attempts):
        report.problems.append(f"{student}: {problem}")
        return
    is_their_platform = platform is store.record.platform and platform is not PLAIN
    fate = store.place(attempts, had_work)
    if is_their_platform and fate != "outdated":
        store.rename(attempts[0])
    report.outcomes[fate] += 1
    if store.shelf.is_dir():
        report.has_earlier = True
    has_work = had_work or any(attempt.has_work for attempt in attempts)
    report.remarks += [f"{student}: {remark}" for remark in _remarks(store, fate, has_work)]


def _why_not_placed(attempts: list[Attempt]) -> str:
    """What keeps a student's attempts, given newest first, from being stored; else empty."""
    newest = attempts[0]
    if len(attempts) > 1:
        one_has_no_order = not attempts[-1].order
        is_tie = newest.order == attempts[1].order
        if one_has_no_order or is_tie:
            return f"can't tell which of {len(attempts)} attempts is the last"
    if not newest.files and not any(attempt.has_work for attempt in attempts):
        return "the submission contains no files"
    return ""


def _remarks(store: Store, fate: str, has_work: bool) -> list[str]:
    record = store.record
    remarks = []
    if fate == "outdated":
        remarks.append(
            "the submission in this download was replaced earlier, and the replacement still counts"
        )
    if not has_work:
        has_notebook = gradable(files_in(store.folder))
        remarks.append(UNTOUCHED if has_notebook else "no notebook or Python file")
    if record.note:
        remarks.append(record.note)
    if record.late:
        remarks.append("marked late by Canvas, which doesn't say how late")
    if record.id == DEFAULT_GROUP:
        remarks.append(
            "this comes from students without a group, and Moodle doesn't say who they are"
        )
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
