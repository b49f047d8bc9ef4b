"""What the trials say about a master: what is wrong with it, and where its tests are weak."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from nbgrader.utils import is_solution

from puzzlekit.outcome import Kind, Outcome

from ..assignment import Assignment
from ..code.cell import Code
from ..course import CourseError
from ..execution import findings
from ..execution.execute import Execution
from ..execution.pool import open_pool
from ..execution.process import STEP_SECONDS
from ..files import files_in, is_notebook
from ..masters.cells import grade_id, is_test
from ..masters.check_cells import CHECK_CLASSES, checks_in
from ..submissions.parsing import NotGraded
from ..words import counted, listed
from . import trials

LARGEST_FREE_SHARE = 1 / 5
SMALLEST_TIME_MARGIN = 20
DEFAULT_SECONDS = 3  # of puzzlekit's Test


@dataclass
class Proof:
    assignment: str
    points: float = 0  # the automatic ones
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def prove(assignment: Assignment, look_for_weakness: bool = True) -> Proof:
    try:
        return _prove(assignment, look_for_weakness)
    except CourseError as error:
        return Proof(assignment.name, problems=[str(error)])
    except NotGraded as error:
        return Proof(assignment.name, problems=[f"the master can't be graded: {error}"])


def _prove(assignment: Assignment, look_for_weakness: bool) -> Proof:
    tests = [cell for cell in assignment.master.cells if is_test(cell)]
    proof = Proof(assignment.name, sum(cell.metadata.nbgrader.points for cell in tests))
    model, handout = trials.model_trial(assignment), trials.handout_trial(assignment)
    blank = trials.blank_trial(assignment)
    with open_pool(assignment) as pool:
        list(pool.run([model, handout, blank]))
        proof.problems += _missed(model)
        if not proof.problems:
            proof.problems += _missed(handout, "without the hidden tests, ")
            proof.problems += _free(blank)
        if look_for_weakness and not proof.problems:
            memorisers = {c: trials.memoriser_trial(assignment, c) for c in trials.CONSTANTS}
            list(pool.run(memorisers.values()))
            proof.warnings += _memorisable(assignment, memorisers)
            proof.warnings += _tight_limits(model)
    proof.warnings += _unlocked_set_up(assignment)
    if not any(exercise.points for exercise in assignment.exercises):
        proof.warnings.append("no cell has points; set the cells' types in Create Assignment")
    return proof


def cautions(assignment: Assignment) -> Iterator[str]:
    """What can be seen without running anything, and is said at each release and grading too."""
    for name, path in files_in(assignment.course.source(assignment.name)).items():
        if is_notebook(name) and name != f"{assignment.name}.ipynb":
            yield f"{path} is not handed out or graded: an assignment is one notebook."
    code = {grade_id(c): Code.of(c.source) for c in assignment.model.cells if is_solution(c)}
    tested = [one.name for one in assignment.exercises if one.points and one.name in code]
    for name in [one.name for one in assignment.exercises if not one.points]:
        if users := [other for other in tested if name in code[other].uses]:
            yield (
                f"{name} has no tests, so a mistake in it costs the points of {listed(users)}. "
                "To drop it at nobody's cost, keep its test cells and give them 0 points."
            )


def _missed(execution: Execution, how: str = "") -> list[str]:
    """In the first reading, since that is how the teacher and nbval run the master."""
    outcomes = execution.as_written.outcomes()
    missed = {cell: outcome for cell, outcome in outcomes.items() if not outcome.passed}
    if not missed:
        return []
    problems = []
    for index, (failure, *_) in findings.cell_errors(execution).items():
        cause = " at ".join(filter(None, [failure.result or failure.message, failure.line]))
        problems.append(f"cell {grade_id(execution.notebook.cells[index]) or index + 1}: {cause}")
    # What only waits for another failure has no cause of its own.
    causes = {cell: o for cell, o in missed.items() if set(o.kinds) != {Kind.BLOCKED}} or missed
    for cell, outcome in causes.items():
        is_broken = Kind.GRADER_FAULT in outcome.kinds
        what = "the test breaks" if is_broken else "the model solution fails"
        problems.append(f"cell {cell}: {how}{what}: {findings.cause_of(outcome)}{_advice(outcome)}")
    return problems


def _advice(outcome: Outcome) -> str:
    """For the slips of a first test of output, input or a float."""
    failure = next(group.failure for group in outcome.groups if group.failure)
    if failure.kind == Kind.PRINTED:
        return ". To test what it prints, use .prints(text)"
    if failure.result.startswith("EOFError"):
        return ". Give what the user types with .with_input(...)"
    with suppress(ValueError):
        if math.isclose(float(failure.result), float(failure.expected)):
            return ". For a float, use .returns_about(x)"
    return ""


def _unlocked_set_up(assignment: Assignment) -> Iterator[str]:
    for number, cell in enumerate(assignment.master.cells, start=1):
        is_free = cell.cell_type == "code" and not grade_id(cell)
        if is_free and CHECK_CLASSES & Code.of(cell.source).binds:
            yield f"cell {number}: make it Read-only, or the tests break if a student removes it"


def _free(blank: Execution) -> Iterator[str]:
    for cell, outcome in blank.outcomes.items():
        if outcome.score:
            earned = counted(round(outcome.score, 2), "point")
            advice = "Put the solution between BEGIN and END SOLUTION, and let the test need it"
            yield f"cell {cell}: the blank handout earns {earned}. {advice}"
        elif Kind.GRADER_FAULT in outcome.kinds:
            yield f"cell {cell}: the test breaks on the blank handout: {findings.cause_of(outcome)}"


def _memorisable(assignment: Assignment, memorisers: dict[str, Execution]) -> Iterator[str]:
    owners = {cell: one for one in assignment.exercises for cell in one.points}
    subjects = trials.subjects(assignment)
    worst: dict[str, tuple[float, float, str]] = {}
    for constant, execution in memorisers.items():
        earned: dict[str, float] = defaultdict(float)
        worth: dict[str, float] = defaultdict(float)
        for cell, outcome in execution.outcomes.items():
            subject = outcome.name if outcome.name in subjects else owners[cell].name
            earned[subject] += outcome.score
            worth[subject] += owners[cell].points[cell]
        for subject in subjects:
            if earned[subject] > LARGEST_FREE_SHARE * worth[subject] + 1e-6:
                found = earned[subject], worth[subject], constant
                worst[subject] = max(found, worst.get(subject, found), key=lambda row: row[0])
    for subject, (points, most, constant) in worst.items():
        otherwise = "its first argument" if constant == "args[0]" else constant
        yield (
            f"{subject}: knowing the visible examples, and else returning {otherwise}, earns "
            f"{round(points, 2):g} of {most:g}. Give more of the points to varied hidden cases"
        )


def _tight_limits(model: Execution) -> Iterator[str]:
    for step in model.as_written.steps:
        cell = model.notebook.cells[step.request.cell]
        if not is_test(cell) or not step.reply:
            continue
        limit: float = STEP_SECONDS
        if checks := checks_in(cell.source):
            limit = checks[0].seconds or DEFAULT_SECONDS
        if step.reply.seconds * SMALLEST_TIME_MARGIN > limit:
            yield (
                f"cell {grade_id(cell)}: the model takes {step.reply.seconds:.2f} s of its "
                f"limit of {limit:g} s, under {SMALLEST_TIME_MARGIN}x to spare. Use smaller cases"
            )
