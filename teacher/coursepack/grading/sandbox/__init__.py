"""Confines students' code: under bubblewrap where that works, and else with the guard."""

import compileall
import functools
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import puzzlekit

from ...course import Course, dutch, template_folder
from ...course.files import Files, write_whole
from ..limits import RLIMITS, SCRATCH_BYTES
from .inside import CONFINEMENT

UNPROTECTED = (
    "Grading WITHOUT isolation, because {cause}. A guard keeps student code from reading or "
    "changing your files, using the network and starting programs. That stops accidents, but not "
    "a deliberate attack. For full isolation, {advice}"
)
_INSTALL = "use Linux with bubblewrap: `sudo apt install bubblewrap`."
_ALLOW = (
    "allow user namespaces. On Ubuntu 24.04, run "
    "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
)
_BUBBLEWRAP = "bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL".split()
_PACKAGES = {
    "puzzlekit": Path(puzzlekit.__file__).parent,
    "_inside": Path(__file__).with_name("inside"),
}
_PREFIXES = {Path(prefix) for prefix in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)}
_OF_THE_SYSTEM = ["/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/usr/share"]


@dataclass
class Room:
    """The place for one process."""

    folder: Path  # ours, with all that the process may write
    home: Path  # where the notebook runs
    bubblewrap: list[str]  # what goes before the command; empty under the guard
    environment: dict[str, str]


class Sandbox:
    """What every student's process starts from. `folder` must be empty and ours alone."""

    def __init__(self, course: Course, data: Files, folder: Path) -> None:
        self._folder = folder
        self._kit = folder / "kit"
        _fill_kit(self._kit, data)
        self._secrets = _secrets(course)
        self._size, warning = _try_bubblewrap(self._secrets)
        self.is_guarded = bool(warning)
        if warning:
            course.warn_once(warning)

    @contextmanager
    def room(self, program: str = sys.executable, home: Path | None = None) -> Iterator[Room]:
        """A new room. With a `home` it is nbgrader's: it works there, and without our limits."""
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            scratch = folder / "scratch"
            spare = folder / "spare"  # for the tests' own files
            scratch.mkdir()
            spare.mkdir()
            readable = {*_needed_by(sys.executable), *_needed_by(program), self._kit}
            writable = [folder, home] if home else [scratch, spare]
            confinement = {"rlimits": {} if home else RLIMITS, "spare": spare}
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
                room.bubblewrap = _bubblewrap(readable, self._secrets, mounts, room.home)
            room.environment[CONFINEMENT] = json.dumps(confinement, default=str)
            yield room


@contextmanager
def open_sandbox(course: Course, data: Files) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(course, data, Path(folder).resolve())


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
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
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


def _secrets(course: Course) -> frozenset[Path]:
    """The folders with solutions or students' work. An installed coursepack has the solutions."""
    secrets = {course.root, Path(__file__).resolve().parents[2], template_folder()}
    for prefix in _PREFIXES:
        secrets.update(prefix.glob("lib/*/*-packages/coursepack"))
    return frozenset(secret.resolve() for secret in secrets)


def _try_bubblewrap(secrets: frozenset[Path]) -> tuple[list[str], str]:
    """Its option that bounds a folder's size, if it has one, and a warning if it does not work."""
    if not shutil.which("bwrap"):
        return [], UNPROTECTED.format(cause="bubblewrap is not installed", advice=_INSTALL)
    for size in (["--size", str(SCRATCH_BYTES)], []):  # an old or a setuid bubblewrap lacks it
        mounts = {Path("/tmp"): [*size, "--tmpfs"]}
        command = _bubblewrap(_needed_by(sys.executable), secrets, mounts, Path("/tmp"))
        probe = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
        if probe.returncode == 0:
            return size, ""
    cause = f"bubblewrap does not work here ({' '.join(probe.stderr.split()):.200})"
    return [], UNPROTECTED.format(cause=cause, advice=_ALLOW)


def _bubblewrap(
    readable: set[Path], secrets: frozenset[Path], writable: dict[Path, list[str]], home: Path
) -> list[str]:
    """The command for a system with only these paths. `writable` has the options to mount each."""
    empty = {path: ["--tmpfs"] for path in _secrets_within(frozenset(readable), secrets)}
    empty |= {Path("/dev"): ["--dev"], Path("/proc"): ["--proc"]}
    mounts = {path: ["--ro-bind", str(path)] for path in readable} | empty | writable
    command = [*_BUBBLEWRAP, "--chdir", str(home)]
    for path in sorted(mounts):  # parents first
        command += [*mounts[path], str(path)]
    for path in sorted([*empty, Path("/")], reverse=True):
        command += ["--remount-ro", str(path)]
    return command


@functools.cache
def _needed_by(program: str) -> set[Path]:
    """The folders and files without which a Python or its packages don't run."""
    links = [Path(program)]  # it may be a chain of links through other folders
    while links[-1].is_symlink():
        links.append(Path(os.path.normpath(links[-1].parent / links[-1].readlink())))
    prefixes = _PREFIXES | {links[0].parent.parent, links[-1].parent.parent}
    parts = ("bin", "lib", "lib64", "DLLs", "pyvenv.cfg")
    paths = {prefix / part for prefix in prefixes for part in parts}
    paths |= {link for link in links if paths.isdisjoint(link.parents)}
    paths.update(map(Path, [*_OF_THE_SYSTEM, *os.getenv("LD_LIBRARY_PATH", "").split(os.pathsep)]))
    if site.ENABLE_USER_SITE:
        paths.add(Path(site.getusersitepackages()))
    return {path for path in paths if path.is_absolute() and path.exists()}


@functools.lru_cache(maxsize=4)
def _secrets_within(shown: frozenset[Path], secrets: frozenset[Path]) -> set[Path]:
    """Each path under which a secret would appear in the sandbox, also by way of a link."""
    exposed = set()
    for path in shown:
        target = path.resolve()
        for secret in secrets:
            if secret.is_relative_to(target):
                exposed.add(path / secret.relative_to(target))
    return exposed
