"""What `coursepack status` shows."""

import shlex

from ..status import Status, Step
from . import say, show
from .lms import UNUSED

_ROW = "{:8} {:16} {:>6}  {:>7}  {:>8}  {:>6}  {:>7}"
_HEADINGS = [
    _ROW.format("", "", "", "", "", "need a", "changed"),
    _ROW.format("release", "deadline", "graded", "waiting", "withheld", "look", "or new"),
]
_ADVICE = {
    Step.GRADE: "coursepack grade {name}",
    Step.FIX_SETTINGS: "fix course.toml; then coursepack export {name}",
    Step.SCORE: "jupyter lab, to enter manual scores for {name} in the Formgrader",
    Step.EXPORT: "coursepack export {name}",
    Step.FIX_MASTER: "coursepack check {name}, and fix the master",
    Step.RELEASE: "coursepack release {name}",
    Step.COLLECT: "coursepack collect {name} PATH",
    Step.LOOK: "fix the cause of each withheld grade; then coursepack grade {name}",
    Step.COLLECT_LATER: "coursepack collect {name} PATH, once the submissions are in",
    Step.NOTHING: "nothing; every grade has been exported",
}


def print_course(statuses: list[Status]) -> None:
    _print_table(statuses)
    for status in statuses:
        if status.waiting or status.withheld or status.to_look_at or status.changed:
            say("`coursepack status ASSIGNMENT` names the students, and says why.")
            break
    show(UNUSED, dict.fromkeys(line for status in statuses for line in status.unused))
    _print_next(min(statuses, key=lambda status: status.step))


def print_assignment(status: Status) -> None:
    _print_table([status])
    waiting = (f"{result.student}: {result.standing.value}" for result in status.waiting)
    show("Waiting to be graded", waiting)
    show("Withheld", (f"{result.student}: {result.held}" for result in status.withheld))
    looks = (f"{result.student}: {'; '.join(result.concerns)}" for result in status.to_look_at)
    show("These need a look from you, but will be exported as they are", looks)
    show("Changed since the last export", status.changed)
    show(UNUSED, status.unused)
    _print_next(status)


def _print_table(statuses: list[Status]) -> None:
    width = max(len(status.assignment) for status in statuses)
    for heading in _HEADINGS:
        say(f"{'':{width}}  {heading}")
    for status in statuses:
        say(f"{status.assignment:{width}}  {status.remark or _counts(status)}")
    say("")


def _counts(status: Status) -> str:
    deadline = f"{status.due:%Y-%m-%d %H:%M}" if status.due else "none"
    groups = [status.graded, status.waiting, status.withheld, status.to_look_at]
    return _ROW.format(status.release, deadline, *map(len, groups), status.unexported)


def _print_next(status: Status) -> None:
    say(f"Next: {_ADVICE[status.step].format(name=shlex.quote(status.assignment))}")
