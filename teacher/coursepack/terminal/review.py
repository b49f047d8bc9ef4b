"""What `coursepack review` shows."""

from ..review import Review
from ..review.choice import QUESTIONS
from ..words import counted
from . import say, show


def print_review(review: Review) -> None:
    say(f"Review sheets for {counted(len(review.questions), 'student')}: {review.page}")
    say(f"Their code, one file per student: {review.code}")
    unread = (f"{student}: {why}" for student, why in review.unread.items())
    show("Submissions that can't be read", unread)
    counts = [count for student, count in review.questions.items() if student not in review.unread]
    with_fewer = sum(count < QUESTIONS for count in counts)
    if with_fewer:
        students = counted(with_fewer, "student")
        say(f"Fewer than {QUESTIONS} questions for {students}; their sheets say why.")
    copies = (f"{', '.join(copy.students)}: {copy.reason}" for copy in review.copies)
    show("Possible copies, which are a reason to talk but no proof", copies)
