"""Names the kind of mistake behind a missing function, a wrong result or an exception."""

import itertools
import re
from types import ModuleType
from typing import Any

from . import session, texts
from .excerpts import cut, shown
from .limits import TimeUp
from .outcome import Failure, Kind
from .syntax import has_blank_body, is_skeleton, own_line, reachable

DEEPEST_FRAME = 500
_LIMIT_ERRORS = {
    TimeUp: Kind.TIMEOUT,
    RecursionError: Kind.RECURSION,
    MemoryError: Kind.MEMORY,
    SystemExit: Kind.EXIT,
}


def unavailable(name: str) -> Failure | None:
    """Why the function, class or `Class.method` of this name can't be tested."""
    failure = _absent(name)
    if failure and failure.kind == Kind.MISSPELT:
        return failure
    return old_code(name.partition(".")[0]) or failure


def _absent(name: str) -> Failure | None:
    names = session.namespace()
    for part in name.split("."):
        if part not in names:
            if found := _lookalike(part, names):
                return Failure(Kind.MISSPELT, texts.MISSPELT.format(name=part, found=found))
            return Failure(Kind.MISSING, texts.MISSING.format(name=part))
        item = names[part]
        if not callable(item):
            return Failure(Kind.WRONG_TYPE, texts.OVERWRITTEN.format(name=part))
        if is_skeleton(item):
            if found := _lookalike(part, names):
                return Failure(Kind.MISSPELT, texts.MISSPELT_BESIDE.format(name=part, found=found))
            return Failure(Kind.NOT_STARTED, texts.NOT_STARTED.format(name=part))
        names = {attribute: getattr(item, attribute, None) for attribute in dir(item)}
    return None


def _lookalike(name: str, names: dict[str, Any]) -> str:
    """A function or class of the student's whose name is a slip of the pen away from `name`."""
    import difflib

    wanted = name.lower().strip("_")
    for other, item in names.items():
        found = other.lower().strip("_")
        # Another first letter makes another word: encipher and decipher.
        if found[:1] != wanted[:1] or other in session.tested or not callable(item):
            continue
        alike = difflib.SequenceMatcher(None, found, wanted).ratio() >= 0.8
        is_own = getattr(item, "__module__", None) == "__main__"
        if (alike or sorted(found) == sorted(wanted)) and is_own and not is_skeleton(item):
            return other
    return ""


def old_code(name: str) -> Failure | None:
    """Whether the kernel holds another version of `name`, or of a helper, than the notebook."""
    if not session.outdated:
        return None
    names = session.namespace()
    helpers = [used for function in reachable(names.get(name)) for used in function.uses]
    for used in [name, *helpers]:
        if used in session.outdated:
            left_behind, reason = session.outdated[used]
            if left_behind is names.get(used):
                return Failure(Kind.MISSING if left_behind is None else Kind.OLD_CODE, reason)
    return None


def runaway(kind: Kind, line: str = "") -> Failure:
    return Failure(kind, texts.LIMIT_REACHED[kind], line)


def from_error(error: BaseException, printed: str = "", ours: str = "") -> Failure:
    """`ours` is the file name of a cell whose lines are not the student's."""
    import traceback

    frames = [
        (frame.f_code, number)
        for frame, number in itertools.islice(traceback.walk_tb(error.__traceback__), DEEPEST_FRAME)
        if frame.f_globals is session.namespace() and frame.f_code.co_filename != ours
    ]
    # The line that calls a supplied function says more than a line inside it.
    in_first_cell = [frame for frame in frames if frame[0].co_filename == frames[0][0].co_filename]
    line = own_line(*in_first_cell[-1]) if frames else ""
    for error_type, kind in _LIMIT_ERRORS.items():
        if isinstance(error, error_type):
            return runaway(kind, line)
    if isinstance(error, NotImplementedError) and frames:
        code, number = frames[-1]
        if code.co_name == "<module>" or has_blank_body(code):
            return Failure(Kind.NOT_STARTED, texts.UNFINISHED.format(name=code.co_qualname))
        message = texts.LEFTOVER_RAISE.format(name=code.co_qualname)
        return Failure(Kind.EXCEPTION, message, own_line(code, number), result=type(error).__name__)
    text = cut(traceback.format_exception_only(error)[-1].strip())
    if printed and "returned non-string (type NoneType)" in text:
        return Failure(Kind.PRINTED, texts.PRINTED)
    message = texts.EXCEPTION.format(error=type(error).__name__)
    if pattern := next((pattern for pattern in texts.ERRORS if re.search(pattern, text)), None):
        message += f" {texts.ERRORS[pattern]}"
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
        kind, message = Kind.PRINTED, texts.PRINTED
    elif result is None:
        kind, message = Kind.WRONG_TYPE, texts.NOTHING_RETURNED
    elif plain_type(result) is not wanted:
        names = {"found": _type_name(plain_type(result)), "wanted": _type_name(wanted)}
        kind, message = Kind.WRONG_TYPE, texts.WRONG_TYPE.format(**names)
    else:
        kind, message = Kind.WRONG_VALUE, texts.WRONG_VALUE
    return Failure(kind, message, result=shown(result))


def plain_type(value: object) -> type:
    """A Counter is a dict and a named tuple is a tuple, but True is no int."""
    if type(value) in texts.TYPES:  # as nearly always, which saves the search below
        return type(value)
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
