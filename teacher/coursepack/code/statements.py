"""Which of a notebook's top-level statements an answer is made of."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

ANYTHING = "*"  # what `import *` sets, or a cell that writes a module


@dataclass(frozen=True)
class Statement:
    text: str  # with its comments
    sets: frozenset[str] = field(compare=False)  # the global names that it makes or changes
    uses: frozenset[str] = field(compare=False)


SomeStatement = TypeVar("SomeStatement", bound=Statement)


def needed(
    names: Iterable[str], statements: Sequence[SomeStatement], not_into: Collection[str] = ()
) -> list[SomeStatement]:
    """The statements that set these names, and those that they use in turn, in their order.

    A use of a name in `not_into` is not followed.
    """
    reached = {ANYTHING, *names}
    while True:
        setters = [statement for statement in statements if statement.sets & reached]
        used = {name for statement in setters for name in statement.uses}
        used = used.difference(not_into)
        if used <= reached:
            return setters
        reached |= used
