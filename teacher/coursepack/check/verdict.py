"""Whether a master may be released: it leaks nothing, and its tests give the right grades."""

from dataclasses import dataclass, field

from ..course.errors import CourseError, NotGraded
from ..master.assignment import Assignment
from ..master.cells import is_test
from ..master.leaks import leaks
from .panel import panel_slips
from .trials import failed_trials


@dataclass
class Verdict:
    """What checking a master found. A problem stops its release, and a warning does not."""

    points: float = 0  # the automatic ones
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def check_master(assignment: Assignment) -> Verdict:
    """Grades the trials: the model must earn every point, and the blank handout none."""
    verdict = Verdict()
    try:
        assignment.refuse_removed_helpers()
        tests = filter(is_test, assignment.master.cells)
        verdict.points = sum(cell.metadata.nbgrader.points for cell in tests)
        verdict.problems += leaks(assignment.model, assignment.handout)
        verdict.problems += failed_trials(assignment)
        verdict.warnings += panel_slips(assignment)
    except CourseError as error:
        verdict.problems.append(str(error))
    except NotGraded as error:
        verdict.problems.append(f"the master can't be graded: {error}")
    return verdict
