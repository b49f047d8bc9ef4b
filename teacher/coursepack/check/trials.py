"""A made-up submission that tries the stand-ins."""

import copy
import re

from ..grading.execution import Execution, with_model_answers
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_test
from ..master.kit import method_calls

# What `test.stand_in(` becomes in the trial of the stand-ins.
IN_PLACE_OF_ANSWER = "setattr(__import__('sys').modules['__main__']"
_PUT_IN_PLACE = rf"(lambda correct: {IN_PLACE_OF_ANSWER}, \1.name, correct))("


def stand_in_trial(assignment: Assignment) -> Execution:
    """The model, except that an answer with a stand-in is left blank and the stand-in is tested."""
    master = copy.deepcopy(assignment.master)
    owners = {name: exercise.name for exercise in assignment.exercises for name in exercise.points}
    left_blank = set()
    for cell in filter(is_test, master.cells):
        # A stand-in need not keep the exercise's rules.
        cell.source = re.sub(r"\w+\.forbid_sorting\(", "(lambda *names: None)(", cell.source)
        if method_calls(cell.source, "stand_in"):
            cell.source = re.sub(r"(\w+)\.stand_in\(", _PUT_IN_PLACE, cell.source)
            left_blank.add(owners[grade_id(cell)])
    return with_model_answers(master, assignment.model, but=left_blank)
