"""One student's attempts: the one that counts, and the others in <assignment>.earlier/.

A change is what a download did to the submission: "new", "replaced", "unchanged" or "outdated".
"""

import itertools
import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

from ...course.files import Files
from ...course.findings import Why
from ...students.collected import Collected, Record
from ...submission.folder import real_files
from ...submission.work import has_work, work_in
from ..platforms import ANONYMOUS, MOODLE, PLAIN, Platform
from .attempts import TIMESTAMP, Attempt, gradable

# Why the last attempt doesn't count, by whether it has a notebook.
_PASSED_OVER = {True: Why.LAST_IS_BLANK, False: Why.LAST_IS_NO_NOTEBOOK}


class Store:
    """A student's folders and record.

    Each change saves the record last, so that an interrupted run does this student again.
    """

    def __init__(self, collected: Collected, student: str) -> None:
        self._collected = collected
        self.student = student
        self.record = collected.record_of(student)
        self.folder = collected.assignment.submitted(student)
        self._earlier = collected.assignment.earlier(student)
        self.has_work = False  # known once attempts have been placed

    def place(self, attempts: list[Attempt], platform: Platform, downloaded: datetime) -> str:
        """Store attempts, given newest first, and give the change. The newest with work counts."""
        had_work = has_work(self._collected.assignment, real_files(self.folder))
        record = self.record
        if not self.folder.is_dir():  # a new student, or the teacher starts afresh for them
            record.order = 0
            record.seen = []
        newest = attempts[0]
        best = next((attempt for attempt in attempts if attempt.has_work), newest)
        # These are judged by the record as it is before this download.
        to_keep = [attempt for attempt in attempts if not self._is_seen(attempt)]
        newest_is_new = self._is_new(newest)
        takes_over = self._takes_over(best, had_work)

        if takes_over:
            change = "replaced" if self.folder.is_dir() else "new"
            may_be_older = had_work and self._may_be_older(best, platform, downloaded)
            self._let_count(best, _arrival(best, platform, downloaded))
            record.note = ""
            record.may_be_older = may_be_older
            record.previous_download = record.latest_download
            to_keep = [attempt for attempt in to_keep if attempt is not best]
        else:
            change = "outdated" if self._is_outdated(best) else "unchanged"
        self.has_work = had_work or best.has_work
        if (takes_over or newest_is_new) and self.has_work and not newest.has_work:
            record.note = _PASSED_OVER[bool(gradable(newest.files))].name
        for attempt in to_keep:
            if attempt.files:
                self._keep_as_earlier(attempt, _arrival(attempt, platform, downloaded))
        if platform is not PLAIN and change != "outdated":
            self._note_origin(platform, newest)
            if platform is MOODLE:
                record.latest_download = max(record.latest_download, downloaded.isoformat())
        self._save_record()
        return change

    def _note_origin(self, platform: Platform, attempt: Attempt) -> None:
        """Adopt what the platform calls the student now, as its grade file will."""
        record = self.record
        # Releases up to 1.3.0 did not note this of a first submission.
        record.is_mailed |= record.platform == PLAIN.name and not record.collected
        if not attempt.id.startswith(ANONYMOUS):
            record.id = attempt.id
            record.name = attempt.name or record.name
        record.platform = platform.name
        record.username = attempt.username
        record.label = attempt.label

    def choose(self, name: str) -> str:
        """Let an earlier attempt count until the student submits again, and give the change."""
        arrival = self.record.earlier.get(name, {})
        changed = self._replace_submission(content_in(self._earlier / name), arrival)
        self.record.note = Why.CHOSEN.name
        self.record.may_be_older = False
        self._save_record()
        return "replaced" if changed else "unchanged"

    def _may_be_older(self, attempt: Attempt, platform: Platform, downloaded: datetime) -> bool:
        """Whether a new attempt may have been made before the other work that it replaces."""
        record = self.record
        if platform is PLAIN:  # the teacher means it to count
            return False
        if record.is_mailed or record.platform == PLAIN.name:
            made = self._collected.in_utc(attempt.clock).isoformat() if attempt.clock else ""
            is_later = bool(record.collected) and made > record.collected
        else:
            is_later = bool(attempt.order) or downloaded.isoformat() >= record.latest_download
        if is_later:
            return False
        assignment = self._collected.assignment
        present = work_in(assignment, real_files(self.folder))
        return bool(present[0]) and present != work_in(assignment, attempt.files)

    def _clocks(self) -> list[str]:
        """The platform's times of the attempts collected so far."""
        earlier = [attempt["clock"] for attempt in self.record.earlier.values()]
        return list(filter(None, [self.record.clock, *earlier])) if self.record.seen else []

    def _is_seen(self, attempt: Attempt) -> bool:
        # The clock goes first, since a fingerprint depends on this computer's time zone.
        return attempt.clock in self._clocks() or attempt.fingerprint in self.record.seen

    def _is_new(self, attempt: Attempt) -> bool:
        """Whether an attempt was never collected, and is no older than the one that counts."""
        if attempt.clock and self.record.clock and self.record.seen:
            is_older = attempt.clock < self.record.clock
        else:
            is_older = 0 < attempt.order < self.record.order
        return not is_older and not self._is_seen(attempt)

    def _takes_over(self, attempt: Attempt, had_work: bool) -> bool:
        """Whether an attempt must count from now on. Work beats no work; else a new one wins."""
        if attempt.has_work != had_work:
            return attempt.has_work
        return self._is_new(attempt)

    def _is_outdated(self, attempt: Attempt) -> bool:
        """Whether an attempt that does not take over was overtaken by a later one."""
        is_last = bool(attempt.clock) and attempt.clock == max(self._clocks(), default="")
        counts_already = is_last or self.record.seen[-1:] == [attempt.fingerprint]
        was_passed_over = not attempt.has_work and self.record.why in _PASSED_OVER.values()
        return not (counts_already or was_passed_over or self._is_new(attempt))

    def _let_count(self, attempt: Attempt, arrival: dict[str, Any]) -> None:
        self._replace_submission(attempt.files, arrival)
        self.record.seen.append(attempt.fingerprint)
        if attempt.order:
            self.record.order = attempt.order

    def _keep_as_earlier(self, attempt: Attempt, arrival: dict[str, Any]) -> None:
        name = attempt.fingerprint
        self._write(self._earlier / name, self._with_timestamp(attempt.files, attempt.clock))
        self.record.earlier[name] = arrival
        self.record.seen.insert(0, name)

    def _replace_submission(self, files: Files, arrival: dict[str, Any]) -> bool:
        """Make these files the submission, and say whether that changed it."""
        record = self.record
        files = self._with_timestamp(files, arrival.get("clock", ""))
        changed = content_in(self.folder) != files
        if moved_to := self._write(self.folder, files):
            record.earlier[moved_to] = record.arrival
        vars(record).update(Record("", "", "").arrival | arrival)
        record.timezone = self._collected.zone_name
        return changed

    def _with_timestamp(self, files: Files, clock: str) -> Files:
        """The files, and the one from which nbgrader reads their time if that is known."""
        if not clock:
            return files
        time = self._collected.in_utc(clock)
        return files | {TIMESTAMP: f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()}

    def _write(self, folder: Path, files: Files) -> str:
        """Fill a folder in one step. Other content becomes an earlier attempt: give its name."""
        if content_in(folder) == files:
            return ""
        draft = self.folder.with_name(f".{self.folder.name}.part")
        shutil.rmtree(draft, ignore_errors=True)
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        moved_to = self._move_to_earlier(folder) if folder.exists() else ""
        folder.parent.mkdir(exist_ok=True)
        draft.rename(folder)
        return moved_to

    def _move_to_earlier(self, folder: Path) -> str:
        """Move a folder to the earlier attempts, and give its name there."""
        self._earlier.mkdir(exist_ok=True)
        names = (f"replaced-{number}" for number in itertools.count(1))
        name = next(name for name in names if not (self._earlier / name).exists())
        folder.rename(self._earlier / name)
        return name

    def _save_record(self) -> None:
        self._collected.save(self.student, self.record)


def _arrival(attempt: Attempt, platform: Platform, downloaded: datetime) -> dict[str, Any]:
    return {
        "clock": attempt.clock,
        "late": attempt.late,
        "is_mailed": platform is PLAIN,
        "collected": downloaded.isoformat(),
    }


def content_in(folder: Path) -> Files:
    return {name: path.read_bytes() for name, path in real_files(folder).items()}
