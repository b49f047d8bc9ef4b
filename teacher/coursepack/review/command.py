"""`coursepack review`: a short talk with each student about their own code. It changes no grade."""

import textwrap
from dataclasses import dataclass

import jinja2

from puzzlekit.language import speaking

from ..course import Course
from ..course.dutch import tr
from ..course.errors import StudentErrors
from ..course.files import Files, write_together, zipped
from ..course.messages import Summary, counted, log
from ..master.assignment import Assignment
from ..results.class_results import people_of
from ..students.arrangements import Arrangements
from ..submission.work import read_submission
from . import texts
from .copies import Copies
from .listing import Block, Listing
from .questions import Question, questions_about
from .untaught import Taught

COPIES = "Possible copies, which are a reason to talk but no proof"
UNREAD = "Submissions that can't be read"


@dataclass
class Sheet:
    """What the page shows for one student."""

    title: str
    submitter: str  # for a partner: the title of the one whose code it is
    lines: list[str] | None  # None if the submission can't be read
    questions: list[Question]
    language: str

    def say(self, text: str, **fields: object) -> str:
        """The student reads this. What is for the teacher is in the master's language."""
        with speaking(self.language):
            return tr(text, **fields)

    @property
    def marked(self) -> set[int]:
        return {line for one in self.questions for line in range(one.line, one.last_line + 1)}

    def quoted(self, question: Question) -> str:
        return textwrap.dedent(
            "\n".join((self.lines or [])[question.line - 1 : question.last_line])
        )

    @property
    def blocks(self) -> list[Block]:
        return sorted({question.block for question in self.questions})


def review(course: Course, name: str) -> Summary:
    """Writes a page with a sheet for each student, and a zip of their code, in export/."""
    assignment = Assignment.load(course, name)
    submitters = course.submitters(name)
    page_path = course.root / "export" / f"{name}-review.html"
    code_path = course.root / "export" / f"{name}-code.zip"
    given_lines = {line.strip() for line in "\n".join(assignment.skeletons.values()).split("\n")}
    taught = Taught(assignment)
    copies = Copies(assignment)
    scripts = Files()
    sheets = []
    unread = StudentErrors()
    with course.lock():
        people = people_of(assignment)
        arranged = Arrangements(people)
        for warning in arranged.unused:
            log.warning(warning)
        for student in sorted({*submitters, *arranged.shares}):
            # As in grading, a partner's own submission does not count.
            submitter = arranged.shares.get(student, student)
            partner = people.title(submitter) if submitter != student else ""
            title = people.title(student)
            sheet = Sheet(title, partner, lines=None, questions=[], language=assignment.language)
            sheets.append(sheet)
            with unread.catch(partner or title):
                submission = read_submission(assignment, assignment.submitted(submitter))
                listing = Listing(assignment, submission)
                sheet.lines, sheet.language = listing.lines, submission.language
                sheet.questions = questions_about(
                    listing, given_lines, taught, seed=f"{name}/{student}"
                )
                if listing.lines and not partner:
                    file_name = f"{student}.py".encode(errors="replace").decode()
                    scripts[file_name] = listing.as_script().encode()
                    copies.add(title, submission, listing)
        write_together({page_path: _render(assignment, sheets), code_path: zipped(scripts)})

    summary = Summary()
    summary.say(f"Review sheets for {counted(len(sheets), 'student')}: {page_path}")
    summary.say(f"Their code, one file per student: {code_path}")
    summary.note(UNREAD, *unread.lines())
    summary.note(COPIES, *copies.found())
    return summary


def _render(assignment: Assignment, sheets: list[Sheet]) -> bytes:
    loader = jinja2.PackageLoader("coursepack", "review")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    template = environment.get_template("sheets.html")
    with speaking(language := assignment.language):
        page = template.render(
            assignment=assignment.name, sheets=sheets, texts=texts, language=language, tr=tr
        )
    return page.encode(errors="replace")
