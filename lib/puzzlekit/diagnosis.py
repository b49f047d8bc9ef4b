"""Names the kind of mistake behind a missing function, a wrong result or an exception."""

import ast
import os
import traceback
import zlib
from dataclasses import replace
from types import CodeType, ModuleType
from typing import Any

from . import notebook, session, syntax
from .causes import Cause, Kind
from .excerpts import cut, shown
from .limits import TimeUp
from .name_errors import explained, lookalike
from .outcome import Failure, Line
from .slips import answer_prints
from .syntax import is_blank, is_skeleton, methods, places_of, quoted_line, reachable, used_names
from .values import plain_type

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
    # The kernel may have another version of it, or of a helper, than the notebook.
    for used in [subject, *used_names(subject)] if notebook.is_live() else []:
        if cause := notebook.outdated(used):
            kind = Kind.OLD_CODE if used in session.namespace() else Kind.MISSING
            return Failure(kind, cause, {"name": used})
    if failure and failure.kind != Kind.WRONG_TYPE:
        return misplaced(name) or failure
    return failure


def _absent(name: str) -> Failure | None:
    names = session.namespace()
    for part in name.split("."):
        item = names.get(part)
        if part not in names or is_skeleton(item):
            return _unwritten(part, names)
        if not callable(item):
            return Failure(Kind.WRONG_TYPE, Cause.NAME_TAKEN, {"name": part})
        names = {attribute: getattr(item, attribute, None) for attribute in dir(item)}
    return None


def _unwritten(name: str, defined: dict[str, Any]) -> Failure:
    own = [key for key, item in defined.items() if getattr(item, "__module__", "") == "__main__"]
    written = [key for key in own if callable(defined[key]) and not is_skeleton(defined[key])]
    exercises = session.exercises.union(session.tests())
    if other := lookalike(name, [key for key in written if key not in exercises]):
        cause = Cause.MISSPELT_BESIDE if name in defined else Cause.MISSPELT
        return Failure(Kind.MISSPELT, cause, {"name": name, "found": other})
    if name in defined:
        return Failure(Kind.NOT_STARTED, Cause.NOT_STARTED, {"name": name})
    return Failure(Kind.MISSING, Cause.MISSING, {"name": name})


def misplaced(name: str) -> Failure | None:
    """Why Python passes over a definition of this function or `Class.method`, if it does."""
    owner, _, name = name.rpartition(".")
    cells = [syntax.parse(source) for source in notebook.sources() if f"def {name}(" in source]
    if not cells:  # there is no editor, so the kernel's own functions must tell
        current = [part for part in (owner, name) if not notebook.outdated(part)]
        functions = reachable([session.namespace().get(part) for part in current])
        cells = [function.cell for function in functions]
    found = [pair for cell in dict.fromkeys(cells) for pair in syntax.definitions_of(name, cell)]
    at_home = [node for block, node in found if getattr(block, "name", "") == owner]
    if not all(map(is_blank, at_home)):
        return Failure(Kind.MISSING, Cause.TWICE, {"name": name}) if len(at_home) > 1 else None
    for block in [block for block, node in found if not is_blank(node)]:
        if isinstance(block, ast.Module):
            return Failure(Kind.MISSING, Cause.OUTSIDE_CLASS, {"name": name, "owner": owner})
        if isinstance(block, ast.FunctionDef):
            return Failure(Kind.MISSING, Cause.INSIDE_FUNCTION, {"name": name, "other": block.name})
    return None


def runaway(kind: Kind, line: Line | None = None) -> Failure:
    return Failure(kind, Cause[kind.name], line=line)


def from_error(error: BaseException, printed: str = "") -> Failure:
    """The failure for an exception."""
    places = [(frame.f_code, number) for frame, number in places_of(error)]
    # The last line in the first cell: a call of a supplied function says more than its inside.
    first_cell = [place for place in places if place[0].co_filename == places[0][0].co_filename]
    line = quoted_line(*first_cell[-1]) if places else None
    for error_type, kind in _LIMIT_ERRORS.items():
        if isinstance(error, error_type):
            return runaway(kind, line)
    if isinstance(error, NotImplementedError) and places:
        return _unfinished(error, *places[-1])
    text = cut(traceback.format_exception_only(error)[-1].strip())
    if failure := explained(error):
        if failure.kind != Kind.BLOCKED:
            return replace(failure, result=text)
        if notebook.is_live():  # a grader has run every cell
            return failure
    if isinstance(error, TypeError) and printed and (slip := _printing_str(text)):
        return slip
    about = {"error": type(error).__name__}
    if isinstance(error, AttributeError) and (meant := lookalike(error.name or "", dir(error.obj))):
        about["meant"] = meant
    lacks, name = _lacking(error)
    return Failure(
        Kind.EXCEPTION, Cause.EXCEPTION, about, line, result=text, lacks=lacks, lacks_name=name
    )


def _printing_str(complaint: str) -> Failure | None:
    """A `__str__` that prints, if Python complains of that method."""
    for owner in session.namespace().values() if "__str__" in complaint else []:
        if method := methods(owner).get("__str__"):
            for node in answer_prints(method):
                return Failure(Kind.PRINTED, Cause.PRINTED, line=method.line(node))
    return None


def changed_file(name: str, checksum: int) -> Failure | None:
    """Why one of the assignment's files can't be relied on, if it can't."""
    if not os.path.isfile(name):
        return Failure(Kind.BLOCKED, Cause.FILE_MISSING, {"name": name, "folder": os.getcwd()})
    with open(name, "rb") as file:
        content = b"".join(file.read().split())  # without its blank space, which editors differ on
    if zlib.crc32(content) != checksum:
        return Failure(Kind.BLOCKED, Cause.FILE_CHANGED, {"name": name})
    return None


def _unfinished(error: NotImplementedError, code: CodeType, number: int) -> Failure:
    """The failure for a skeleton's `raise`, which stands alone or was left beside an answer."""
    about = {"name": code.co_qualname}
    if code.co_name == "<module>" or is_skeleton(code):
        return Failure(Kind.NOT_STARTED, Cause.UNFINISHED, about)
    line = quoted_line(code, number)
    return Failure(Kind.EXCEPTION, Cause.LEFTOVER_RAISE, about, line, result=type(error).__name__)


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
        return Failure(Kind.PRINTED, Cause.PRINTED, result=text)
    if result is None:
        return Failure(Kind.WRONG_TYPE, Cause.NOTHING_RETURNED, result=text)
    given = plain_type(result)
    if given is not wanted:
        about = {"found": given.__name__, "wanted": wanted.__name__}
        return Failure(Kind.WRONG_TYPE, Cause.WRONG_TYPE, about, result=text)
    return Failure(Kind.WRONG_VALUE, Cause.WRONG_VALUE, result=text)
