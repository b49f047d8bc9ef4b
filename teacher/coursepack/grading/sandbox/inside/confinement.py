"""How a process confines itself before it runs a student's code."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

from .data import restore_data

CONFINEMENT = "COURSEPACK_CONFINEMENT"  # the environment variable with the settings, in JSON
REFUSALS = "refused.txt"  # where a kernel notes what the guard has refused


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


def load_ipython_extension(shell: Any) -> None:
    """What a kernel calls before its first cell."""
    spare_folder, guard = confine()
    restore_data(os.getcwd())

    def note_refusals(_: object) -> None:
        if refused := guard.take_refusals():
            with open(os.path.join(spare_folder, REFUSALS), "a", errors="replace") as file:
                print(*refused, sep="\n", file=file)

    if guard:
        shell.events.register("post_run_cell", note_refusals)
