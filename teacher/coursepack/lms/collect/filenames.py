"""File names that are safe on every system, and that don't clash."""

import os
import re

MAX_NAME_BYTES = 200
_REFUSED_BY_WINDOWS = r'[<>:"|?*]|[. ]$'
_WINDOWS_DEVICE = r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)"  # also with a suffix: aux.txt


def portable(name: str) -> str:
    """A file name that Windows, macOS and Linux all accept."""
    name = re.sub(_REFUSED_BY_WINDOWS, "_", name)
    if len(name.encode()) > MAX_NAME_BYTES:
        name = f"{name[:35]}~{name[-12:]}"
    name = re.sub(_WINDOWS_DEVICE, r"\1_", name)
    return name or "_"


def unused(path: str, taken: set[str]) -> str:
    """The path, numbered if need be to differ from those taken, which are given case-folded."""
    stem, suffix = os.path.splitext(path)
    number = 1
    while path.casefold() in taken:
        number += 1
        path = f"{stem} ({number}){suffix}"
    return path
