"""Which correct versions of other functions and methods to try, so that one mistake costs once."""

import dis
import re
from collections.abc import Callable, Collection
from itertools import combinations
from types import CodeType

from . import session, student
from .causes import RUNAWAY
from .outcome import Outcome
from .replacing import StandIn
from .syntax import reachable, used_names

Offered = dict[str, Callable[..., object]]  # the stand-ins that the running cell itself gives


def choices(name: str) -> list[list[StandIn]]:
    """The sets of stand-ins to test `name` with, in order. It never gets one for itself."""
    others = [other for other in session.stand_ins if other != name]
    failed = [other for other in others if _failures(other)]
    if "." in name:
        owner = name.partition(".")[0]
        failed = [other for other in failed if other.startswith(f"{owner}.")]
        # A mistake in the constructor shows only in the step of another method.
        suspects = [other for other in others if other in failed or other == f"{owner}.__init__"]
        options = [[], failed, suspects] if failed else [[]]
    else:
        used = student.current.ask(used_names, name) if failed else []
        failed = [other for other in failed if other in used]
        known = [other for other in others if other in used]
        # The student's code may work round its own helper's mistake, and then needs that helper.
        options = [failed, known, *_subsets(failed)] if failed else [[]]
    runaways = set(filter(_ran_away, failed))  # such code is not run again
    return [
        [StandIn(other, session.stand_ins[other], other in runaways) for other in names]
        for names in dict.fromkeys(map(tuple, options))
        if runaways <= set(names)
    ]


def untested(name: str, cases: str, beside: list[StandIn], offered: Offered) -> list[StandIn]:
    """The stand-ins for the methods that these cases need, and whose own step is still to come."""
    owner, dot, _ = name.partition(".")
    waiting = {
        other.partition(".")[2]: StandIn(other, correct)
        for other, correct in (session.stand_ins | offered).items()
        if dot and other.startswith(f"{owner}.") and other not in (name, *session.tests())
    }
    if not waiting:
        return []
    words = sorted({"__init__", *re.findall(r"\w+", cases.replace("str(", "__str__("))})
    needed = set(student.current.ask(attributes_used, owner, words))
    found = list(beside)
    for one in found:  # which grows, since a stand-in may call another
        needed |= _attributes(one.correct)
        found += [waiting.pop(word) for word in sorted(needed & waiting.keys())]
    return found[len(beside) :] + [waiting[word] for word in sorted(needed & waiting.keys())]


def lacks_attributes(name: str, offered: Offered) -> bool:
    """Whether the class of this method never sets an attribute that the teacher's class has."""
    owner, dot, _ = name.partition(".")
    constructor = (session.stand_ins | offered).get(f"{owner}.__init__")
    if not dot or not constructor:
        return False
    return bool(_attributes(constructor, "STORE_ATTR") - {*student.current.ask(stored_by, owner)})


def attributes_used(owner: str, words: list[str]) -> list[str]:
    """These words, with the attributes that the student's methods of those names use in turn."""
    subject = session.namespace()[owner]
    found = list(words)
    for word in found:  # which grows
        for function in reachable(getattr(subject, word, None), skip=[subject]):
            found += _attributes(function.code).difference(found)
    return found


def stored_by(owner: str) -> list[str]:
    subject = session.namespace()[owner]
    stored = [_attributes(function.code, "STORE_ATTR") for function in reachable(subject)]
    return sorted(set(dir(subject)).union(*stored))


def _attributes(function: object, *operations: str) -> set[str]:
    """The attributes that a function or its code reads or calls, or does these `operations` on."""
    code = getattr(function, "__code__", function)
    if not isinstance(code, CodeType):
        return set()
    wanted: Collection[str] = operations or ("LOAD_ATTR", "LOAD_METHOD")
    own = {step.argval for step in dis.get_instructions(code) if step.opname in wanted}
    return own.union(*(_attributes(inner, *operations) for inner in code.co_consts))


def _subsets(names: list[str]) -> list[list[str]]:
    return [list(some) for size in range(len(names) + 1) for some in combinations(names, size)]


def _failures(name: str) -> list[Outcome]:
    outcomes = [check.outcome for check in session.checks.values() if not check.is_rules]
    return [outcome for outcome in outcomes if outcome.name == name and not outcome.passed]


def _ran_away(name: str) -> bool:
    return any(RUNAWAY.intersection(outcome.kinds) for outcome in _failures(name))
