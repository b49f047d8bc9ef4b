"""Where the files of an export go. None may land on another."""

from pathlib import Path
from typing import NamedTuple

from ..course import Course, CourseError


class Paths(NamedTuple):
    listing: Path
    upload: Path
    feedback: Path


def usual_paths(course: Course, assignment: str) -> Paths:
    folder = course.root / "export"
    return Paths(
        listing=folder / f"{assignment}.csv",
        upload=folder / f"{assignment}-upload.csv",
        feedback=folder / f"{assignment}-feedback.zip",
    )


def history_path(course: Course) -> Path:
    return course.root / "export" / "history.csv"


def entries_path(course: Course) -> Path:
    """Our own copy of the history. It lies with the submissions, which nobody clears away."""
    return Path(course.root, course.directory.submitted_directory, ".history.jsonl")


def chosen_paths(course: Course, assignment: str, into: Path | None, output: Path | None) -> Paths:
    """The paths with `output` in its place. Only `output` may overwrite the grade file."""
    usual = usual_paths(course, assignment)
    if is_same_file(usual.listing, history_path(course)):
        raise CourseError(
            f"The list of grades for {assignment} would overwrite the history. "
            "Rename the assignment."
        )
    if output:
        check_output(course, output, "--output", instead_of=usual.upload if into else usual.listing)
    if not into:
        return usual._replace(listing=output or usual.listing)
    upload_overwrites = not output and is_same_file(usual.upload, into)
    if upload_overwrites or is_same_file(usual.listing, into):
        raise CourseError(f"The export would overwrite {into}. Move it out of export/.")
    return usual._replace(upload=output or usual.upload)


def check_output(course: Course, output: Path, flag: str, instead_of: Path | None = None) -> None:
    """Refuse a place that an export needs for another file, also of another assignment."""
    if output.is_dir():
        raise CourseError(f"{output} is a folder. Give {flag} a file name.")
    ours = [history_path(course), entries_path(course)]
    for assignment in course.assignments():
        ours += usual_paths(course, assignment)
    if any(is_same_file(path, output) for path in ours if path != instead_of):
        raise CourseError(f"{output} is one of the export's own files. Give {flag} another name.")


def is_same_file(path: Path, other: Path) -> bool:
    """Whether two paths are one file, or would be on a system that ignores case."""
    if path.exists() and other.exists():
        return path.samefile(other)
    return str(path.resolve()).casefold() == str(other.resolve()).casefold()
