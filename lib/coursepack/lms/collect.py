"""Put a platform's download into submitted/, without losing anything that was there."""

import hashlib
import os
import shutil
from collections import Counter, defaultdict
from datetime import UTC
from pathlib import Path

from ..course import Course, CourseError
from .archive import Download, Files, portable, unused
from .platforms import RECEIPT, Attempt, is_notebook, sort_out
from .roster import Record, Roster

TIMESTAMP = "timestamp.txt"


def collect(course: Course, assignment: str, path: Path) -> int:
    course.require(assignment)
    if course.root.is_relative_to(path.resolve()):
        raise CourseError(f"{path} holds the course itself. Give the zip or folder of hand-ins.")
    download = Download(path)
    platform, attempts, strays = sort_out(download.files, assignment)
    _refuse_other_assignment(course, assignment, attempts)
    problems = download.refused + [
        f"{stray}: its name tells no student" for stray in strays if not stray.endswith("/")
    ]
    if not attempts and not problems:
        raise CourseError(f"{path} holds no hand-ins. Give the zip or folder from your platform.")
    by_person = defaultdict(list)
    for attempt in sorted(attempts, key=lambda attempt: (attempt.id, -attempt.order)):
        attempt.files = _lay_out(attempt, assignment)
        by_person[attempt.id].append(attempt)

    outcomes: Counter[str] = Counter()
    remarks = []
    with course.lock():
        roster = Roster(course, assignment)
        for own in by_person.values():
            last, student = own[0], roster.student_for(platform, own[0], by_person)
            if student not in roster.records:
                roster.save(student, Record(platform, last.id, last.name, last.label))
            if len(own) > 1 and (not own[-1].order or last.order == own[1].order):
                problems.append(f"{student}: can't tell which of {len(own)} attempts is the last")
                continue
            if not last.files.keys() - {TIMESTAMP}:
                problems.append(f"{student}: the hand-in holds no files")
                continue
            try:
                outcome = _place(roster, student, own)
            except OSError as error:
                problems.append(f"{student}: the hand-in can't be stored ({error.strerror})")
                continue
            outcomes[outcome] += 1
            if outcome == "outdated":
                remarks.append(f"{student}: a hand-in that replaced this one stays")
            elif not any(map(is_notebook, last.files)):
                earlier = any(is_notebook(name) for attempt in own for name in attempt.files)
                remarks.append(f"{student}: no notebook" + earlier * ", but an earlier attempt has")
            if last.late:
                remarks.append(f"{student}: marked late by Canvas, which gives no time")

    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    print(f"Collected {assignment} ({platform}): {counts or 'nothing'}.")
    if outcomes["replaced"] or len(attempts) > len(by_person):
        print(f"Earlier attempts are kept in submitted/<student>/{assignment}.earlier/.")
    show("Worth knowing", remarks)
    show("Not placed", problems)
    if problems:
        print("To add a notebook yourself, name it <student>.ipynb and collect that file.")
    return 1 if problems else 0


def show(heading: str, lines: list[str]) -> None:
    if lines:
        print(f"{heading} ({len(lines)}):", *lines, sep="\n  ")


def _refuse_other_assignment(course: Course, assignment: str, attempts: list[Attempt]) -> None:
    """The wrong download would replace the work of the whole class."""
    names = [" ".join(filter(is_notebook, attempt.files)).lower() for attempt in attempts]
    votes = {known: sum(known.lower() in name for name in names) for known in course.assignments()}
    other = max(votes, key=lambda known: votes[known])
    if votes[other] > max(2, votes[assignment], len(attempts) / 2):
        raise CourseError(
            f"Most of these notebooks are named after {other}, not {assignment}. "
            f"Collect them as {other}, or give another download."
        )


def _lay_out(attempt: Attempt, assignment: str) -> Files:
    """The student's files under safe names, out of their wrapping folders."""
    paths = sorted(path for path in attempt.files if path and not path.endswith("/"))
    work = [path for path in paths if path != RECEIPT]
    wrapping = os.path.commonprefix(work).rpartition("/")[0] + "/"
    names = {
        path: "/".join(map(portable, path.removeprefix(wrapping).split("/"))) for path in paths
    }
    if len(notebooks := list(filter(is_notebook, paths))) == 1:
        names[notebooks[0]] = f"{assignment}.ipynb"
    # A student's own timestamp.txt must not pass for the time of hand-in.
    taken = {TIMESTAMP} | {
        up.as_posix().casefold() for n in names.values() for up in Path(n).parents
    }
    files = {}
    for path, name in names.items():
        name = unused(name.replace(f"{TIMESTAMP}/", "timestamp/"), taken)
        taken.add(name.casefold())
        files[name] = attempt.files[path]
    if attempt.time:
        files[TIMESTAMP] = f"{attempt.time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode()
    return files


def _place(roster: Roster, student: str, attempts: list[Attempt]) -> str:
    """Store one student's attempts, given newest first, and say what became of the newest."""
    last, folder = attempts[0], roster.course.submitted(student, roster.assignment)
    shelf = folder.with_name(f"{folder.name}.earlier")
    record = roster.records[student]
    if not folder.is_dir():
        record.order, record.seen = 0, []
    outcome = "unchanged" if record.seen[-1:] == [_fingerprint(last)] else "outdated"
    unseen = [attempt for attempt in attempts if _fingerprint(attempt) not in record.seen]
    for attempt in unseen:
        mark = _fingerprint(attempt)
        if attempt is last and not 0 < last.order < record.order:
            outcome = "replaced" if folder.is_dir() else "new"
            _write(folder, last.files, shelf)
            record.seen.append(mark)
            record.order, record.late = last.order or record.order, last.late
            record.label = last.label or record.label
        else:
            _write(shelf / mark, attempt.files, shelf)
            record.seen.insert(0, mark)
    # Saved last, so that an interrupted run does this student again.
    if unseen:
        roster.save(student, record)
    return outcome


def _fingerprint(attempt: Attempt) -> str:
    # Blackboard's receipt shows the current grade, and the timestamp depends on the time zone.
    work = sorted(item for item in attempt.files.items() if item[0] not in (RECEIPT, TIMESTAMP))
    digest = hashlib.sha256(repr(attempt.order).encode())
    for name, content in work:
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def _write(folder: Path, files: Files, shelf: Path) -> None:
    """Fill the folder in one step. Whatever else it held moves to the shelf."""
    held = (file for file in folder.rglob("*") if file.is_file())
    if {file.relative_to(folder).as_posix(): file.read_bytes() for file in held} == files:
        return
    draft = shelf.with_name(f".{shelf.stem}.part")
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    if folder.exists():
        shelf.mkdir(exist_ok=True)
        folder.rename(shelf / unused("replaced", set(os.listdir(shelf))))
    folder.parent.mkdir(exist_ok=True)
    draft.rename(folder)
