"""What `export` did, for the terminal to show. Each list has a line per student."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Upload:
    """The platform's grade file, filled in."""

    path: Path
    platform: str  # its name
    column: str  # its heading
    meaning: str  # such as "grades from 1 to 10"
    rows: int
    written: int = 0
    values: dict[str, str] = field(default_factory=dict)  # what was written, by student
    remarks: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # a row, but no submission
    unmatched: list[str] = field(default_factory=list)  # a submission, but no row
    refused: list[str] = field(default_factory=list)  # the platform would skip these grades


@dataclass
class Exported:
    assignment: str
    listing: Path
    history: Path
    meaning: str  # such as "24 grades from 1 to 10"
    feedback: Path
    new_rows: int = 0  # in the history
    pages: int = 0
    canvas_pages: bool = False
    upload: Upload | None = None
    removed: list[Path] = field(default_factory=list)  # left by an earlier export
    untimed: int = 0  # there is a deadline, but these submissions have no time
    late: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    went_down: list[str] = field(default_factory=list)  # since the last export
    held: list[str] = field(default_factory=list)
    without_page: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # the settings that reach nobody

    @property
    def status(self) -> int:
        """The exit status: 1 if a grade or a page did not go out, or a grade may be wrong."""
        if self.held or self.without_page or self.unused:
            return 1
        if self.upload and (self.upload.unmatched or self.upload.refused):
            return 1
        return 0
