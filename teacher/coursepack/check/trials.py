"""A made-up submission that tries the stand-ins."""

import copy
import re

from ..grading.execution import Execution, with_model_answers
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_test
from ..master.kit import method_calls

# What `test.stand_in(` becomes in the trial of the stand-ins. A class replaces the class.
IN_PLACE_OF_ANSWER = "exec('import __main__; __main__.%s = correct'"
_PLACE = r"(\1.name.split('.')[0] if isinstance(correct, type) else \1.name)"
_PUT_IN_PLACE = f"(lambda correct, fits=None: {IN_PLACE_OF_ANSWER} % {_PLACE}, locals()))("


def stand_in_trial(assignment: Assignment) -> Execution:
    """The model, except that each stand-in is tested. A function that has one is left blank."""
    master = copy.deepcopy(assignment.master)
    owners = {name: exercise.name for exercise in assignment.exercises for name in exercise.points}
    left_blank = set()
    for cell in filter(is_test, master.cells):
        # A stand-in need not keep the exercise's rules.
        cell.source = re.sub(r"\w+\.(forbid|require)_\w+\(", "(lambda *_: None)(", cell.source)
        if method_calls(cell.source, "stand_in"):
            cell.source = re.sub(r"(\w+)\.stand_in\(", _PUT_IN_PLACE, cell.source)
            left_blank.add(owners[grade_id(cell)])
    classes = re.findall(r"^class (\w+)", "\n".join(assignment.skeletons.values()), re.M)
    return with_model_answers(master, assignment.model, but=left_blank.difference(classes))
