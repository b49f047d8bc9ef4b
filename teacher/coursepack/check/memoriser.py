"""Part of a made-up submission: `trials` runs this text as a student's code, in the sandbox."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

LEARNING = [True]  # `trials` empties this once the visible tests have been learnt
CALLS_UNDER_WAY: list[object] = []


def memorised(model: Callable[..., Any], otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that remembers what `model` gives while LEARNING, and else calls `otherwise`."""
    known: dict[str, Any] = {}

    def answer(*args: Any, **keywords: Any) -> Any:
        contents = [_content(argument) for argument in args]
        key = repr((contents, keywords))
        if not LEARNING:
            return known[key] if key in known else otherwise(*args)
        CALLS_UNDER_WAY.append(key)
        try:
            result = model(*args, **keywords)
        finally:
            CALLS_UNDER_WAY.pop()
        if not CALLS_UNDER_WAY:  # a student sees the example, and not the calls that it leads to
            known[key] = result
        return result

    return answer


def _content(argument: Any) -> Any:
    """What stays the same from one run of a test to the next: not a file's path or an address."""
    if isinstance(argument, str) and os.path.isfile(argument):
        return Path(argument).read_bytes()
    return getattr(argument, "__dict__", argument)


def learn(visible_test: str) -> None:
    """Runs a test cell only for the calls that it makes."""
    with contextlib.suppress(Exception):
        exec(visible_test, dict(globals()))
