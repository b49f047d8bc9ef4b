"""The `coursepack` command. Imports wait until a command needs them, so --help is instant."""

from __future__ import annotations

import atexit
import gc
import io
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

from . import __version__

if TYPE_CHECKING:
    from .course import Course
    from .course.messages import Summary

PATH = click.Path(path_type=Path, readable=False)  # each command says what is wrong with one


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console knows every name
    try:
        return int(commands.main(arguments, "coursepack", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        print("Interrupted. Nothing is lost; run the same command to continue.", file=sys.stderr)
        return 130


class _Command(click.Command):
    def get_short_help_str(self, limit: int = 0) -> str:
        return self.help or ""  # whole, where click would cut it off

    def invoke(self, context: click.Context) -> int:
        """Run the command, show its summary, and give the exit status."""
        # jsonschema does without this optional check of IRIs, which no notebook's schema asks for
        # and which takes as long to import as all the rest of nbgrader.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        gc.set_threshold(50_000)  # we make many objects, and hardly any that only it can free
        atexit.register(gc.freeze)  # Python's last search for garbage is slow, and of no use
        from .course.errors import CourseError, explained
        from .course.messages import say, warnings_shown

        try:
            with explained(), warnings_shown():
                return int(super().invoke(context).show())
        except CourseError as error:
            say(f"coursepack: {error}", file=sys.stderr)
            return 1


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="coursepack %(version)s")
def commands() -> None:
    """Run the Letterpuzzels course. The steps of a week are release, collect, grade and export.

    Run every command in your course folder, except init and demo.
    """


commands.command_class = _Command


def _course() -> Course:
    from .course import Course

    return Course.open()


@commands.command()
@argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> Summary:
    """Make a new course in a new or empty folder."""
    from .course.messages import Summary
    from .init import init

    course = init(folder)
    return Summary(f"The course is ready in {course.root}; the handouts are in release/ there.")


@commands.command()
@argument("folder", metavar="[DIR]", type=PATH, required=False)
def demo(folder: Path | None) -> Summary:
    """Grade a sample class in a scratch course."""
    from .demo import demo

    return demo(folder or Path(tempfile.mkdtemp(prefix="letterpuzzels-demo-")))


@commands.command()
@argument("assignment", required=False)
@argument("student", required=False)
def status(assignment: str | None, student: str | None) -> Summary:
    """Show where the course, an assignment or a student stands. It changes nothing."""
    from .status import assignment_status, course_status, student_status

    if assignment and student:
        return student_status(_course(), assignment, student)
    return assignment_status(_course(), assignment) if assignment else course_status(_course())


@commands.command()
@argument("name")
@option("--language", type=click.Choice(["nl", "en"]), default="nl", help="That of its students.")
def new(name: str, language: str) -> Summary:
    """Start an assignment of your own, as source/NAME/NAME.ipynb."""
    from .new import new

    return new(_course(), name, language)


@commands.command()
@argument("assignments", nargs=-1)
@option("--unchecked", is_flag=True, help="Also release a master that fails `check`.")
def release(assignments: list[str], unchecked: bool) -> Summary:
    """Check these assignments, or all of them, and write their handouts."""
    from .release import release_all

    return release_all(_course(), assignments, checked=not unchecked)


@commands.command()
@argument("assignments", nargs=-1)
def check(assignments: list[str]) -> Summary:
    """Check that the model solution earns every point and a blank handout none."""
    from .check import check_all

    return check_all(_course(), assignments)


@commands.command()
@argument("assignment")
@argument("path", type=PATH)
def collect(assignment: str, path: Path) -> Summary:
    """Put a platform's zip or folder, or one <student>.ipynb, in submitted/."""
    from .lms.collect import collect

    return collect(_course(), assignment, path)


@commands.command()
@argument("assignment")
@option("--jobs", metavar="N", type=click.IntRange(1), help="How many students to run at a time.")
@option("--force", is_flag=True, help="Also grade the submissions that have not changed.")
def grade(assignment: str, jobs: int | None, force: bool) -> Summary:
    """Grade the submissions that are new or changed, and write the feedback pages."""
    from .grading import grade
    from .grading.summary import summary_of

    course = _course()
    return summary_of(course, assignment, grade(course, assignment, jobs, force))


@commands.command()
@argument("assignment")
@argument("students", metavar="STUDENT...", nargs=-1, required=True)
def accept(assignment: str, students: list[str]) -> Summary:
    """Say that you have looked at the doubts about these grades, and that they may go out."""
    from .accept import accept

    return accept(_course(), assignment, students)


@commands.command()
@argument("assignment")
@option("--into", metavar="CSV", type=PATH, help="The platform's grade file; a copy is filled in.")
@option("--output", type=PATH, help="Where to write that copy or, without --into, the grades.")
@option("--scale", type=click.Choice([10, 20]), default=10, help="Grades from 1-10, or from 0-20.")
@option("--column", metavar="NAME", help="The column to fill, if it lacks the assignment's name.")
@option("--points", is_flag=True, help="Fill in points, scaled to the column's maximum.")
def export(assignment: str, **options: Any) -> Summary:
    """Write the points and grades, and a zip of the feedback pages, in export/."""
    from .lms.export import export

    return export(_course(), assignment, **options)


@commands.command()
@argument("assignment")
def review(assignment: str) -> Summary:
    """Prepare three questions for each student about their own code, and list obvious copies."""
    from .review import review

    return review(_course(), assignment)


@commands.command()
@argument("name")
@option("--output", type=PATH, help="Where to write the puzzle; its picture goes beside it.")
@option("--seed", metavar="N", type=int, help="The same seed gives the same puzzle.")
def puzzle(name: str, output: Path | None, seed: int | None) -> Summary:
    """Write a fresh Mendeleev puzzle that hides NAME, such as Dijkstra, and its picture."""
    from .puzzle import write_puzzle

    return write_puzzle(_course(), name, output, seed)
