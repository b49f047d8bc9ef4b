"""A copy of this Python with nbgrader, for an account that may not reach the original.

It stands in for /srv/hub in docs/machines.md, and like that it has no coursepack.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement

# Running nbgrader's commands takes none of these, and they are most of the files.
UNUSED = shutil.ignore_patterns(
    "site-packages", "test", "tests", "static", "config-3.*", "*.opt-?.pyc", "*.pyi"
)


def copy_python(folder):
    """Fills `folder`, for everyone to read. Gives the program and the variables that it needs."""
    program = folder / "python"
    packages = folder / "packages"
    libraries = folder / "libraries"
    stdlib = Path(sysconfig.get_path("stdlib"))
    _copy(Path(sys.executable), program)
    _copy(stdlib, folder / stdlib.relative_to(sys.base_prefix))
    for path in _installed_files("nbgrader"):
        _copy(path, packages / path.name)
    for path in _own_libraries([program, *folder.rglob("*.so")]):
        _copy(path, libraries / path.name)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return program, {"PYTHONHOME": folder, "PYTHONPATH": packages, "LD_LIBRARY_PATH": libraries}


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=UNUSED, ignore_dangling_symlinks=True)
    else:
        shutil.copy2(source, target)


def _installed_files(name):
    """The files and folders in site-packages of this package, and of all that it requires."""
    found = {}
    for package in _with_requirements(Requirement(name), seen=set()):
        tops = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
        found |= {top: package.locate_file(top) for top in tops}
    return found.values()


def _with_requirements(wanted, seen):
    if wanted in seen:
        return
    seen.add(wanted)
    settings = [{"extra": extra} for extra in ("", *wanted.extras)]
    for package in distributions(name=wanted.name):
        yield package
        for need in map(Requirement, package.requires or []):
            if not need.marker or any(map(need.marker.evaluate, settings)):
                yield from _with_requirements(need, seen)


def _own_libraries(binaries):
    """The shared libraries that these load from Python's own folder, as conda's and pyenv's do."""
    own = Path(sys.base_prefix, "lib")
    search = {"LD_LIBRARY_PATH": own}
    listing = subprocess.run(["ldd", *binaries], env=search, capture_output=True, text=True).stdout
    paths = map(Path, re.findall(r"=> (/.*) \(0x", listing))
    return {path for path in paths if path.is_relative_to(own)}
