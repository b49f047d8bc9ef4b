"""Puts a judge's questions to a student's process. Each worker keeps its judge for a class."""

import pickle
import threading
from contextlib import ExitStack

from puzzlekit.causes import Kind
from puzzlekit.outcome import Outcome

from .sandbox import Sandbox
from .sandbox.inside.orders import QUESTION, Order, Verdict
from .sandbox.inside.protocol import pickled
from .sandbox.process import Process, started
from .script import Script

_STOPPED = "it ran past the limits of time or memory"
_of_thread = threading.local()


class Judge:
    """The grader's end of a judge's process."""

    def __init__(self, sandbox: Sandbox, script: Script, cancel: threading.Event) -> None:
        self._serves = sandbox, script, cancel
        self._process: Process | None = None
        self._broken: dict[object, Verdict] = {}  # by a check's grade_id, or by another part
        self._known: dict[str, Outcome] | None = None  # the outcomes that the process has
        self._undo = sandbox.until_closed.enter_context(ExitStack())

    @classmethod
    def of_worker(cls, sandbox: Sandbox, script: Script, cancel: threading.Event) -> "Judge":
        """This thread's own, since bubblewrap ends a process with the thread that started it."""
        judge: Judge | None = getattr(_of_thread, "judge", None)
        if not judge or judge._serves != (sandbox, script, cancel):
            if judge:
                judge._undo.close()
            judge = _of_thread.judge = cls(sandbox, script, cancel)
        return judge

    def verdict(
        self,
        name: str,
        student: Process,
        earlier: dict[str, Outcome],
        lent: set[str],
        is_batched: bool,
    ) -> Verdict:
        """Runs the check with this grade_id, after those with the `earlier` outcomes."""
        process = self._running()
        if name in self._broken:
            return self._broken[name]
        news = None if earlier and earlier == self._known else earlier
        process.send(pickled(Order(name, news, sorted(lent), is_batched)))
        self._process = None  # if this is cut short, the judge is left in the middle of a check
        while (line := _next_line(process)).startswith(QUESTION):
            student.send(pickle.dumps(process.read(int(line[1:]))))
            process.send(pickle.dumps(student.line() or student.ended_by))
        if not line:
            return Verdict(error=_STOPPED, ended_by=Kind.EXIT)  # we don't know what it has lent
        self._process = process
        verdict = Verdict.decode(line)
        self._known = earlier | {name: verdict.outcome} if verdict.outcome else None
        return verdict

    def _running(self) -> Process:
        """The process, which has run the master's cells. One that ends it is then left out."""
        sandbox, script, cancel = self._serves
        while not self._process:
            self._undo.close()
            self._known = None
            room = self._undo.enter_context(sandbox.room(is_lasting=True))
            process = self._undo.enter_context(started(room, "judge", cancel))
            for part in script.parts:
                key = part.name or part
                if key in self._broken and self._broken[key].error == _STOPPED:
                    continue
                process.send(pickled(part))
                line = _next_line(process)
                verdict = Verdict.decode(line) if line else Verdict(error=_STOPPED)
                if verdict.error:
                    self._broken[key] = verdict
                if not line:
                    break
            else:
                self._process = process
        return self._process


def _next_line(judge: Process) -> bytes:
    """Its time runs only while we wait for it."""
    judge.watchdog.is_resting = False
    line = judge.line()
    judge.watchdog.is_resting = True
    return line
