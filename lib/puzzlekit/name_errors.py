"""Mistakes with a name: a typo, a forgotten `self.`, and a variable in a function's place."""

import builtins
import difflib
import re
from collections.abc import Iterable

from .causes import Cause, Kind
from .outcome import Failure
from .syntax import places_of, quoted_line


def lookalike(name: str, others: Iterable[str]) -> str:
    """The first of the `others` that is a slip of the pen away from `name`."""
    wanted = name.lower().strip("_")
    for other in others:
        written = other.lower().strip("_")
        # Another first letter makes another word: encipher and decipher.
        if other != name and other[:1].lower() == name[:1].lower():
            is_close = difflib.SequenceMatcher(None, written, wanted).ratio() >= 0.8
            if is_close or sorted(written) == sorted(wanted):
                return other
    return ""


def explained(error: BaseException) -> Failure | None:
    """What is wrong, if a name causes this error. It is BLOCKED if a cell may not have run."""
    if not isinstance(error, NameError | TypeError) or not (places := places_of(error)):
        return None
    frame, number = places[-1]
    line = quoted_line(frame.f_code, number)
    called = re.findall(r"(?<![.\w])(\w+)\(", line.code)
    called += re.findall(r"(?:key=|isinstance\(\w+, )(\w+)", line.code)  # these need a function too
    local_names = frame.f_code.co_varnames + frame.f_code.co_cellvars + frame.f_code.co_freevars
    known = vars(builtins) | frame.f_globals
    for name in filter(known.__contains__, called):
        if name in local_names and not callable(frame.f_locals.get(name)):
            return Failure(Kind.EXCEPTION, Cause.LOCAL_NAME, {"name": name}, line)
        if name not in local_names and not callable(known[name]):
            return Failure(Kind.EXCEPTION, Cause.NAME_TAKEN, {"name": name})
    name = getattr(error, "name", None)
    if type(error) is not NameError or not name or name not in line.code or name in local_names:
        return None
    about = {"name": name}
    own_object = frame.f_locals.get("self")
    if hasattr(own_object, name):
        return Failure(Kind.EXCEPTION, Cause.NAME_MISSPELT, about | {"meant": f"self.{name}"}, line)
    if meant := lookalike(name, [*local_names, *reversed(known)]):
        return Failure(Kind.EXCEPTION, Cause.NAME_MISSPELT, about | {"meant": meant}, line)
    if name in called or name[1:].isupper() or frame.f_code.co_name == "<module>":
        return Failure(Kind.BLOCKED, Cause.NAME_FROM_ABOVE, about)
    return Failure(Kind.EXCEPTION, Cause.NAME_WITHOUT_VALUE, about, line)
