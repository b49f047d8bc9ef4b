"""What the trials say about a master: what is wrong with it, and where its tests are weak."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from puzzlekit.outcome import Kind, Outcome

from ..course import Course
from ..course.errors import CourseError, NotGraded
from ..course.ignored import warn_of_ignored_settings
from ..course.messages import Summary, counted
from ..grading import findings
from ..grading.execution import Execution, with_model_answers
from ..grading.limits import STEP_SECONDS
from ..grading.sandbox.pool import open_pool
from ..master.assignment import Assignment
from ..master.cautions import cautions
from ..master.cells import grade_id, is_test
from ..master.kit import kit_calls
from ..master.leaks import leaks
from . import trials
from .panel import panel_slips

LARGEST_FREE_SHARE = 1 / 5  # of a function's points, for a memoriser
SMALLEST_TIME_MARGIN = 20  # a test's time limit, divided by the time that the model takes
DEFAULT_SECONDS = 3  # of puzzlekit's Test


@dataclass
class Verdict:
    """What checking a master found. A problem stops its release, and a warning does not."""

    assignment: str
    points: float = 0  # the automatic ones
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Gain:
    """What one memoriser earns on the tests of one function or method."""

    constant: str
    earned: float = 0
    worth: float = 0


def check_all(course: Course, assignments: list[str]) -> Summary:
    summary = Summary()
    warn_of_ignored_settings(course)
    for name in course.chosen(assignments):
        assignment = Assignment.load(course, name)
        verdict = check_master(assignment)
        if not verdict.problems:
            earned = f"the model solution earns all {verdict.points:g} automatic points"
            summary.say(f"{name}: {earned}, and the blank handout none.")
        summary.fail(f"{name}: FAILS", *verdict.problems)
        summary.note(f"{name}: warnings", *verdict.warnings, *cautions(assignment))
    return summary


def check_master(assignment: Assignment, look_for_weakness: bool = True) -> Verdict:
    """Grades the trials: the model must earn every point, and the blank handout none."""
    try:
        return _check(assignment, look_for_weakness)
    except CourseError as error:
        return Verdict(assignment.name, problems=[str(error)])
    except NotGraded as error:
        return Verdict(assignment.name, problems=[f"the master can't be graded: {error}"])


def _check(assignment: Assignment, look_for_weakness: bool) -> Verdict:
    tests = [cell for cell in assignment.master.cells if is_test(cell)]
    points = sum(cell.metadata.nbgrader.points for cell in tests)
    verdict = Verdict(assignment.name, points)
    verdict.problems += leaks(assignment.unsolved, assignment.handout)
    model = with_model_answers(assignment.master, assignment.model)
    # Under the visible checks alone, as a student has them. `## Verder` runs too.
    handout = with_model_answers(assignment.handout, assignment.model)
    blank = with_model_answers(assignment.master, assignment.master)
    stand_ins = trials.stand_in_trial(assignment)
    with open_pool(assignment) as pool:
        list(pool.run([model, handout, blank, stand_ins]))  # each trial keeps its own outcomes
        verdict.problems += _missed(model)
        if not verdict.problems:
            verdict.problems += _missed(handout, "without the hidden tests, ")
            verdict.problems += _blank_problems(blank)
            verdict.problems += _wrong_stand_ins(stand_ins)
        if look_for_weakness and not verdict.problems:
            memorisers = {
                constant: trials.memoriser_trial(assignment, constant)
                for constant in trials.CONSTANTS
            }
            list(pool.run(memorisers.values()))
            verdict.warnings += _memorisable(assignment, memorisers)
            verdict.warnings += _tight_limits(model)
    verdict.warnings += panel_slips(assignment)
    return verdict


def _missed(execution: Execution, how: str = "") -> list[str]:
    """Why the model solution misses points, if it does. `how` opens the cause of a failed test.

    Only the first run counts, since that is how the teacher and nbval run the master.
    """
    outcomes = execution.as_written.outcomes()
    missed = {cell: outcome for cell, outcome in outcomes.items() if not outcome.passed}
    if not missed:
        return []
    problems = []
    for index, (failure, *_) in findings.cell_errors(execution).items():
        cause = " at ".join(filter(None, [failure.result or failure.message, failure.line]))
        problems.append(f"cell {grade_id(execution.notebook.cells[index]) or index + 1}: {cause}")
    for cell, outcome in _causes(missed).items():
        is_broken = Kind.GRADER_FAULT in outcome.kinds
        what = "the test breaks" if is_broken else "the model solution fails"
        problems.append(f"cell {cell}: {how}{what}: {findings.cause_of(outcome)}{_advice(outcome)}")
    return problems


def _causes(missed: dict[str, Outcome]) -> dict[str, Outcome]:
    """The failed tests without those that only wait for another failure, unless all of them do."""
    causes = {
        cell: outcome for cell, outcome in missed.items() if set(outcome.kinds) != {Kind.BLOCKED}
    }
    return causes if causes else missed


def _advice(outcome: Outcome) -> str:
    """A sentence to add if the failure is a usual slip in a test of output, input or a float."""
    failure = next(group.failure for group in outcome.groups if group.failure)
    if failure.kind == Kind.PRINTED:
        return ". To test what it prints, use .prints(text)"
    if failure.result.startswith("EOFError"):
        return ". Give what the user types with .with_input(...)"
    with suppress(ValueError):
        if math.isclose(float(failure.result), float(failure.expected)):
            return ". For a float, use .returns_about(x)"
    return ""


def _wrong_stand_ins(trial: Execution) -> Iterator[str]:
    """A problem for each exercise whose stand-in fails its tests."""
    outcomes = trial.as_written.outcomes()
    stood_in = set()
    for cell in filter(is_test, trial.notebook.cells):
        outcome = outcomes[grade_id(cell)]
        subject, _, _ = outcome.name.partition(".")
        if trials.IN_PLACE_OF_ANSWER in cell.source:
            stood_in.add(subject)
        is_rules = any(check.is_rules for check in kit_calls(cell.source))
        if subject in stood_in and not is_rules and not outcome.passed:
            yield (
                f"cell {grade_id(cell)}: the stand-in fails: {findings.cause_of(outcome)}. "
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
            yield f"cell {cell}: the test breaks on the blank handout: {findings.cause_of(outcome)}"


def _memorisable(assignment: Assignment, memorisers: dict[str, Execution]) -> Iterator[str]:
    """A warning for each function or method on which a memoriser earns too much."""
    subjects = trials.subjects(assignment)
    largest: dict[str, _Gain] = {}
    for constant, memoriser in memorisers.items():
        for subject, gain in _gains(assignment, subjects, memoriser, constant).items():
            if gain.earned <= LARGEST_FREE_SHARE * gain.worth + 1e-6:  # floats may be a hair off
                continue
            if subject not in largest or gain.earned >= largest[subject].earned:
                largest[subject] = gain
    for subject, gain in largest.items():
        otherwise = "its first argument" if gain.constant == "args[0]" else gain.constant
        yield (
            f"{subject}: an answer that only memorises the visible examples, and otherwise "
            f"returns {otherwise}, earns {round(gain.earned, 2):g} of {gain.worth:g} points. "
            "Give more of the points to varied hidden cases"
        )


def _gains(
    assignment: Assignment, subjects: list[str], memoriser: Execution, constant: str
) -> dict[str, _Gain]:
    """What a memoriser earns per subject: in the tests that name it, or else its exercise's."""
    exercise_of = {cell: exercise for exercise in assignment.exercises for cell in exercise.points}
    gains = {subject: _Gain(constant) for subject in subjects}
    for cell, outcome in memoriser.outcomes.items():
        exercise = exercise_of[cell]
        subject = outcome.name if outcome.name in subjects else exercise.name
        if subject in gains:
            gains[subject].earned += outcome.score
            gains[subject].worth += exercise.points[cell]
    return gains


def _tight_limits(model: Execution) -> Iterator[str]:
    """A warning for each test whose time limit leaves too little room for a slower solution."""
    for step in model.as_written.steps:
        cell = model.notebook.cells[step.request.cell]
        if not is_test(cell) or not step.reply:
            continue
        limit = _time_limit(cell.source)
        if step.reply.seconds * SMALLEST_TIME_MARGIN > limit:
            yield (
                f"cell {grade_id(cell)}: the model solution takes {step.reply.seconds:.2f} s, so "
                f"an answer that is {SMALLEST_TIME_MARGIN} times slower would exceed the limit of "
                f"{limit:g} s. Use smaller cases"
            )


def _time_limit(test_source: str) -> float:
    checks = kit_calls(test_source)
    if not checks:
        return STEP_SECONDS
    return checks[0].seconds or DEFAULT_SECONDS
