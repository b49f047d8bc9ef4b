"""Grades made-up submissions: the model solution, the blank handout and the stand-ins."""

import ast
from collections.abc import Iterator

from nbformat import NotebookNode

from puzzlekit.causes import Kind

from ..code import Code
from ..code.kit_use import kit_calls, method_calls
from ..course.messages import counted
from ..grading.execution import Execution, with_model_answers
from ..grading.failures import cause_of, cell_errors
from ..grading.sandbox import open_sandbox
from ..grading.sandbox.pool import run_all
from ..grading.script import Script
from ..master.assignment import Assignment
from ..master.cells import cell_name, grade_id, is_test
from .reach import left_behind, reaching_checks


def failed_trials(assignment: Assignment) -> list[str]:
    """A line for each way in which the tests give a wrong grade."""
    script = Script.of(assignment.master)
    # Under the visible checks alone, as a student has them. `## Verder` runs too.
    visible = Script.of(assignment.handout)
    problems = [*reaching_checks(script, assignment.model)]
    if problems := problems or [*reaching_checks(visible, assignment.model)]:
        return problems
    model = with_model_answers(script, assignment.model)
    handout = with_model_answers(visible, assignment.model)
    blank = with_model_answers(script, assignment.master)
    stand_ins = _stand_in_trial(assignment)
    with open_sandbox(assignment.course, assignment.data) as sandbox:
        list(run_all(sandbox, [model, handout, blank, stand_ins]))  # each keeps its own outcomes
    if problems := _not_installed(model) or _missed(assignment, model):
        return problems
    problems = _missed(assignment, handout, "without the hidden tests, ")
    return [*problems, *_blank_problems(blank), *_wrong_stand_ins(stand_ins)]


def _not_installed(model: Execution) -> list[str]:
    failures = [failure for found in cell_errors(model).values() for failure in found]
    for outcome in model.outcomes.values():
        failures += [group.failure for group in outcome.groups if group.failure]
    names = {failure.lacks_name for failure in failures if failure.lacks == "module"}
    advice = "Install it where coursepack is installed"
    return [f"it imports {name}, which is not installed. {advice}" for name in sorted(names)]


def _missed(assignment: Assignment, execution: Execution, how: str = "") -> list[str]:
    """Why the model solution misses points, if it does. `how` opens the cause of a failed test.

    Only the first run counts, since that is how the teacher and nbval run the master.
    """
    outcomes = execution.as_written.outcomes()
    missed = {cell: outcome for cell, outcome in outcomes.items() if not outcome.passed}
    if not missed:
        return []
    problems = []
    names = {cell.source: cell_name(cell) for cell in assignment.model.cells}
    for index, (failure, *_) in cell_errors(execution).items():
        source = execution.notebook.cells[index].source
        name = grade_id(execution.notebook.cells[index]) or names.get(source)
        line = f"at line {failure.line.number}:  {failure.line.code}" if failure.line else ""
        problems.append(f"cell {name}: {failure.result or failure.message} {line}".strip())
    for cell, outcome in missed.items():
        is_broken = Kind.GRADER_FAULT in outcome.kinds
        what = "the test breaks" if is_broken else "the model solution fails"
        problems.append(f"cell {cell}: {how}{what}: {cause_of(outcome)}{left_behind(outcome)}")
    return problems


def _wrong_stand_ins(trial: Execution) -> Iterator[str]:
    """A problem for each exercise whose stand-in fails its tests."""
    outcomes = trial.as_written.outcomes()
    stood_in = set()
    for cell in filter(is_test, trial.notebook.cells):
        outcome = outcomes[grade_id(cell)]
        subject, _, _ = outcome.name.partition(".")
        if _gives_stand_in(cell):
            stood_in.add(subject)
        is_rules = any(check.is_rules for check in kit_calls(cell.source))
        if subject in stood_in and not is_rules and not outcome.passed:
            yield (
                f"cell {grade_id(cell)}: the stand-in fails: {cause_of(outcome)}. "
                "It must be a correct solution that uses nothing from the answer cell"
            )


def _blank_problems(blank: Execution) -> Iterator[str]:
    """A problem for each test that gives the blank handout points, or that breaks on it."""
    for cell, outcome in blank.outcomes.items():
        if outcome.score:
            earned = counted(round(outcome.score, 2), "point")
            advice = (
                "Put the solution between BEGIN and END SOLUTION, and make the test depend on it"
            )
            yield f"cell {cell}: the blank handout earns {earned}. {advice}"
        elif Kind.GRADER_FAULT in outcome.kinds:
            yield f"cell {cell}: the test breaks on the blank handout: {cause_of(outcome)}"


def _stand_in_trial(assignment: Assignment) -> Execution:
    """The model, except that each stand-in is tested. A function that has one is left blank."""
    with_stand_in = {grade_id(cell) for cell in assignment.master.cells if _gives_stand_in(cell)}
    left_blank = [
        exercise.name
        for exercise in assignment.exercises
        if with_stand_in & exercise.points.keys()
        and not _has_class(assignment.skeletons.get(exercise.name, ""))
    ]
    script = Script.of(assignment.master, tries_stand_ins=True)
    return with_model_answers(script, assignment.model, but=left_blank)


def _gives_stand_in(cell: NotebookNode) -> bool:
    return is_test(cell) and bool(method_calls(cell.source, "stand_in"))


def _has_class(source: str) -> bool:
    return any(isinstance(node, ast.ClassDef) for node in Code.of(source).statements)
