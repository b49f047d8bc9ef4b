"""Mistakes with a name: a typo, a forgotten `self`, and a variable in a function's place."""

import ast
import builtins
from collections.abc import Iterable
from types import FrameType

from . import session
from .causes import Cause, Kind
from .outcome import Failure, Line
from .session import namespace
from .syntax import (
    Function,
    failing_node,
    is_defined,
    methods,
    needed_as_function,
    places_of,
    quoted_line,
    reachable,
)


def lookalike(name: str, others: Iterable[str]) -> str:
    """The first of the `others` that is a slip of the pen away from `name`."""
    import difflib  # slow to import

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
    if isinstance(error, AttributeError):
        return _not_kept(error.obj, error.name or "")
    if isinstance(error, TypeError):
        for method in methods_named_in(str(error)):
            if failure := _without_self(method):
                return failure
    if not isinstance(error, NameError | TypeError) or not (places := places_of(error)):
        return None
    frame, number = places[-1]
    line = quoted_line(frame.f_code, number)
    node, cell = failing_node(error, frame)
    if isinstance(error, NameError) and isinstance(node, ast.Name):
        return _unknown(node.id, node in needed_as_function(cell), frame, line)
    if isinstance(error, TypeError) and isinstance(node, ast.Call):
        return _no_function(node, frame, line, str(error))
    return None


def methods_named_in(complaint: str) -> list[Function]:
    """The student's methods that Python names, as it does when it can't make a call."""
    classes = [item for item in namespace().values() if isinstance(item, type)]
    return [
        method
        for owner in classes
        for method in methods(owner).values()
        if f"{method.code.co_qualname}()" in complaint
    ]


def _failure(cause: Cause, line: Line | None, **about: str) -> Failure:
    return Failure(Kind.EXCEPTION, cause, about, line)


def _without_self(method: Function) -> Failure | None:
    """A method that lacks the parameter `self`. A class may consistently use another word."""
    first = method.code.co_varnames[: method.code.co_argcount][:1]
    owner = namespace().get(method.code.co_qualname.partition(".")[0])
    codes = [other.code for other in methods(owner).values()]
    knows_self = any("self" in code.co_varnames + code.co_names for code in codes)
    if first != ("self",) and (knows_self or not first):
        return _failure(Cause.NO_SELF_PARAMETER, method.line(method.node), name=method.name)
    return None


def _not_kept(instance: object, name: str) -> Failure | None:
    """A variable of `__init__` that was meant as an attribute."""
    constructor = methods(type(instance)).get("__init__")
    if not constructor or hasattr(instance, name):
        return None
    for node in ast.walk(constructor.node):
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
            return _failure(Cause.NO_SELF_ATTRIBUTE, constructor.line(node), name=name)
    return None


def _local_names(frame: FrameType) -> tuple[str, ...]:
    return frame.f_code.co_varnames + frame.f_code.co_cellvars + frame.f_code.co_freevars


def _unknown(name: str, is_called: bool, frame: FrameType, line: Line) -> Failure | None:
    """Why this name has no value."""
    known = vars(builtins) | frame.f_globals
    owner, _, method = frame.f_code.co_qualname.partition(".")
    around = methods(known.get(owner)).get(method.partition(".")[0])
    if name == "self" and around:
        return _without_self(around)
    instance = _instance(frame)
    if hasattr(instance, name) and instance is not None:
        return _failure(Cause.NAME_MISSPELT, line, name=name, meant=f"self.{name}")
    if failure := _not_kept(instance, name):
        return failure
    if name in _local_names(frame):
        hides_function = is_called and callable(known.get(name))
        return _failure(Cause.LOCAL_NAME, line, name=name) if hides_function else None
    meant = lookalike(name, [*_local_names(frame), *reversed(known)])
    if meant and name not in session.exercises:  # or it is the definition that is misspelt
        return _failure(Cause.NAME_MISSPELT, line, name=name, meant=meant)
    if is_called or name[1:].isupper() or frame.f_code.co_name == "<module>":
        return Failure(Kind.BLOCKED, Cause.NAME_FROM_ABOVE, {"name": name})
    return _failure(Cause.NAME_WITHOUT_VALUE, line, name=name)


def _instance(frame: FrameType) -> object:
    """The `self` of the running method. A comprehension in it may have a frame of its own."""
    if frame.f_code.co_name.startswith("<") and "." in frame.f_code.co_qualname and frame.f_back:
        return _instance(frame.f_back)
    return frame.f_locals.get("self")


def _no_function(call: ast.Call, frame: FrameType, line: Line, complaint: str) -> Failure | None:
    """A name in this call that should stand for a function, and does not."""
    known = vars(builtins) | frame.f_globals
    for node in needed_as_function(call, nested=False):
        name = node.id
        is_local = name in _local_names(frame)
        value = frame.f_locals.get(name) if is_local else known.get(name)
        if callable(value):
            # Python names the function whose parameters don't fit, and a type can't be a function.
            misfits = f"{name}()" in complaint or node is not call.func
            if misfits and not is_local and name in vars(builtins) and reachable(value):
                return _failure(Cause.BUILT_IN_REPLACED, line, name=name)
        elif is_local and callable(known.get(name)):
            return _failure(Cause.LOCAL_NAME, line, name=name)
        elif not is_local and (name in vars(builtins) or is_defined(name)):
            return _failure(Cause.NAME_TAKEN, None, name=name)
        elif node is call.func:
            has_items = isinstance(value, str | list | tuple | dict) and len(call.args) == 1
            cause = Cause.ROUND_BRACKETS if has_items else Cause.NOT_A_FUNCTION
            return _failure(cause, line, name=name)
    return None
