"""A type hint is not evaluated, so one that only a newer Python accepts costs nothing."""

import tiny
from coursepack.grading import grade

ANSWERS = [
    "def dubbel(x: List[int]) -> Getal:\n    return 2 * x",
    "class Som:\n    def plus(self, x) -> Som:\n"
    "        self.x: Getal = x + x\n        return self\n"
    "def dubbel(x):\n    return Som().plus(x).x",
    "from dataclasses import dataclass, field\nfrom typing import ClassVar\n"
    "@dataclass\nclass Paar:\n    factor: ClassVar[int] = 2\n    x: int\n"
    "    rest: list[Paar] = field(default_factory=list)\n"
    "def dubbel(x):\n    return Paar(x).x * Paar.factor",
]


def test_hints_cost_nothing_and_dataclasses_work(small):
    for number, answer in enumerate(ANSWERS):
        tiny.hand_in(small, f"student-{number:02}", dubbel=answer)
    assert [(one.points, one.findings) for one in grade(small, "som")] == [(20, [])] * 3
