"""A confined place for each process: under bubblewrap where that works, else with the guard."""

import compileall
import json
import os
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import puzzlekit

from ...course import Course, dutch
from ...course.files import Files, text_of, write_whole
from ..limits import RLIMITS
from .bubblewrap import bubblewrap_command, try_bubblewrap
from .inside.confinement import CONFINEMENT, REFUSALS
from .visible import needed_by, secrets_of

_PACKAGES = {
    "puzzlekit": Path(puzzlekit.__file__).parent,
    "_inside": Path(__file__).with_name("inside"),
}
# Where conda keeps the DLLs of numpy and the like on Windows.
_CONDA_LIBRARIES = os.path.join(sys.base_prefix, "Library", "bin")


@dataclass
class Room:
    """The place for one process."""

    folder: Path  # ours, with all that the process may write
    home: Path  # where the notebook runs
    bubblewrap: list[str]  # what goes before the command; empty under the guard
    environment: dict[str, str]

    def refusals(self) -> list[str]:
        """What the guard has not let a kernel do."""
        path = self.folder / "spare" / REFUSALS
        return text_of(path.read_bytes()).splitlines() if path.is_file() else []


class Sandbox:
    """What every student's process starts from. `folder` must be empty and ours alone."""

    def __init__(self, course: Course, data: Files, folder: Path) -> None:
        self.until_closed = ExitStack()  # for what outlives a submission
        self._folder = folder
        self._kit = folder / "kit"
        _fill_kit(self._kit, data)
        self._secrets = secrets_of(course)
        self._size, warning = try_bubblewrap(self._secrets)
        self.is_guarded = bool(warning)
        if warning:
            course.warn_once(warning)

    @contextmanager
    def room(
        self, program: str = sys.executable, home: Path | None = None, is_lasting: bool = False
    ) -> Iterator[Room]:
        """A new room. With a `home` it is nbgrader's: it works there, and without our limits."""
        # Under bubblewrap a kernel has its sockets here, and a socket's path must be short.
        parent = self._folder if self.is_guarded else Path("/tmp").resolve()
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            scratch = folder / "scratch"
            spare = folder / "spare"  # for the tests' own files
            scratch.mkdir()
            spare.mkdir()
            readable = {*needed_by(sys.executable), *needed_by(program), self._kit}
            writable = [folder, home] if home else [scratch, spare]
            rlimits = {} if home else dict(RLIMITS)
            if is_lasting:  # it serves a class of any size
                del rlimits["RLIMIT_CPU"]
            confinement = {"rlimits": rlimits, "spare": spare}
            room = Room(folder, home or scratch, [], _environment(scratch, self._kit))
            if self.is_guarded:
                confinement["guard"] = [
                    [*readable],
                    writable,
                    [*self._secrets],
                    dutch.GUARD_REFUSES,
                ]
            else:
                mounts = {path: ["--bind", str(path)] for path in (folder, room.home)}
                if home:
                    mounts |= {Path("/tmp"): ["--tmpfs"], Path("/dev/shm"): ["--tmpfs"]}
                else:
                    mounts |= {path: [*self._size, "--tmpfs"] for path in writable}
                room.bubblewrap = bubblewrap_command(readable, self._secrets, mounts, room.home)
            room.environment[CONFINEMENT] = json.dumps(confinement, default=str)
            yield room


@contextmanager
def open_sandbox(course: Course, data: Files) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(course, data, Path(folder).resolve())
        with sandbox.until_closed:
            yield sandbox


def _fill_kit(kit: Path, data: Files) -> None:
    for name, content in data.items():
        write_whole(kit / "data" / name, content)
    half_written = shutil.ignore_patterns("*.pyc.*")
    for name, package in _PACKAGES.items():
        # With its bytecode and dates, so that little is left to compile.
        shutil.copytree(package, kit / name, ignore=half_written)
        compileall.compile_dir(kit / name, quiet=2)


def _environment(scratch: Path, kit: Path) -> dict[str, str]:
    """All the environment variables that a student's process gets."""
    packages = [str(kit), site.getusersitepackages()] if site.ENABLE_USER_SITE else [str(kit)]
    inherited = os.environ.keys() & {"SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}
    return {
        **{name: os.environ[name] for name in inherited},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(scratch)),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), _CONDA_LIBRARIES, os.defpath]),
        "PYTHONPATH": os.pathsep.join(packages),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPL_IGNORE_SYSTEM_FONTS": "1",  # listing them anew for each student takes seconds
        # Each thread would take a share of the memory limit.
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
