"""Correct versions of other exercises' functions and methods, so that one mistake costs once."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from . import session
from .capture import Capture
from .causes import RUNAWAY
from .outcome import Outcome
from .syntax import reachable, used_names


class Choices(NamedTuple):
    options: list[list[str]]  # the sets of stand-ins to try, in this order
    telling: list[str]  # the set whose failure shows the tested code's own mistake


def choices(name: str) -> Choices:
    """The stand-ins to test `name` with. It never gets one for itself."""
    if "." in name:
        return _for_method(name)
    known = [helper for helper in used_names(name) if helper in session.stand_ins]
    failed = [helper for helper in known if _failures(helper)]
    # The student's code may work round its own helper's mistake, and then needs that helper.
    options = [failed, known, *_subsets(failed)] if failed else [[]]
    return Choices(_without_runaways(options, failed), telling=failed)


def _for_method(name: str) -> Choices:
    """The class as written comes first, and the teacher's version of all other methods last."""
    others = _other_methods(name)
    failed = [other for other in others if _failures(other)]
    if not failed:
        untested = [other for other in others if other not in session.tests()]  # it may call one
        return Choices(_without_runaways([[], untested], failed), telling=[])
    if _fits(name) is False:
        return Choices([[]], telling=[])
    # A mistake in the constructor shows only in the step of another method.
    suspects = [other for other in others if other in failed or other.endswith(".__init__")]
    options = _without_runaways([*_subsets(suspects), others], failed)
    return Choices(options, telling=options[0] if may_pay_for(name) else others)


def may_pay_for(name: str) -> list[str]:
    """The titles of the earlier steps, if a failed method may read storage that no stand-in keeps.

    Those steps need not have failed, since they can't see all that a class stores.
    """
    earlier = [title for other, title in session.checks if other in _other_methods(name)]
    if not earlier or _fits(name):
        return []
    owner, _, method = name.partition(".")
    functions = reachable(getattr(session.namespace()[owner], method))
    used = {f"{owner}.{word}" for function in functions for word in function.code.co_names}
    return [] if used <= session.stand_ins.keys() else earlier


def _other_methods(name: str) -> list[str]:
    """Those of its class that have a stand-in. A function or a whole class has none."""
    owner, dot, _ = name.partition(".")
    methods = [other for other in session.stand_ins if dot and other.startswith(f"{owner}.")]
    return [other for other in methods if other != name]


def _fits(name: str) -> bool | None:
    if any(map(_ran_away, _other_methods(name))):
        return None  # the teacher's check would run that code again
    owner, _, method = name.partition(".")
    with redirect_stdout(Capture()):
        return session.fits[owner](method)


def _subsets(names: list[str]) -> list[list[str]]:
    return [list(some) for size in range(len(names) + 1) for some in combinations(names, size)]


def _without_runaways(options: list[list[str]], failed: list[str]) -> list[list[str]]:
    """Each option once, and none that would run code again that ran away."""
    runaways = set(filter(_ran_away, failed))
    return [list(names) for names in dict.fromkeys(map(tuple, options)) if runaways <= set(names)]


def _failures(name: str) -> list[Outcome]:
    outcomes = [check.outcome for check in session.checks.values() if not check.is_rules]
    return [outcome for outcome in outcomes if outcome.name == name and not outcome.passed]


def _ran_away(name: str) -> bool:
    return any(RUNAWAY.intersection(outcome.kinds) for outcome in _failures(name))


def replace_answer(name: str, correct: object) -> None:
    """Put a stand-in where the function, class or `Class.method` of this name is, for good."""
    owner, _, method = name.partition(".")
    if method:
        setattr(session.namespace()[owner], method, correct)
    else:
        session.namespace()[owner] = correct


@contextmanager
def in_place(names: list[str]) -> Iterator[None]:
    """Use these stand-ins for a while. A method goes in the student's own class."""
    with ExitStack() as undo:
        for name in names:
            owner, _, method = name.partition(".")
            subject: Any = session.namespace().get(owner)
            if not method:
                undo.enter_context(session.replaced({name: _adapted(name, subject)}))
                continue
            own = getattr(subject, method, None)
            new = _constructor(name, own, names) if method == "__init__" else _adapted(name, own)
            if method in vars(subject):
                undo.callback(setattr, subject, method, vars(subject)[method])
            undo.callback(delattr, subject, method)  # which happens first
            setattr(subject, method, new)
        yield


def _constructor(name: str, own: Any, names: list[str]) -> Callable[..., None]:
    """The stand-in for `__init__` runs after the student's, whose other attributes so remain."""
    correct = _adapted(name, own)

    def stand_in(self: object, *args: object, **keywords: object) -> None:
        if not _ran_away(name):
            with suppress(Exception):
                own(self, *args, **keywords)
        for other in names:  # an attribute with a method's name would hide its stand-in
            getattr(self, "__dict__", {}).pop(other.partition(".")[2], None)
        correct(self, *args, **keywords)

    return stand_in


def _adapted(name: str, students_version: object) -> Callable[..., object]:
    """The stand-in, taking the parameter names and extra parameters that the student gave it."""
    correct = session.stand_ins[name]
    signature = cache(inspect.signature)  # reading it at every call would use up the time limit
    kinds = [parameter.kind for parameter in signature(correct).parameters.values()]
    count = None if inspect.Parameter.VAR_POSITIONAL in kinds else len(kinds)

    def stand_in(*args: object, **keywords: object) -> object:
        if keywords and callable(students_version):
            args = signature(students_version).bind(*args, **keywords).args
        return correct(*args[:count])

    return stand_in
