"""The shortcuts in quick_start/, which each Python that a test starts gets unless it opts out."""

import os
from pathlib import Path

FOLDER = Path(__file__).with_name("quick_start")
NAMES = sorted(path.stem for path in FOLDER.glob("*.py"))
# A program that names the shortcuts of the Python that runs it.
PRINT_SHORTCUTS = f"""from importlib.util import find_spec
found = [spec for spec in map(find_spec, {NAMES}) if spec]
print("shortcuts:", [spec.name for spec in found if {FOLDER.name!r} in spec.origin])"""


def without_shortcuts(environment):
    """The environment as a user's Python would have it."""
    folders = environment["PYTHONPATH"].split(os.pathsep)
    others = [folder for folder in folders if folder != str(FOLDER)]
    return environment | {"PYTHONPATH": os.pathsep.join(others)}
