"""Keeps the runner's code working when a notebook changes a library or a built-in by accident."""

import builtins
from sys import modules
from types import ModuleType
from typing import Any

_OUR_PACKAGES = ("puzzlekit", "_inside")


class _Pinned:
    """A module with the functions and classes that it has now. Its variables stay shared."""

    def __init__(self, module: ModuleType) -> None:
        vars(self).update({name: item for name, item in vars(module).items() if callable(item)})
        vars(self)["_module"] = module

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._module, name, value)


def pin_libraries() -> None:
    """Makes a line such as `random.seed = 42` or `math.isclose = ...` leave our code as it is."""
    ours = [item for name, item in modules.items() if name.partition(".")[0] in _OUR_PACKAGES]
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
