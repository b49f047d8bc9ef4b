"""What the feedback on Inventaris promises, for the bank and the mutants alike."""

import html
import re
from dataclasses import replace
from functools import cache

import tiny
from coursepack.course import Course
from coursepack.feedback.page import render
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.results import outcomes
from support import blank, cell, solved, submit

PREFIX = "Inventaris-test-"
NO_METHOD = {"not_started", "missing", "misspelt"}  # then there is no case to show


def red_in_the_notebook(course, classes):
    """Per student, the titles of the steps whose check fails in the handout. Changes `course`."""
    handout = blank(course, "inventaris")

    def without_hidden_tests(master):
        for check in handout.cells:
            if check.id.startswith(PREFIX):
                cell(master, check.id).source = check.source

    for student, code in classes.items():
        submit(course, student, solved(course, "inventaris", Inventaris=code), "inventaris")
    tiny.edit(course, without_hidden_tests, "inventaris")
    grade(course, "inventaris")
    found = {student: outcomes(course, "inventaris", student).values() for student in classes}
    return {student: {o.title for o in found[student] if not o.passed} for student in classes}


def boxes(course, student):
    """The text of each step's box on the feedback page, by the step's title."""
    page = course.feedback(student, "inventaris").read_text("utf-8")
    return _boxes_on(page)


def _boxes_on(page):
    parts = page.partition("<h3>")[0].split('<div class="puzzlekit')[1:]
    texts = [html.unescape(re.sub("<[^>]*>", "", f"<{part}")) for part in parts]
    return {text[2:].partition(":")[0]: text for text in texts}


@cache
def _assignment(root):
    return Assignment.load(Course.open(root), "inventaris")


def broken_promises(course, result, red, topics):
    """What is wrong with one student's feedback. A step in `topics` has a mistake of its own."""
    steps = outcomes(course, "inventaris", result.student)
    # As it is once the teacher has accepted the grade.
    shown = _boxes_on(render(_assignment(course.root), replace(result, findings=[])))
    charged = {step.title: step for step in steps.values() if step.title in shown and step.kinds}

    for step in steps.values():
        box = shown.get(step.title, "")
        if step.title in red and step.passed and "goede versie" not in box and box:
            yield f"{step.title} fails in the notebook, and passes on the page without a word"

    at_fault = [steps[PREFIX + topic] for topic in topics]
    if charged and not any(_shows_its_mistake(step, shown, red) for step in at_fault):
        yield f"none of {topics} is charged and shows a failing case"
    in_doubt = [steps[cell] for doubt in result.doubts for cell in doubt.cells]
    for title, step in charged.items():
        if step not in at_fault + in_doubt and step.kinds[0] not in NO_METHOD:
            yield f"{title} is charged too, and the grade does not wait"


def _shows_its_mistake(step, shown, red):
    """A hidden case stays hidden, so where the notebook fails too, the page has a call or a tip."""
    if step.passed:
        return False
    if step.kinds[0] in NO_METHOD:
        return True
    failure = next(group.failure for group in step.groups if group.failure)
    return bool(failure.call) and (failure.call in shown[step.title] or failure.hint or not red)
