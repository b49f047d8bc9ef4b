"""What `coursepack puzzle` shows in the terminal."""

from typing import TYPE_CHECKING

from . import say

if TYPE_CHECKING:
    from ..puzzle import Puzzle


def print_puzzle(puzzle: "Puzzle") -> None:
    say(
        f"Hid {''.join(puzzle.parts)} as {'-'.join(puzzle.parts)}.",
        f"Puzzle:  {puzzle.path}",
        f"Picture: {puzzle.picture}",
    )
