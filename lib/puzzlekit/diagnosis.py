"""Names the kind of mistake behind a missing function, a wrong result or an exception."""

import itertools
import re
from types import CodeType, ModuleType
from typing import Any

from . import session, texts
from .excerpts import cut, shown
from .limits import TimeUp
from .outcome import Failure, Kind
from .syntax import has_blank_body, is_skeleton, quoted_line, reachable
from .values import plain_type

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
    subject, _, _ = name.partition(".")
    return old_code(subject) or failure


def _absent(name: str) -> Failure | None:
    names = session.namespace()
    for part in name.split("."):
        if part not in names:
            if other := _lookalike(part, names):
                return Failure(Kind.MISSPELT, texts.MISSPELT.format(name=part, found=other))
            return Failure(Kind.MISSING, texts.MISSING.format(name=part))
        item = names[part]
        if not callable(item):
            return Failure(Kind.WRONG_TYPE, texts.OVERWRITTEN.format(name=part))
        if is_skeleton(item):
            if other := _lookalike(part, names):
                return Failure(Kind.MISSPELT, texts.MISSPELT_BESIDE.format(name=part, found=other))
            return Failure(Kind.NOT_STARTED, texts.NOT_STARTED.format(name=part))
        names = {attribute: getattr(item, attribute, None) for attribute in dir(item)}
    return None


def _lookalike(name: str, names: dict[str, Any]) -> str:
    """A function or class of the student's whose name is a slip of the pen away from `name`."""
    import difflib

    wanted = name.lower().strip("_")
    for other, item in names.items():
        written = other.lower().strip("_")
        # Another first letter makes another word: encipher and decipher.
        if written[:1] != wanted[:1] or other in session.tested or not callable(item):
            continue
        is_close = difflib.SequenceMatcher(None, written, wanted).ratio() >= 0.8
        is_anagram = sorted(written) == sorted(wanted)
        is_students = getattr(item, "__module__", None) == "__main__"
        if (is_close or is_anagram) and is_students and not is_skeleton(item):
            return other
    return ""


def old_code(name: str) -> Failure | None:
    """A failure if the kernel has another version of `name`, or of a helper, than the notebook."""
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


def from_error(error: BaseException, printed: str = "", supplied_file: str = "") -> Failure:
    """The failure for an exception. The lines of `supplied_file` are not the student's."""
    import traceback

    frames = itertools.islice(traceback.walk_tb(error.__traceback__), DEEPEST_FRAME)
    places = [
        (frame.f_code, number)
        for frame, number in frames
        if frame.f_globals is session.namespace() and frame.f_code.co_filename != supplied_file
    ]
    line = _telling_line(places)
    for error_type, kind in _LIMIT_ERRORS.items():
        if isinstance(error, error_type):
            return runaway(kind, line)
    if isinstance(error, NotImplementedError) and places:
        return _unfinished(error, *places[-1])
    text = cut(traceback.format_exception_only(error)[-1].strip())
    if printed and "returned non-string (type NoneType)" in text:  # `__str__` prints
        return Failure(Kind.PRINTED, texts.PRINTED)
    message = texts.EXCEPTION.format(error=type(error).__name__)
    for pattern, meaning in texts.ERRORS.items():
        if re.search(pattern, text):
            message += f" {meaning}"
            break
    lacks, name = _lacking(error)
    return Failure(Kind.EXCEPTION, message, line, result=text, lacks=lacks, lacks_name=name)


def _telling_line(places: list[tuple[CodeType, int]]) -> str:
    """The last line in the first cell: a call of a supplied function says more than its inside."""
    cells = [code.co_filename for code, _ in places]
    for code, number in reversed(places):
        if code.co_filename == cells[0]:
            return quoted_line(code, number)
    return ""


def _unfinished(error: NotImplementedError, code: CodeType, number: int) -> Failure:
    """The failure for a skeleton's `raise`, which stands alone or was left beside an answer."""
    if code.co_name == "<module>" or has_blank_body(code):
        return Failure(Kind.NOT_STARTED, texts.UNFINISHED.format(name=code.co_qualname))
    message = texts.LEFTOVER_RAISE.format(name=code.co_qualname)
    return Failure(Kind.EXCEPTION, message, quoted_line(code, number), result=type(error).__name__)


def _lacking(error: BaseException) -> tuple[str, str]:
    """The kind and the name of what is lacking here, but may be on the student's own computer."""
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
    """The failure for a result that is known to be wrong."""
    text = shown(result)
    if result is None and printed.strip():
        return Failure(Kind.PRINTED, texts.PRINTED, result=text)
    if result is None:
        return Failure(Kind.WRONG_TYPE, texts.NOTHING_RETURNED, result=text)
    given = plain_type(result)
    if given is not wanted:
        message = texts.WRONG_TYPE.format(found=_type_name(given), wanted=_type_name(wanted))
        return Failure(Kind.WRONG_TYPE, message, result=text)
    return Failure(Kind.WRONG_VALUE, texts.WRONG_VALUE, result=text)


def _type_name(kind: type) -> str:
    return texts.TYPES.get(kind) or texts.OTHER_TYPE.format(name=kind.__name__)
