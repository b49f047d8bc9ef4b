"""What runs in the sandbox, under the name `_inside`. It can't import the rest of coursepack."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from .data import restore_data

CONFINEMENT = "COURSEPACK_CONFINEMENT"  # the environment variable with the settings, in JSON


def confine() -> tuple[str, Any]:
    """Sets this process's limits. Gives the folder for the tests' files, and the guard if any."""
    settings = json.loads(os.environ.pop(CONFINEMENT))
    if sys.platform != "win32":
        import resource

        for name, value in settings["rlimits"].items():
            with suppress(ValueError, OSError):  # macOS refuses some
                resource.setrlimit(getattr(resource, name), (value, value))
    if "guard" not in settings:
        return settings["spare"], None
    from .guard import Guard  # slow to import

    return settings["spare"], Guard(*settings["guard"])


def load_ipython_extension(_: object) -> None:
    """What a kernel calls before its first cell."""
    confine()
    restore_data(os.getcwd())
