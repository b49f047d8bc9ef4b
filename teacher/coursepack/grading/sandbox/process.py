"""Our runner in the sandbox: it gets a plan, and replies to each step."""

import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from puzzlekit.diagnosis import runaway
from puzzlekit.render import failure_html, outcome_html

from ...course.errors import NotGraded
from ...course.findings import Why
from ..limits import REPLY_BYTES
from .inside.protocol import Plan, Reply
from .rooms import Sandbox
from .watchdog import Watchdog

# The imports leave no garbage, so the collector need not search them, then or later.
_START = "import gc; gc.disable(); import _inside.runner as r; gc.freeze(); gc.enable(); r.main()"


def replies(sandbox: Sandbox, plan: Plan, cancel: threading.Event) -> Generator[Reply]:
    """The reply to each step. If the process ends in a step, that reply says why."""
    with sandbox.room() as room:
        process: Any = Popen(
            [*room.bubblewrap, sys.executable, "-P", "-c", _START],
            cwd=room.home,
            env=room.environment | {"MPLBACKEND": "agg"},
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
        )
        with process, Watchdog(process, room, cancel) as watchdog:
            with suppress(OSError), process.stdin:
                process.stdin.write(plan.encode())
            if not process.stdout.readline():  # its sign that it is ready
                raise NotGraded(Why.NO_PROCESS.of())
            while not cancel.is_set():
                watchdog.step += 1
                reply = _decoded(process.stdout.readline(REPLY_BYTES))
                yield reply or Reply(failure=runaway(watchdog.cause))
    raise NotGraded(Why.INTERRUPTED.of())


def _decoded(line: bytes) -> Reply | None:
    """None if the line is cut short or garbled, which only the student's code can have caused."""
    try:
        reply = Reply.decode(line)
        # These raise unless every field can be shown.
        if reply.outcome:
            outcome_html(reply.outcome, reveal=True)
        if reply.failure:
            failure_html(reply.failure)
    except Exception:
        return None
    return reply
