"""The process in which one student's code runs. It is copied into the sandbox, so it stands alone.

It reads a plan from standard input, and writes a line of JSON once ready and after each step.
"""

import ast
import builtins
import codeop
import functools
import json
import linecache
import os
import random
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any

from puzzlekit import session
from puzzlekit.diagnosis import from_error
from puzzlekit.limits import Capture, TimeLimit
from puzzlekit.outcome import Kind, Outcome

HERE = Path(__file__).resolve().parent


class Runner:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.sources: list[str] = plan["sources"]
        self.answers: list[str] = plan["answers"]
        self.folder = Path.cwd()
        self.compile = codeop.Compile()  # remembers `from __future__` imports
        self.student = ModuleType("__main__")
        # What Jupyter adds. IPython itself starts only for code that asks for it.
        vars(builtins).update(get_ipython=self.ipython, display=print)
        self.builtins = dict(vars(builtins))
        # Tests have their own globals. They see the student's names, but built-ins win.
        self.fallback = dict(self.builtins)
        self.tests: dict[str, Any] = {"__builtins__": self.fallback, "__name__": "tests"}
        sys.modules["__main__"] = self.student
        sys.path.append(str(self.folder))  # for a module that the notebook itself writes

    @functools.cache  # noqa: B019 (there is one runner, and it lives as long as the process)
    def ipython(self) -> object:
        from IPython.core.interactiveshell import InteractiveShell

        return InteractiveShell.instance(user_module=self.student)

    def run(self, step: dict[str, Any]) -> dict[str, Any]:
        output, reply = Capture(), {}
        try:
            with redirect_stdout(output), redirect_stderr(output):
                if step["role"] == "test":
                    reply = self.run_test(step)
                else:
                    self.run_code(step)
        except BaseException as error:
            reply["failure"] = asdict(from_error(error))
        return {**reply, "output": output.getvalue()}

    def run_code(self, step: dict[str, Any]) -> None:
        source, file = self.sources[step["cell"]], f"<cel {step['cell']}>"
        linecache.cache[file] = (len(source), None, [f"{x}\n" for x in source.split("\n")], file)
        body = (
            _parse(source)[step["statement"] :][:1] if step["role"] == "student" else _parse(source)
        )
        code = self.compile(ast.Module(body, []), file, "exec")  # type: ignore[arg-type]
        names = vars(self.student)
        answers = {name: names[name] for name in self.answers if callable(names.get(name))}
        depth = sys.getrecursionlimit()
        # A pasted check runs as the student's code, and must not change what the real ones found.
        shared: list[dict[str, Any]] = [session.outcomes, session.tested, session.stand_ins]
        records = [(record, dict(record)) for record in shared]
        try:
            with TimeLimit(step["seconds"]):
                exec(code, names)
        finally:
            sys.setrecursionlimit(depth)
            vars(builtins).update(self.builtins)
            for record, before in records:
                record.clear()
                record.update(before)
            # `symbolen = symbolen(...)` in a try-out does not undo the answer.
            names.update({k: v for k, v in answers.items() if not callable(names.get(k))})
        if step["role"] == "supplied":
            exec(code, self.tests)

    def run_test(self, step: dict[str, Any]) -> dict[str, Any]:
        self.restore_files()
        random.seed(0)
        self.fallback.update(vars(self.student) | self.builtins)
        verdict = step["verdict"]
        session.verdict = Outcome.from_data(verdict) if isinstance(verdict, dict) else None
        if isinstance(verdict, str):
            session.verdict = Kind(verdict)
        body = ast.parse(self.sources[step["cell"]]).body
        last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
        exec(compile(ast.Module(body, []), "<test>", "exec"), self.tests)
        result = eval(ast.unparse(last), self.tests) if last else None
        if isinstance(result, Outcome):
            return {"outcome": asdict(result)}
        return {"points": result if type(result) in (int, float) else None}

    def restore_files(self) -> None:
        """One exercise's `open(name, "w")` must not cost the next."""
        with suppress(OSError):
            shutil.copytree(HERE / "data", self.folder, dirs_exist_ok=True)
            os.chdir(self.folder)


@functools.lru_cache(maxsize=1)
def _parse(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _limit_resources(limits: dict[str, int]) -> None:
    if sys.platform != "win32":
        import resource

        for name, value in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses some
                resource.setrlimit(getattr(resource, name), (value, value))


def main() -> None:
    plan = json.load(sys.stdin)
    _limit_resources(plan["rlimits"])
    replies = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    runner, dumps, pid = Runner(plan), json.JSONEncoder().encode, os.getpid()
    runner.restore_files()
    print("{}", file=replies, flush=True)
    for step in plan["steps"]:
        reply = runner.run(step)
        if os.getpid() != pid:  # the student's code forked
            break
        print(dumps(reply), file=replies, flush=True)
    os._exit(0)  # without waiting for the student's threads


if __name__ == "__main__":
    main()
