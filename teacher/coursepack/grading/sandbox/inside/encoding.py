"""Turns what a student's code gave into data for JSON. `decoding` makes values of it again.

Anything but a simple value becomes a list that starts with a tag.
"""

import os
import sys
from collections import deque
from contextlib import suppress
from enum import Enum
from typing import Any

from puzzlekit.excerpts import cut, written
from puzzlekit.values import SIMPLE, base_type

_AS_THEY_ARE = {str, bool, float, type(None)}
_LONG = 2**63  # Python refuses to write a huge int in decimals
# By a library's class, what its values are made of again.
_PARTS: dict[str, Any] = {
    "builtins.complex": lambda z: [z.real, z.imag],
    "builtins.range": lambda r: [r.start, r.stop, r.step],
    "builtins.bytearray": lambda b: [bytes(b)],
    "fractions.Fraction": lambda f: [f.numerator, f.denominator],
    "decimal.Decimal": lambda d: [str(d)],
    "datetime.datetime": lambda d: [d.isoformat()],
    "datetime.date": lambda d: [d.isoformat()],
    "datetime.time": lambda t: [t.isoformat()],
    "datetime.timedelta": lambda t: [t.days, t.seconds, t.microseconds],
    "collections.deque": lambda d: [list(deque.__iter__(d)), d.maxlen],
    "pathlib.Path": lambda p: [str(p)],
    "types.SimpleNamespace": lambda n: [vars(n)],
    "numpy.ndarray": lambda a: [a.dtype.str, a.shape, a.ravel().tolist()],
    "numpy.generic": lambda x: [x.dtype.str, x.item()],
    "pandas.NAType": lambda _: [],
    "pandas.NaTType": lambda _: [],
    "pandas.Index": lambda i: [i.tolist(), str(i.dtype), list(i.names)],
    "pandas.Series": lambda s: [s.tolist(), str(s.dtype), s.index, s.name],
    "pandas.DataFrame": lambda t: [[column for _, column in t.items()], t.index, t.columns],
}


def encoded(value: Any) -> Any:
    try:
        return _Encoder().encode(value)
    except Exception:  # it is nested too deeply, or its class is at odds with its content
        return ["object", "", type(value).__name__, cut(written(value)), ["dict"]]


def is_local(module: str) -> bool:
    """Whether this is the notebook, or one of the assignment's own files."""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or file.startswith(os.getcwd() + os.sep)


class _Encoder:
    def __init__(self) -> None:
        # What can change, by its id and with its number: a list that occurs twice stays one list.
        self._seen: dict[int, tuple[int, object]] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE or (kind is int and -_LONG < value < _LONG):
            return value
        if id(value) in self._seen:
            return ["again", self._seen[id(value)][0]]
        base = base_type(value)
        if base is int:
            return ["int", hex(int.__int__(value))]
        if base is bytes:
            return ["bytes", bytes.hex(value)]
        if base in SIMPLE:
            return SIMPLE[base](value)
        if base is tuple and hasattr(kind, "_fields"):
            return ["named", kind.__name__, *map(self.encode, [kind._fields, *value])]
        if base in (list, set, dict):
            self._note(value)
        if base is dict:
            return ["dict", *[self.encode(part) for pair in dict.items(value) for part in pair]]
        if base:
            return [base.__name__, *map(self.encode, base.__iter__(value))]
        return self._other(value, kind)

    def _note(self, value: object) -> None:
        self._seen[id(value)] = len(self._seen), value

    def _other(self, value: Any, kind: Any) -> list[Any]:
        if issubclass(kind, BaseException):
            family = [(parent.__module__, parent.__qualname__) for parent in kind.__mro__]
            return ["error", *map(self.encode, [tuple(family), value.args])]
        if kind is type and value.__module__ == "builtins":
            return ["type", value.__name__]
        for parent in kind.__mro__:
            name = f"{parent.__module__.partition('.')[0]}.{parent.__name__}"
            if name in _PARTS:
                return ["library", name, *map(self.encode, _PARTS[name](value))]
        if issubclass(kind, Enum):
            return ["member", kind.__module__, kind.__qualname__, repr(value), value.name]
        self._note(value)
        attributes = _attributes(value) if is_local(kind.__module__) else {}
        text = cut(written(value))
        return ["object", kind.__module__, kind.__qualname__, text, self.encode(attributes)]


def _attributes(value: object) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    with suppress(TypeError):
        state: Any = object.__getstate__(value)  # a pair if it has slots
        for part in state if isinstance(state, tuple) else [state]:
            attributes |= part or {}
    return attributes
