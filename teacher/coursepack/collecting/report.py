"""What `collect` did, for the terminal to show. Each list has a line per student."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Collected:
    assignment: str
    platform: str  # its name, or "an earlier attempt"
    outcomes: Counter[str] = field(default_factory=Counter)  # new, replaced, unchanged, outdated
    has_earlier: bool = False
    remarks: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)  # late, after an attempt that was on time
    problems: list[str] = field(default_factory=list)

    @property
    def status(self) -> int:
        return 1 if self.problems else 0
