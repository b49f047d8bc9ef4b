"""What a `Test` cell can't do, since it is graded outside the student's process."""

import builtins
from collections.abc import Iterator

from nbformat import NotebookNode

from puzzlekit.causes import Cause
from puzzlekit.outcome import Outcome

from ..code import Code
from ..code.dependencies import needed
from ..grading.failures import failures_in
from ..grading.script import Script
from ..master.cells import is_solution


def reaching_checks(script: Script, model: NotebookNode) -> Iterator[str]:
    """A problem for each check that uses a name from an answer cell, also through a helper."""
    answers = [cell for cell in model.cells if is_solution(cell) and cell.cell_type == "code"]
    theirs = {name for cell in answers for name in Code.of(cell.source).binds}
    theirs = theirs.difference(vars(builtins), *(Code.of(one.source).binds for one in script.parts))
    helpers = [part.source for part in script.parts if not part.name]
    for part in script.parts:
        used = Code.of(part.source).uses
        used = used.union(*(statement.uses for statement in needed(used, helpers)))
        if part.name and (name := min(used & theirs, default="")):
            yield (
                f"cell {part.name}: it uses `{name}` from an answer cell, which a `Test` cell "
                f"can't see. Use `test.call(...)`, or name `{name}` in the lines of "
                '`test.run("...")`. Write a stand-in or an import in the test cell itself, and '
                "give a plain `assert` a cell of its own"
            )


def left_behind(outcome: Outcome) -> str:
    """Advice, if a result has the right class and yet fails for its type."""
    for failure in failures_in([outcome]):
        if failure.cause == Cause.WRONG_TYPE and failure.about["found"] == failure.about["wanted"]:
            return (
                f". A {failure.about['found']} can't leave the student's process. "
                "Use `test.run`, and let its last line give numbers, text or lists"
            )
    return ""
