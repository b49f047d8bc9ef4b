"""Chooses a student's questions from all that can be asked: by chance, and as varied as can be."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from .inside.questions import Ask, Question
from .own_code import Printed

QUESTIONS = 3
BEST_STEPS = 8  # a question that takes fewer is chosen less often
# Following the code says more than working out a piece of one line.
_WEIGHTS = {Ask.VARIABLE: 4, Ask.ARGUMENTS: 3, Ask.EXIT: 3, Ask.COUNT: 2, Ask.EXPRESSION: 1}

Listing = tuple[Printed, ...]


@dataclass
class Candidate:
    question: Question
    listing: Listing  # the code that the sheet must show for it


class _Topic(NamedTuple):
    function: str
    kind: Ask


class _Drawbacks(NamedTuple):
    """What speaks against a question, given those already chosen. The gravest comes first."""

    same_line_or_subject: int
    same_kind_or_easy: int
    is_easy: bool
    same_case: int
    same_function: int


def choose(candidates: list[Candidate], seed: str) -> list[Candidate]:
    """Up to QUESTIONS candidates. Each differs from the earlier ones in as many ways as it can."""
    rng = random.Random(seed)
    chosen: list[Candidate] = []
    while candidates and len(chosen) < QUESTIONS:
        asked = [candidate.question for candidate in chosen]
        drawn = _draw(_with_least_drawbacks(candidates, asked), rng)
        chosen.append(drawn)
        candidates = _still_possible(candidates, drawn)
    return chosen


def _with_least_drawbacks(candidates: list[Candidate], asked: list[Question]) -> list[Candidate]:
    least = min(_drawbacks(candidate.question, asked) for candidate in candidates)
    return [candidate for candidate in candidates if _drawbacks(candidate.question, asked) == least]


def _drawbacks(question: Question, asked: list[Question]) -> _Drawbacks:
    on_same_topic = [earlier for earlier in asked if _topic(earlier) == _topic(question)]
    same_line = sum(earlier.line == question.line for earlier in on_same_topic)
    same_subject = sum(earlier.about == question.about for earlier in on_same_topic)
    same_kind = sum(earlier.kind == question.kind for earlier in asked)
    return _Drawbacks(
        same_line_or_subject=same_line + same_subject,
        same_kind_or_easy=same_kind + 1 if question.is_easy else same_kind,
        is_easy=question.is_easy,
        same_case=sum(earlier.case == question.case for earlier in asked),
        same_function=sum(earlier.function == question.function for earlier in asked),
    )


def _topic(question: Question) -> _Topic:
    return _Topic(question.function, question.kind)


def _draw(candidates: list[Candidate], rng: random.Random) -> Candidate:
    """Draws a topic first, so that a function with many lines does not crowd out the rest."""
    topics = sorted({_topic(candidate.question) for candidate in candidates})
    topic_weights = [_WEIGHTS[topic.kind] for topic in topics]
    (topic,) = rng.choices(topics, topic_weights)

    on_topic = [candidate for candidate in candidates if _topic(candidate.question) == topic]
    weights = [min(candidate.question.steps + 1, BEST_STEPS) ** 2 for candidate in on_topic]
    (drawn,) = rng.choices(on_topic, weights)
    return drawn


def _still_possible(candidates: list[Candidate], drawn: Candidate) -> list[Candidate]:
    """The candidates that can be on one sheet with the one that was drawn."""
    listings = {candidate.listing for candidate in candidates}
    fitting = {listing for listing in listings if _can_share_a_sheet(listing, drawn.listing)}
    return [
        candidate
        for candidate in candidates
        if candidate.listing in fitting and not _gives_away(drawn.question, candidate.question)
    ]


def _gives_away(first: Question, second: Question) -> bool:
    """Whether the answer to the first question is that to the second too."""
    is_same_run = first.case == second.case and first.function == second.function
    return is_same_run and first.answer == second.answer


def _can_share_a_sheet(first: Listing, second: Listing) -> bool:
    """Whether each name means the same in both listings."""
    return not _redefines(first, second) and not _redefines(second, first)


def _redefines(other: Listing, listing: Listing) -> bool:
    """Whether `other` adds a statement that sets a name which `listing` sets or uses."""
    names: set[str] = set()
    for statement in listing:
        names |= statement.code.binds | statement.code.uses
    added = [statement for statement in other if statement not in listing]
    return any(statement.code.binds & names for statement in added)
