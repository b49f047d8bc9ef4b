"""Compares a student's values by their content and their type."""

import functools
import math
from collections import Counter, namedtuple
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from copy import deepcopy
from types import NoneType
from typing import Any

# What gives the exact value of each simple type, also out of a subclass.
SIMPLE: dict[type, Callable[[Any], Hashable]] = {
    str: str.__str__,
    bool: bool,
    int: int.__int__,
    float: float.__float__,
    bytes: bytes.__bytes__,
    NoneType: lambda _: None,
}
_BUILT_IN = (*SIMPLE, list, tuple, dict, set, frozenset)


def plain_type(value: object) -> type:
    """The built-in type that a value counts as: a Counter is a dict, but True is no int."""
    kind = base_type(value) or type(value)
    return set if kind is frozenset else kind


def base_type(value: Any) -> Any:
    """The built-in type that a value derives from, if any. `isinstance` can be lied to."""
    kind: Any = type(value)
    return _base_of(kind)


@functools.lru_cache(maxsize=256)
def _base_of(derived: Any) -> Any:
    return next((kind for kind in _BUILT_IN if issubclass(derived, kind)), None)


def is_number(value: object) -> bool:
    return base_type(value) in (int, float)


def plain(value: Any) -> Any:
    """A copy in exact built-in types. What can't be copied becomes a bare object."""
    try:
        return _copied(value, {})
    except Exception:
        return object()


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    """The plain copy. With the `copies` so far, a list that occurs twice is still one list."""
    kind = base_type(value)
    if kind in SIMPLE:
        return SIMPLE[kind](value)
    if not kind:
        return value
    items = (_copied(item, copies) for item in kind.__iter__(value))
    if kind in (tuple, frozenset):
        fields = getattr(value, "_fields", None)
        return _named_tuple(*fields)(*items) if fields else kind(items)
    if id(value) not in copies:
        copy = copies[id(value)] = kind()
        if kind is dict:
            values = (_copied(item, copies) for item in dict.values(value))
            copy.update(zip(items, values, strict=True))
        elif kind is set:
            copy.update(items)
        else:
            copy.extend(items)
    return copies[id(value)]


@functools.cache
def _named_tuple(*fields: str) -> Any:
    return namedtuple("Tuple", fields, rename=True)


def is_equal(one: Any, other: Any) -> bool:
    """What `==` says, or False if that is no yes or no, as between two arrays."""
    try:
        return bool(one == other)
    except Exception:
        return False


def same(result: Any, expected: Any, any_order: bool = False) -> bool:
    """Whether the two are equal, and of the same plain type all the way down."""
    if type(result) is type(expected) and type(result) in (str, int, bool):  # most are, so be quick
        return bool(result == expected)
    try:
        if any_order and base_type(expected) not in SIMPLE and base_type(result) in (list, tuple):
            is_right_type = plain_type(result) in (list, plain_type(expected))
            return is_right_type and _counted(plain(result)) == _counted(expected)
        return plain_type(result) is plain_type(expected) and _form(result) == _form(expected)
    except Exception:  # such as in a list that contains itself
        return False


def is_changed(copy: Any, original: Any) -> bool:
    """Whether a deep copy differs from its original, where an untouched copy would not."""
    if is_equal(copy, original) or same(copy, original):
        return False
    return same(deepcopy(original), original)


def _form(value: Any) -> Hashable:
    """The content of a value with its types, which is equal only to that of the same value."""
    kind = base_type(value)
    if kind is float and math.isnan(value):
        return float, "nan"
    if kind in SIMPLE:
        return kind, SIMPLE[kind](value)
    if kind in (list, tuple):
        return kind, *map(_form, kind.__iter__(value))
    if kind is dict:
        return dict, _counted(dict.items(value))
    if kind:
        return set, _counted(kind.__iter__(value))
    return id(type(value)), _object_form(value, type(value))


def _counted(items: Iterable[Any]) -> Hashable:
    return frozenset(Counter(map(_form, items)).items())


def _object_form(value: Any, kind: Any) -> Hashable:
    if hasattr(value, "__array_interface__") and hasattr(value, "tolist"):  # of numpy
        return value.shape, _form(value.tolist())
    if kind.__eq__ is object.__eq__:  # so a copy would differ from its original
        with suppress(TypeError):  # such as a function, which has no copies
            return _form(value.__reduce_ex__(4))
    return _Unhashed([value])


class _Unhashed(list[object]):
    """Makes any object fit in a form, and leaves the comparing to its `==`."""

    def __hash__(self) -> int:  # type: ignore[override]
        return 0


def close(result: Any, expected: Any, within: float) -> bool:
    """Whether a plain result is the same, but for rounding or a difference `within`."""
    if is_number(result) and is_number(expected):
        with suppress(OverflowError):  # an int beyond any float
            # A hair more, since 0.31 - 0.3 is itself just over 0.01.
            if math.isclose(result, expected, abs_tol=within + 1e-12):
                return True
    elif plain_type(result) is not plain_type(expected):
        return False
    elif isinstance(expected, dict) and same(set(result), set(expected)):
        return all(close(result[key], expected[key], within) for key in expected)
    elif isinstance(expected, list | tuple) and len(result) == len(expected):
        pairs = zip(result, expected, strict=True)
        return all(close(item, wanted, within) for item, wanted in pairs)
    elif hasattr(expected, "tolist"):
        return close(plain(result.tolist()), expected.tolist(), within)
    return same(result, expected)
