"""The `coursepack` command. Imports wait until a command needs them, so --help is instant."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import __version__

if TYPE_CHECKING:
    from .course import Course
    from .course.messages import Summary


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="coursepack",
        description=(
            "Run the Letterpuzzels course. "
            "The steps of a week are release, collect, grade and export."
        ),
        epilog="Run every command in your course folder, except init and demo.",
    )
    parser.add_argument("--version", action="version", version=f"coursepack {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., Summary], assignment: bool = False) -> Callable[..., object]:
        """Add the command that is named after `run`. Gives the function that adds its arguments."""
        name = run.__name__.lstrip("_")
        subparser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        subparser.set_defaults(run=run)
        if assignment:
            subparser.add_argument("assignment", metavar="ASSIGNMENT", help="such as caesar")
        return subparser.add_argument

    add = command(_init)
    add("folder", metavar="DIR", type=Path, help="a new or empty folder")
    add = command(_demo)
    add("folder", metavar="DIR", type=Path, nargs="?", help="default: a new temporary folder")
    add = command(_status)
    add(
        "assignment",
        metavar="ASSIGNMENT",
        nargs="?",
        help="show only this assignment, and name the students who need your attention",
    )
    add("student", metavar="STUDENT", nargs="?", help="show all that this student's grade rests on")
    add = command(_release)
    add("assignments", metavar="ASSIGNMENT", nargs="*", help="default: all of them")
    add("--unchecked", action="store_true", help="also release a master that fails `check`")
    add = command(_check)
    add("assignments", metavar="ASSIGNMENT", nargs="*", help="default: all of them")
    add = command(_collect, assignment=True)
    add(
        "path",
        metavar="PATH",
        type=Path,
        help="the zip or folder as the platform gives it, or one notebook named <student>.ipynb",
    )
    add = command(_grade, assignment=True)
    add("--jobs", metavar="N", type=_positive, help="how many students to run at a time")
    add("--force", action="store_true", help="also grade the submissions that have not changed")
    add = command(_export, assignment=True)
    add("--into", metavar="CSV", type=Path, help="the platform's grade file; a copy is filled in")
    add(
        "--output",
        metavar="FILE",
        type=Path,
        help=(
            "where to write the filled-in copy or, without --into, the list of grades "
            "(default: in export/)"
        ),
    )
    add(
        "--scale",
        type=int,
        choices=(10, 20),
        default=10,
        help="give grades from 1 to 10 (the default) or from 0 to 20",
    )
    add(
        "--column",
        metavar="NAME",
        help="the column of the grade file to fill in, if its heading doesn't name the assignment",
    )
    add(
        "--points",
        action="store_true",
        help="fill the grade file with points instead of grades, scaled to the column's maximum",
    )
    add = command(_review, assignment=True)
    add("--jobs", help=argparse.SUPPRESS)  # it runs no code, but a teacher's script may have this
    add = command(_puzzle)
    add("name", metavar="NAME", help="the name to hide, such as Dijkstra")
    add(
        "--output",
        metavar="FILE",
        type=Path,
        help="where to write the puzzle; its picture goes beside it",
    )
    add("--seed", metavar="N", type=int, help="the same seed gives the same puzzle")
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console knows every name
    try:
        return _run(options)
    except KeyboardInterrupt:
        print("Interrupted. Nothing is lost; run the same command to continue.", file=sys.stderr)
        return 130


def _run(options: dict[str, Any]) -> int:
    # jsonschema does without this optional check of IRIs, which no notebook's schema asks for and
    # which takes as long to import as all the rest of nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)  # Python's last search for garbage is slow, and frees nothing of use
    from .course.errors import CourseError, explained
    from .course.messages import say, warnings_shown

    command: Callable[..., Summary] = options.pop("run")
    try:
        with explained(), warnings_shown():
            return command(**options).show()
    except CourseError as error:
        say(f"coursepack: {error}", file=sys.stderr)
    except BrokenPipeError:  # such as `| head`
        pass
    return 1


def _course() -> Course:
    from .course import Course

    return Course.open()


def _init(folder: Path) -> Summary:
    """Make a new course, with its handouts and its gradebook ready to use."""
    from .course.messages import Summary
    from .init import init

    course = init(folder)
    return Summary(f"The course is ready in {course.root}; the handouts are in release/ there.")


def _demo(folder: Path | None) -> Summary:
    """Make a scratch course with a sample class, and grade it."""
    from .course.messages import Summary
    from .demo import submit_class
    from .init import init

    course = init(folder or Path(tempfile.mkdtemp(prefix="letterpuzzels-demo-")))
    submit_class(course)
    for assignment in course.assignments():
        _grade(assignment, course=course).show()
        print()
    page = course.feedback("student-05", "caesar")
    return Summary(f"The course is in {course.root}.", f"To see a feedback page, open {page}")


def _status(assignment: str | None, student: str | None) -> Summary:
    """Show where the course stands, and what to do next. It changes nothing."""
    from .status import assignment_status, course_status
    from .status.complaint import student_status

    if assignment and student:
        return student_status(_course(), assignment, student)
    return assignment_status(_course(), assignment) if assignment else course_status(_course())


def _release(assignments: list[str], unchecked: bool) -> Summary:
    """Check each assignment, and write its student version and its handout."""
    from .release import release_all

    return release_all(_course(), assignments, checked=not unchecked)


def _check(assignments: list[str]) -> Summary:
    """Check that the model solution earns every point and a blank handout none."""
    from .check import check_all

    return check_all(_course(), assignments)


def _collect(assignment: str, path: Path) -> Summary:
    """Put a download from Canvas, Brightspace, Blackboard or Moodle in submitted/."""
    from .lms.collect import collect

    return collect(_course(), assignment, path)


def _grade(
    assignment: str, jobs: int | None = None, force: bool = False, course: Course | None = None
) -> Summary:
    """Grade the submissions that are new or changed, and write the feedback pages."""
    from .grading import grade
    from .grading.summary import summary_of

    course = course or _course()
    summary = summary_of(assignment, grade(course, assignment, jobs, force))
    summary.closing = f"Feedback: {course.feedback('<student>', assignment)}"
    return summary


def _export(assignment: str, **options: Any) -> Summary:
    """Write the points and grades, and a zip of the feedback pages."""
    from .lms.export import export

    return export(_course(), assignment, **options)


def _review(assignment: str, jobs: str | None) -> Summary:
    """Prepare three questions for each student about their own code, and list obvious copies."""
    from .review import review

    return review(_course(), assignment)


def _puzzle(name: str, output: Path | None, seed: int | None) -> Summary:
    """Write a fresh Mendeleev puzzle that hides a name, and its picture."""
    from .puzzle import write_puzzle

    return write_puzzle(_course(), name, output, seed)
