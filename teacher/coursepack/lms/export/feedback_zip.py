"""The feedback pages, under the names by which a platform takes them back."""

from ...course.errors import StudentErrors
from ...course.files import Files
from ...course.messages import Summary
from ...feedback import has_page
from ...master.assignment import Assignment
from ...results import Result
from ...students.collected import Record
from ..platforms import CANVAS

WITHOUT_PAGE = "Not in the feedback zip"


def pages_to_return(
    assignment: Assignment, results: list[Result], records: dict[str, Record], summary: Summary
) -> Files:
    """The feedback pages by their path in the zip, except those with a withheld grade."""
    pages = {}
    errors = StudentErrors()
    for result in results:
        if has_page(result):
            with errors.catch(result.title):
                page = assignment.course.feedback(result.student, assignment.name)
                label = records[result.student].label or f"{result.student}/"
                pages[label + page.name] = page.read_bytes()
    summary.fail(WITHOUT_PAGE, *errors.lines())
    if pages and any(record.platform == CANVAS.name for record in records.values()):
        summary.say(
            "Canvas may give a feedback page the name of the submitted file. "
            "Tell students to save it as .html."
        )
    return pages
