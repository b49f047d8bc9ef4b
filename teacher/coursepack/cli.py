"""The `coursepack` command. Imports wait until a command needs them, so --help is instant."""

import argparse
import atexit
import gc
import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import __version__, terminal
from .terminal import say

if TYPE_CHECKING:
    from .course import Course

_JOBS_HELP = "how many students to run at a time (at most one per processor core)"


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

    def command(run: Callable[..., int], assignment: bool = False) -> Callable[..., object]:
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
    add("--jobs", metavar="N", type=_positive, help=_JOBS_HELP)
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
    add("--jobs", metavar="N", type=_positive, help=_JOBS_HELP)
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
        say("Interrupted. Nothing is lost; run the same command to continue.", file=sys.stderr)
        return 130


def _run(options: dict[str, Any]) -> int:
    # jsonschema does without this optional check of IRIs, which no notebook's schema asks for and
    # which takes as long to import as all the rest of nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)  # Python's last search for garbage is slow, and frees nothing of use
    from .course import CourseError, explained

    command: Callable[..., int] = options.pop("run")
    try:
        with explained(), terminal.warnings_shown():
            return command(**options)
    except CourseError as error:
        say(f"coursepack: {error}", file=sys.stderr)
    except BrokenPipeError:  # such as `| head`
        pass
    return 1


def _course() -> "Course":
    from .course import Course

    return Course.open()


def _init(folder: Path) -> int:
    """Make a new course, with its handouts and its gradebook ready to use."""
    from .init import init

    course = init(folder)
    say(f"The course is ready in {course.root}; the handouts are in release/ there.")
    return 0


def _demo(folder: Path | None) -> int:
    """Make a scratch course with a sample class, and grade it."""
    from .demo import submit_class
    from .init import init

    course = init(folder or Path(tempfile.mkdtemp(prefix="letterpuzzels-demo-")))
    submit_class(course)
    for assignment in course.assignments():
        _grade(assignment, course=course)
        say("")
    say(f"The course is in {course.root}.")
    say(f"To see a feedback page, open {course.feedback('student-05', 'caesar')}")
    return 0


def _chosen(course: "Course", assignments: list[str]) -> list[str]:
    """The assignments that were named, or else all of them."""
    if assignments:
        for assignment in assignments:
            course.require(assignment)
        return assignments
    for advice in course.not_handled().values():
        course.warn_once(advice)
    return course.assignments()


def _status(assignment: str | None) -> int:
    """Show where the course stands, and what to do next. It changes nothing."""
    from .status import Status, statuses
    from .terminal.status import print_assignment, print_course

    course = _course()
    if assignment:
        print_assignment(*statuses(course, [assignment]))
        return 0
    for advice in course.misnamed().values():
        course.warn_once(advice)
    rows = statuses(course, course.assignments())
    rows += [Status(name, remark="left to nbgrader") for name in course.left_to_nbgrader()]
    if not rows:
        course.require("")  # which says how to add an assignment
    print_course(rows)
    return 0


def _release(assignments: list[str], unchecked: bool) -> int:
    """Check each assignment, and write its student version and its handout."""
    from .course import CourseError
    from .release import other_files, release

    course = _course()
    refusals = []
    for assignment in _chosen(course, assignments):
        try:
            handout = release(course, assignment, checked=not unchecked)
            say(f"{assignment}: hand out {handout}")
            say(f"  beside the notebook, students get: {', '.join(other_files(handout))}")
            one_file = handout.with_suffix(".ipynb")
            if one_file.exists():
                say(f"  for Colab and VS Code: {one_file}")
        except CourseError as error:
            refusals.append(f"coursepack: {error}")
    say(*dict.fromkeys(refusals), file=sys.stderr)
    return 1 if refusals else 0


def _check(assignments: list[str]) -> int:
    """Check that the model solution earns every point and a blank handout none."""
    from .assignment import Assignment
    from .check.proof import cautions, prove
    from .terminal.grading import print_proof
    from .unhonoured import warn_of_unhonoured

    course = _course()
    status = 0
    warn_of_unhonoured(course)
    for name in _chosen(course, assignments):
        assignment = Assignment.load(course, name)
        proof = prove(assignment)
        proof.warnings += cautions(assignment)
        print_proof(proof)
        if proof.problems:
            status = 1
    return status


def _collect(assignment: str, path: Path) -> int:
    """Put a download from Canvas, Brightspace, Blackboard or Moodle in submitted/."""
    from .lms.collect import collect

    return collect(_course(), assignment, path)


def _grade(
    assignment: str, jobs: int | None = None, force: bool = False, course: "Course | None" = None
) -> int:
    """Grade the submissions that are new or changed, and write the feedback pages."""
    from .grading import grade
    from .results import Standing
    from .terminal.grading import print_summary, progress_bar

    course = course or _course()
    results = grade(course, assignment, jobs, force, progress=progress_bar)
    print_summary(assignment, results)
    say(f"Feedback: {course.feedback('<student>', assignment)}")
    has_mishap = any(result.standing == Standing.UNKNOWN or result.page_fault for result in results)
    return 1 if has_mishap else 0


def _export(
    assignment: str,
    into: Path | None,
    output: Path | None,
    scale: int,
    column: str | None,
    points: bool,
) -> int:
    """Write the points and grades, and a zip of the feedback pages."""
    from .lms.export import export

    return export(_course(), assignment, into, output, scale=scale, column=column, points=points)


def _review(assignment: str, jobs: int | None) -> int:
    """Prepare three questions for each student about their own code, and list obvious copies."""
    from .review import review
    from .terminal.grading import progress_bar
    from .terminal.review import print_review

    print_review(review(_course(), assignment, jobs, progress_bar))
    return 0


def _puzzle(name: str, output: Path | None, seed: int | None) -> int:
    """Write a fresh Mendeleev puzzle that hides a name, and its picture."""
    from .puzzle import write_puzzle

    return write_puzzle(_course(), name, output, seed)
