"""Put a platform's download into submitted/, without losing anything that was there."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from ...course import Course
from ...course.errors import CourseError, NotGraded, StudentErrors
from ...course.files import Files, files_in
from ...course.findings import Why
from ...course.messages import Summary, log
from ...feedback import publish
from ...master.assignment import Assignment
from ...results.class_results import people_of
from ...results.gradebook import is_in_gradebook
from ...results.sync import note_decisions, sync
from ...students.collected import DEFAULT_GROUP
from ...students.lookup import People
from ...submission.work import has_work, work_in
from ..platforms import PLAIN, Platform
from .archive import Download
from .attempts import Attempt, gradable, laid_out
from .sorting import sort_out
from .store import Store
from .student_folders import Folders

REMARKS = "Worth knowing"
PROBLEMS = "Not collected"


def collect(course: Course, name: str, path: Path) -> Summary:
    """Store a download, or let the earlier attempt at `path` count instead of the last one."""
    assignment = Assignment.load(course, name)
    summary = Summary()
    errors = StudentErrors()
    with course.lock():
        note_decisions(assignment)
        people = people_of(assignment)
        collected = people.collected
        folder = path.resolve()
        owner = folder.parent.parent.name
        is_earlier_attempt = (
            folder.is_dir() and folder.parent == assignment.earlier(owner).resolve()
        )
        if is_earlier_attempt:
            change = Store(collected, owner).choose(folder.name)
            summary.say(f"Collected {name} (an earlier attempt): 1 {change}.")
            remarks = {owner: [str(Why.CHOSEN.of())]}
        else:
            remarks = _place_download(people, path, summary, errors)
        _withdraw_outdated(assignment)
        people = people_of(assignment)  # now with the names in the download
    for student, cause in errors.items():
        summary.fail(PROBLEMS, f"{people.title(student)}: {cause}")
    for student, lines in remarks.items():
        for line in lines:
            summary.note(REMARKS, f"{people.title(student)}: {line}")
    if summary.status:
        summary.closing = (
            "To add a notebook yourself, name it <student>.ipynb and collect that file."
        )
    return summary


def _withdraw_outdated(assignment: Assignment) -> None:
    """Take the scores of replaced work out of the Formgrader and the pages."""
    if not is_in_gradebook(assignment.course, assignment.name):
        return
    try:
        publish(assignment, sync(assignment))
    except CourseError as error:  # such as a master in the midst of an edit
        log.warning("The submissions are stored, but the Formgrader may show old scores. %s", error)


def _place_download(
    people: People, path: Path, summary: Summary, errors: StudentErrors
) -> dict[str, list[str]]:
    """Store the attempts, and give the remarks on each student's."""
    collected = people.collected
    name = collected.assignment.name
    if collected.course.root.is_relative_to(path.resolve()):
        raise CourseError(
            f"{path} contains the course itself. Give the zip or folder of submissions."
        )
    download = Download(path)
    rescued = _checkpoints_with_more_work(collected.assignment, download)
    platform, attempts, strays = sort_out(download.files | rescued, name)
    downloaded = _download_time(path, platform)
    for file in rescued:
        summary.note(REMARKS, f"{file}: kept from .ipynb_checkpoints, since it has more answers")
    _refuse_other_assignment(collected.course, name, attempts)
    summary.fail(PROBLEMS, *download.refused)
    for stray in strays:
        if not stray.endswith("/"):
            summary.fail(PROBLEMS, f"{stray}: its name doesn't say which student it belongs to")
    if not attempts and not summary.status:
        raise CourseError(
            f"{path} contains no submissions. Give the zip or folder from your platform."
        )

    changes: Counter[str] = Counter()
    remarks = {}
    for student, their_attempts in _by_student(people, platform, attempts, errors).items():
        with errors.catch(student):
            for attempt in their_attempts:
                attempt.files = laid_out(attempt.files, name)
                attempt.has_work = has_work(collected.assignment, attempt.files)
            _refuse_unclear(their_attempts)
            store = Store(collected, student)
            change = store.place(their_attempts, platform, downloaded)
            changes[change] += 1
            remarks[student] = _remarks(store, change)
    counts = ", ".join(f"{count} {change}" for change, count in sorted(changes.items()))
    summary.say(f"Collected {name} ({platform.name}): {counts or 'nothing'}.")
    if any(record.earlier for record in collected.records.values()):
        summary.say(f"Other attempts are kept in submitted/<student>/{name}.earlier/.")
    return remarks


def _checkpoints_with_more_work(assignment: Assignment, download: Download) -> Files:
    """Jupyter's checkpoint may be all that is left of the work. It goes beside its notebook."""
    rescued = {}
    for path, checkpoint in download.checkpoints.items():
        in_notebook, _ = work_in(assignment, {path: download.files.get(path, b"")})
        in_checkpoint, _ = work_in(assignment, {path: checkpoint})
        if path in download.files and in_checkpoint > in_notebook:
            rescued[f"{path.removesuffix('.ipynb')}-checkpoint.ipynb"] = checkpoint
    return rescued


def _download_time(path: Path, platform: Platform) -> datetime:
    """In UTC. The date of a mailed file proves nothing, so there it is now."""
    now = datetime.now(UTC)
    made = now if platform is PLAIN else datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return min(now, made).replace(tzinfo=None)


def _by_student(
    people: People, platform: Platform, attempts: list[Attempt], errors: StudentErrors
) -> dict[str, list[Attempt]]:
    """Every student's attempts, newest first."""
    folders = Folders(people, platform, attempts)
    by_student = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: (-attempt.order, attempt.id)):
        with errors.catch(attempt.name or attempt.id):
            by_student[folders.of(attempt)].append(attempt)
    return by_student


def _refuse_unclear(attempts: list[Attempt]) -> None:
    """Refuse a student's attempts, given newest first, if none can be said to count."""
    newest = attempts[0]
    if len(attempts) > 1:
        one_has_no_order = not attempts[-1].order
        is_tie = newest.order == attempts[1].order
        if one_has_no_order or is_tie:
            raise NotGraded(Why.NO_LAST_ATTEMPT.of(count=str(len(attempts))))
    if not newest.files and not any(attempt.has_work for attempt in attempts):
        raise NotGraded(Why.NO_FILES.of())


def _remarks(store: Store, change: str) -> list[str]:
    remarks = [str(store.record.why.of())] if store.record.why else []
    if store.record.may_be_older and change == "replaced":
        remarks.append(str(Why.MAY_BE_OLDER.of()))
    if change == "outdated":
        remarks.append("this download's attempt was replaced earlier, and the other still counts")
    if not store.has_work:
        has_notebook = gradable(files_in(store.folder))
        remarks.append(str(Why.UNTOUCHED.of()) if has_notebook else "no notebook or Python file")
    if store.record.id == DEFAULT_GROUP:
        remarks.append("this is from students without a group, and Moodle doesn't say who")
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
