"""What `coursepack grade` shows in the terminal."""

import sys

from ..results import Result

BAR_WIDTH = 30


def progress_bar(done: int, total: int) -> None:
    """Redraws one line in a terminal; in a log it adds a line for each quarter."""
    if not total:
        print("Nothing has changed since the last run; --force grades again.", file=sys.stderr)
        return
    bar = f"[{'#' * (BAR_WIDTH * done // total):.<{BAR_WIDTH}}] {done}/{total}"
    if sys.stderr.isatty():
        print(f"\r{bar}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif done == total or (total > 20 and 4 * done // total > 4 * max(0, done - 1) // total):
        print(bar, file=sys.stderr)


def print_summary(assignment: str, results: list[Result]) -> None:
    width = max(len(assignment), *(len(result.student) for result in results))
    lines = [f"{assignment:{width}}  {'points':>10}  repairs"]
    for result in results:
        graded = result.points is not None
        points = f"{result.points:g}/{result.max_points:g}" if graded else "not graded"
        lines.append(f"{result.student:{width}}  {points:>10}  {'; '.join(result.notes)}".rstrip())
    looks = [
        f"  {result.student}: {text}"
        for result in results
        for text in ([f"not graded: {result.reason}"] if result.reason else result.concerns)
    ]
    lines += ["", "These need a human look:", *looks] if looks else []
    for line in lines:
        # File names are the students' own, and may hold terminal escapes.
        print("".join(c if c.isprintable() else "?" for c in line))
