"""Makes values of what `encoding` wrote. The data may be forged, so it chooses no code to run."""

import builtins
import functools
import importlib
import sys
from collections import namedtuple
from contextlib import suppress
from enum import Enum
from typing import Any

from .encoding import is_local


def _array(numpy: Any, dtype: str, shape: tuple[int, ...], items: list[Any]) -> Any:
    return numpy.fromiter(items, str(dtype), len(items)).reshape(shape)


def _index(pandas: Any, items: list[Any], dtype: str, names: list[Any]) -> Any:
    if len(names) > 1:
        return pandas.MultiIndex.from_tuples(items, names=names)
    return pandas.Index(items, dtype=str(dtype), name=names[0], tupleize_cols=False)


def _table(pandas: Any, columns: list[Any], index: Any, names: Any) -> Any:
    by_number = {number: column.array for number, column in enumerate(columns)}
    return pandas.DataFrame(by_number, index=index).set_axis(names, axis="columns")


# Each gets its library, and then the parts.
_MAKERS: dict[str, Any] = {
    "builtins.complex": lambda _, real, imaginary: complex(real, imaginary),
    "builtins.range": lambda _, *ends: range(*ends),
    "builtins.bytearray": lambda _, content: bytearray(bytes.__bytes__(content)),
    "fractions.Fraction": lambda library, above, below: library.Fraction(above, below),
    "decimal.Decimal": lambda library, text: library.Decimal(text),
    "datetime.datetime": lambda library, text: library.datetime.fromisoformat(text),
    "datetime.date": lambda library, text: library.date.fromisoformat(text),
    "datetime.time": lambda library, text: library.time.fromisoformat(text),
    "datetime.timedelta": lambda library, *parts: library.timedelta(*parts),
    "collections.deque": lambda library, items, longest: library.deque(items, longest),
    "pathlib.Path": lambda library, text: library.Path(text),
    "types.SimpleNamespace": lambda library, names: library.SimpleNamespace(**names),
    "numpy.ndarray": _array,
    "numpy.generic": lambda numpy, dtype, item: _array(numpy, dtype, (), [item])[()],
    "pandas.NAType": lambda pandas: pandas.NA,
    "pandas.NaTType": lambda pandas: pandas.NaT,
    "pandas.Index": _index,
    "pandas.Series": lambda pandas, items, dtype, index, name: pandas.Series(
        items, index, str(dtype), name
    ),
    "pandas.DataFrame": _table,
}
_TYPES = {name: item for name, item in vars(builtins).items() if isinstance(item, type)}


class Foreign:
    """An object that stayed behind. It has its class's name, its text, and its attributes."""

    __slots__ = ("__dict__", "__text")

    def __init__(self, text: str) -> None:
        self.__text = str(text)

    def __repr__(self) -> str:
        return self.__text


def decoded(data: Any) -> Any:
    """Raises if the data is garbled, which only the student's code can have done."""
    return _Decoder().decode(data)


class _Decoder:
    def __init__(self) -> None:
        self._seen: list[Any] = []

    def decode(self, data: Any) -> Any:
        if type(data) is not list:
            return data
        tag, *parts = data
        items = map(self.decode, parts)  # lazily, as they may refer to what they are in
        match tag, *parts:
            case "list", *_:
                return self._filled([], list.extend, items)
            case "tuple", *_:
                return tuple(items)
            case "dict", *_:
                return self._filled({}, dict.update, zip(items, items, strict=True))
            case "set", *_:
                return self._filled(set(), set.update, items)
            case "frozenset", *_:
                return frozenset(items)
            case "again", int(number):
                return self._seen[number]
            case "int", str(digits):
                return int(digits, 16)
            case "bytes", str(digits):
                return bytes.fromhex(digits)
            case "type", str(name):
                return _TYPES.get(name) or _foreign("type", name)
            case "named", *_:
                return _named_tuple(next(items), next(items))(*items)
            case "error", _, _:
                return _error(*items)
            case "library", *_:
                return _of_library(*items)
            case "member", str(module), str(name), str(text), str(member):
                return getattr(_class(module, name), "__members__", {}).get(member) or _foreign(
                    name, text
                )
            case "object", str(module), str(name), str(text), attributes:
                return self._object(_class(module, name), name, text, attributes)
        raise ValueError(tag)

    def _filled(self, empty: Any, fill: Any, items: Any) -> Any:
        self._seen.append(empty)
        fill(empty, items)
        return empty

    def _object(self, kind: Any, name: str, text: str, attributes: Any) -> Any:
        """An object of the teacher's own class if it is one, which so has the teacher's methods."""
        value = _foreign(name, text)
        if kind and is_local(kind.__module__) and not issubclass(kind, Enum):
            with suppress(TypeError):  # it is abstract, or derives from a class in C
                value = object.__new__(kind)
        self._seen.append(value)
        for key, item in self.decode(attributes).items():
            if not key.startswith("__") and not callable(getattr(type(value), key, None)):
                with suppress(AttributeError):  # the student's class has more than the teacher's
                    object.__setattr__(value, key, item)
        return value


def _class(module: str, name: str) -> Any:
    """The class of this name, if the judge has loaded it."""
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) else None


def _of_library(name: str, *parts: Any) -> Any:
    make = _MAKERS[name]
    library, _, kind = name.partition(".")
    try:
        return make(importlib.import_module(library), *parts)
    except Exception:  # such as an array of records
        return _foreign(kind, f"<{name}>")


def _error(family: tuple[tuple[str, str], ...], args: tuple[Any, ...]) -> BaseException:
    """An exception of the same name, and of the nearest class that the judge knows."""
    for module, name in family:
        kind = _class(module, name)
        if kind and issubclass(kind, BaseException) and not issubclass(kind, BaseExceptionGroup):
            break
    else:
        raise ValueError("no exception")
    if (module, name) != family[0]:
        kind = _derived(family[0][1], kind)
    root = next(parent for parent in kind.__mro__ if parent.__module__ == "builtins")
    error: BaseException = root.__new__(kind)
    error.args = args
    return error


def _foreign(name: str, text: str) -> Any:
    return _derived(name, Foreign)(text)


@functools.lru_cache(maxsize=256)
def _derived(name: str, parent: type) -> Any:
    return type(name.rpartition(".")[2], (parent,), {})


@functools.lru_cache(maxsize=256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)
