"""Keeps the grader's code apart from all that a notebook can import and change.

A notebook that imports puzzlekit or `builtins` gets a copy of its own. Code that searches the
process for ours can still find it.
"""

import builtins
from sys import modules
from types import ModuleType
from typing import Any

_OUR_PACKAGES = ("puzzlekit", "_inside")


class OwnModules:
    """The grader's copy of its packages. Making this takes them out of `sys.modules`."""

    def __init__(self) -> None:
        self._modules = _take_ours()
        _pin_libraries(list(self._modules.values()))

    def import_for_checks(self, name: str, *args: Any, **keywords: Any) -> ModuleType:
        """The checks' `__import__`, which gives the grader's copy and not the notebook's."""
        if not _is_ours(name):
            return __import__(name, *args, **keywords)
        theirs = _take_ours()
        modules.update(self._modules)
        try:
            return __import__(name, *args, **keywords)
        finally:
            self._modules = _take_ours()
            modules.update(theirs)


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] in _OUR_PACKAGES


def _take_ours() -> dict[str, ModuleType]:
    return {name: modules.pop(name) for name in list(modules) if _is_ours(name)}


class _Pinned:
    """A module with the functions and classes that it has now. Its variables stay shared."""

    def __init__(self, module: ModuleType) -> None:
        vars(self).update({name: item for name, item in vars(module).items() if callable(item)})
        vars(self)["_module"] = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._module, name, value)


def _pin_libraries(ours: list[ModuleType]) -> None:
    """Makes a line such as `random.seed = 42` or `math.isclose = ...` leave our code as it is."""
    pinned: dict[ModuleType, _Pinned] = {}
    for names in map(vars, ours):
        for name, item in names.items():
            if isinstance(item, ModuleType) and item not in ours and item is not builtins:
                if item not in pinned:
                    pinned[item] = _Pinned(item)
                names[name] = pinned[item]


def builtins_for_notebook() -> ModuleType:
    """A copy of `builtins`, which an import gives from now on. Our code keeps the real one."""
    copy = ModuleType("builtins")
    vars(copy).update(vars(builtins))
    modules["builtins"] = copy
    return copy
