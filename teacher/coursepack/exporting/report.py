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
    remarks: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # a row, but no submission
    unmatched: list[str] = field(default_factory=list)  # a submission, but no row
    refused: list[str] = field(default_factory=list)  # the platform would skip these grades


@dataclass
class Exported:
    listing: Path
    meaning: str  # such as "24 grades from 1 to 10"
    feedback: Path
    pages: int = 0
    canvas_pages: bool = False
    upload: Upload | None = None
    removed: list[Path] = field(default_factory=list)  # left by an earlier export
    untimed: int = 0  # there is a deadline, but these submissions have no time
    late: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)

    @property
    def status(self) -> int:
        """The exit status: 1 if a grade was held back, or could not go into the grade file."""
        if self.held:
            return 1
        if self.upload and (self.upload.unmatched or self.upload.refused):
            return 1
        return 0
