"""What `coursepack grade` and `coursepack check` show."""

import sys

from ..check.proof import Proof
from ..results import Result
from ..words import counted
from . import say, show

BAR_WIDTH = 30


def progress_bar(done: int, total: int) -> None:
    """Redraws one line in a terminal; in a log it adds a line for each quarter."""
    if not total:
        say("Nothing has changed since the last run; --force grades again.", file=sys.stderr)
        return
    bar = f"[{'#' * (BAR_WIDTH * done // total):.<{BAR_WIDTH}}] {done}/{total}"
    if sys.stderr.isatty():
        print(f"\r{bar}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done == total or (total > 20 and 4 * done // total > 4 * max(0, done - 1) // total):
        print(bar, file=sys.stderr)


def print_summary(assignment: str, results: list[Result]) -> None:
    width = max(len(assignment), *(len(result.student) for result in results))
    say(f"{assignment:{width}}  {'points':>10}  notes")
    for result in results:
        notes = [result.late, *result.notes] if result.lateness.seconds else result.notes
        say(f"{result.student:{width}}  {_points(result):>10}  {'; '.join(notes)}".rstrip())
    if untimed := sum(result.lateness.is_unknown for result in results):
        say(f"No time is known of {counted(untimed, 'hand-in')}, so no late penalty for those.")
    show("Broken tests", broken_tests(results))
    looks = [f"{result.student}: {text}" for result in results for text in needs_a_look(result)]
    if looks:
        say("", "These need a human look:", *(f"  {line}" for line in looks))


def _points(result: Result) -> str:
    if result.points is None:
        return "not graded"
    return "waits" if result.held else f"{round(result.points, 2):g}/{result.max_points:g}"


def needs_a_look(result: Result) -> list[str]:
    return [f"not graded: {result.reason}", *result.concerns] if result.reason else result.concerns


def broken_tests(results: list[Result]) -> list[str]:
    """Each with one cause, however many students met it."""
    causes = {cell: why for result in reversed(results) for cell, why in result.broken.items()}
    return [f"{cell}: {why}" for cell, why in causes.items()]


def print_proof(proof: Proof) -> None:
    if proof.problems:
        show(f"{proof.assignment}: FAILS", proof.problems)
    else:
        earned = f"the model solution earns all {proof.points:g} automatic points"
        say(f"{proof.assignment}: {earned}, and the blank handout none.")
    show(f"{proof.assignment}: warnings", proof.warnings)
