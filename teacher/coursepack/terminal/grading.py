"""What `coursepack grade` and `coursepack check` show."""

import sys

from ..check.proof import Proof
from ..results import Result
from . import say, show
from .lms import say_untimed

BAR_WIDTH = 30
SMALL_CLASS = 20  # in a log, it gets only the last line of the bar


def progress_bar(done: int, total: int) -> None:
    """Redraws one line in a terminal; in a log it adds a line for each quarter."""
    if not total:
        say(
            "Nothing has changed since the last run; add --force to grade everything again.",
            file=sys.stderr,
        )
        return
    filled = "#" * (BAR_WIDTH * done // total)
    bar = f"[{filled.ljust(BAR_WIDTH, '.')}] {done}/{total}"
    if sys.stderr.isatty():
        print(f"\r{bar}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done == total or (total > SMALL_CLASS and _ends_a_quarter(done, total)):
        print(bar, file=sys.stderr)


def _ends_a_quarter(done: int, total: int) -> bool:
    return done > 0 and 4 * done // total > 4 * (done - 1) // total


def print_summary(assignment: str, results: list[Result]) -> None:
    width = max(len(assignment), *(len(result.student) for result in results))
    say(f"{assignment:{width}}  {'points':>10}  notes")
    for result in results:
        notes = [result.late, *result.notes] if result.lateness.seconds else result.notes
        say(f"{result.student:{width}}  {_points(result):>10}  {'; '.join(notes)}".rstrip())
    untimed = [result for result in results if result.lateness.is_unknown and not result.shares]
    if untimed:
        say_untimed(len(untimed))
    show("Broken tests", broken_tests(results))
    looks = [f"  {result.student}: {why}" for result in results for why in needs_a_look(result)]
    if looks:
        say("", "These submissions need a look from you:", *looks)


def _points(result: Result) -> str:
    if result.points is None:
        return "not graded"
    if result.held:
        return "withheld"
    return f"{round(result.points, 2):g}/{result.max_points:g}"


def needs_a_look(result: Result) -> list[str]:
    """The reasons for which the teacher should look at this submission."""
    not_graded = f"not graded: {result.reason}" if result.reason else ""
    return [why for why in (not_graded, *result.concerns, result.page_fault) if why]


def broken_tests(results: list[Result]) -> list[str]:
    """A line for each broken test, with one cause, however many students met it."""
    causes = {cell: why for result in reversed(results) for cell, why in result.broken.items()}
    return [f"{cell}: {why}" for cell, why in causes.items()]


def print_proof(proof: Proof) -> None:
    if proof.problems:
        show(f"{proof.assignment}: FAILS", proof.problems)
    else:
        earned = f"the model solution earns all {proof.points:g} automatic points"
        say(f"{proof.assignment}: {earned}, and the blank handout none.")
    show(f"{proof.assignment}: warnings", proof.warnings)
