"""What `coursepack puzzle` shows in the terminal."""

from ..puzzle_maker import Puzzle
from . import say


def print_puzzle(puzzle: Puzzle) -> None:
    say(
        f"Hid {''.join(puzzle.parts)} as {'-'.join(puzzle.parts)}.",
        f"Puzzle:  {puzzle.path}",
        f"Picture: {puzzle.picture}",
    )
