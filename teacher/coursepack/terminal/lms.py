"""What `coursepack collect` and `coursepack export` show in the terminal."""

import sys
from pathlib import Path

from ..collecting.report import Collected
from ..exporting.report import Exported, Upload
from ..platforms import MOODLE
from ..words import counted, listed
from . import say, show

CHOICES = (
    "A late attempt counts for these students. To count the one that was on time, run the command"
)
UNUSED = "These settings have no effect, so a grade may be wrong"


def print_collected(report: Collected) -> int:
    """Print the report, and return the exit status."""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(report.outcomes.items()))
    say(f"Collected {report.assignment} ({report.platform}): {counts or 'nothing'}.")
    if report.has_earlier:
        say(f"Other attempts are kept in submitted/<student>/{report.assignment}.earlier/.")
    show("Worth knowing", report.remarks)
    show(CHOICES, report.choices)
    show("Not collected", report.problems)
    if report.problems:
        say("To add a notebook yourself, name it <student>.ipynb and collect that file.")
    return report.status


def print_exported(report: Exported) -> int:
    """Print the report, with what needs the teacher last, and return the exit status."""
    upload = report.upload
    say(f"{_short(report.listing)}: {report.meaning}.")
    if report.pages:
        say(f"{_short(report.feedback)}: {counted(report.pages, 'feedback page')}.")
    if upload:
        _print_upload(upload)
    say(f"{_short(report.history)}: {counted(report.new_rows, 'new row')}.")
    if report.canvas_pages:
        say(
            "Canvas may give a feedback page the name of the submitted file. "
            "Tell students to save it as .html."
        )
    for path in report.removed:
        say(f"Removed {_short(path)}, which an earlier export left.")
    if report.untimed:
        say_untimed(report.untimed)
    show("Late", report.late)
    show(CHOICES, report.choices)
    if report.concerns:
        students = listed(line.partition(": ")[0] for line in report.concerns)
        say(
            f"These need a look from you: {students}. "
            f"`coursepack status {report.assignment}` says why."
        )
    print_doubts(went_down=report.went_down, held=report.held, unused=report.unused)
    show("Not in the feedback zip", report.without_page)
    if upload:
        show(f"Not filled in, because {upload.platform} would skip them", upload.refused)
        show(
            "Not matched to a row of the grade file, so enter these on the platform yourself",
            upload.unmatched,
        )
    return report.status


def print_doubts(*, went_down: list[str], held: list[str], unused: list[str]) -> None:
    """Print what any export must tell about its grades."""
    show("Lower than in the last export", went_down)
    show("Withheld, so no grade is exported", held)
    show(UNUSED, unused)


def say_untimed(submissions: int) -> None:
    say(f"There is no late penalty for {counted(submissions, 'submission')} whose time is unknown.")


def print_refusal(error: Exception) -> None:
    say(f"coursepack: {error}", file=sys.stderr)


def _print_upload(upload: Upload) -> None:
    say(
        f"{_short(upload.path)}: {upload.meaning} in {upload.column!r}, "
        f"for {upload.written} of its {upload.rows} students."
    )
    if upload.platform == MOODLE.name:
        say(
            "Upload this file before the feedback, "
            "because Moodle skips any row that has changed since you downloaded the grade file."
        )
    show("Worth knowing", upload.remarks)
    show("The grade file already had another grade", upload.changed)
    show("Excused, so their cells are left unchanged", upload.excused)
    show("No submission found, so their cells are left unchanged", upload.absent)
    if upload.absent:
        say(
            "If one of them worked with a student who submitted, "
            "add them under `together` in course.toml."
        )


def _short(path: Path) -> Path:
    """The path from the current folder, if it lies below that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
