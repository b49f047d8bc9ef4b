"""Names the kind of mistake behind a missing function, a wrong result or an exception."""

import difflib
import itertools
import re
import traceback
from types import ModuleType
from typing import Any

from . import session, texts
from .limits import TimeUp
from .outcome import Failure, Kind
from .syntax import is_skeleton, own_line

LONGEST_VALUE = 4000
DEEPEST_FRAME = 500
_RUNAWAY = {
    TimeUp: Kind.TIMEOUT,
    RecursionError: Kind.RECURSION,
    MemoryError: Kind.MEMORY,
    SystemExit: Kind.EXIT,
}


def unavailable(name: str) -> Failure | None:
    """Why the function, class or `Class.method` of this name can't be tested."""
    names = session.namespace()
    for part in name.split("."):
        if part not in names:
            candidates = {
                other.lower(): other
                for other, item in names.items()
                if callable(item) and other not in session.tested and not is_skeleton(item)
            }
            if close := difflib.get_close_matches(part.lower(), candidates, n=1, cutoff=0.65):
                found = candidates[close[0]]
                return Failure(Kind.MISSPELT, texts.MISSPELT.format(name=part, found=found))
            return Failure(Kind.MISSING, texts.MISSING.format(name=part))
        item = names[part]
        if not callable(item):
            return Failure(Kind.WRONG_TYPE, texts.OVERWRITTEN.format(name=part))
        if is_skeleton(item):
            return Failure(Kind.NOT_STARTED, texts.NOT_STARTED.format(name=part))
        names = {attribute: getattr(item, attribute, None) for attribute in dir(item)}
    return None


def runaway(kind: Kind, line: str = "") -> Failure:
    return Failure(kind, texts.RUNAWAY[kind], line)


def from_error(error: BaseException, printed: str = "") -> Failure:
    line = function = cell = ""
    for frame, number in itertools.islice(traceback.walk_tb(error.__traceback__), DEEPEST_FRAME):
        if frame.f_globals is session.namespace():
            function, cell = frame.f_code.co_qualname, cell or frame.f_code.co_filename
            # The line that calls a supplied function says more than a line inside it.
            line = own_line(frame.f_code, number) if frame.f_code.co_filename == cell else line
    for error_type, kind in _RUNAWAY.items():
        if isinstance(error, error_type):
            return runaway(kind, line)
    if isinstance(error, NotImplementedError):
        return Failure(Kind.NOT_STARTED, texts.UNFINISHED.format(name=function))
    text = traceback.format_exception_only(error)[-1].strip()[:LONGEST_VALUE]
    if printed and "returned non-string (type NoneType)" in text:
        return Failure(Kind.PRINTED, texts.PRINTED)
    meanings = [meaning for pattern, meaning in texts.ERRORS.items() if re.search(pattern, text)]
    message = " ".join([texts.EXCEPTION.format(error=type(error).__name__), *meanings[:1]])
    lacks, name = _lacking(error)
    return Failure(Kind.EXCEPTION, message, line, result=text, lacks=lacks, lacks_name=name)


def _lacking(error: BaseException) -> tuple[str, str]:
    """What may well be there on the student's own computer, so that the grader can say so."""
    match error:
        case ModuleNotFoundError(name=str(name)):
            return "module", name
        case ImportError(name=str(name)):
            return "feature", name
        case AttributeError(obj=ModuleType() as module, name=str(name)):
            return "feature", f"{module.__name__}.{name}"
        case FileNotFoundError(filename=name) if name:
            return "file", str(name)
    return "", ""


def from_result(result: object, wanted: type, printed: str) -> Failure:
    if result is None and printed.strip():
        return Failure(Kind.PRINTED, texts.PRINTED)
    if result is None:
        return Failure(Kind.WRONG_TYPE, texts.NOTHING_RETURNED)
    if plain_type(result) is not wanted:
        found = _type_name(plain_type(result))
        return Failure(
            Kind.WRONG_TYPE, texts.WRONG_TYPE.format(found=found, wanted=_type_name(wanted))
        )
    return Failure(Kind.WRONG_VALUE, texts.WRONG_VALUE)


def plain_type(value: object) -> type:
    """A Counter is a dict and a named tuple is a tuple, but True is no int."""
    if isinstance(value, frozenset):
        return set
    return next((known for known in texts.TYPES if isinstance(value, known)), type(value))


def _type_name(kind: type) -> str:
    return texts.TYPES.get(kind) or texts.OTHER_TYPE.format(name=kind.__name__)


def same(result: Any, expected: Any) -> bool:
    """Equal, and of the same plain type all the way down."""
    if plain_type(result) is not plain_type(expected) or expected != result:
        return False
    if isinstance(expected, dict):
        keys = {key: key for key in expected}
        return all(same(key, keys[key]) and same(result[key], expected[key]) for key in result)
    return not isinstance(expected, list | tuple) or all(map(same, result, expected))


def shown(value: Any) -> str:
    """A value as a student should see it: a grid as a grid, sets and dicts in order."""
    try:
        if isinstance(value, str) and "\n" in value:
            text = value[:-1] + "↵" if value.endswith("\n") else value
        elif isinstance(value, dict) and value:
            text = "{" + ", ".join(f"{k!r}: {value[k]!r}" for k in _ordered(value)) + "}"
        elif isinstance(value, set | frozenset) and value:
            text = "{" + ", ".join(map(repr, _ordered(value))) + "}"
        else:
            text = repr(value)
    except Exception:
        text = object.__repr__(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " …"


def _ordered(items: Any) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=repr)
