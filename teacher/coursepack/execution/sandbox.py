"""Starts the runner, under bubblewrap where that works, and else with the guard."""

import compileall
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import puzzlekit

from .. import dutch
from ..course import Course, template_folder
from ..files import Files, write_whole
from .inside.protocol import Access, Plan
from .process import MEMORY_BYTES, SCRATCH_BYTES, STEP_SECONDS, Process

UNPROTECTED = (
    "Grading WITHOUT isolation, because {cause}. A guard keeps student code from changing your "
    "files, reading the course, using the network and starting programs; time and memory are "
    "limited. That stops accidents, not intent, and your other files can be read. For full "
    "isolation use Linux with bubblewrap, which on Windows WSL 2 should give (untried)."
)
# The imports leave no garbage, so the collector need not search them, then or later.
_START = """import gc, sys
gc.disable()
sys.path.insert(0, sys.argv.pop())
from _inside.runner import main
gc.freeze()
gc.enable()
main()"""
_PACKAGES = {
    "puzzlekit": Path(puzzlekit.__file__).parent,
    "_inside": Path(__file__).with_name("inside"),
}
_PREFIXES = {Path(prefix) for prefix in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)}
_RLIMITS = {
    "RLIMIT_AS": MEMORY_BYTES,
    "RLIMIT_FSIZE": SCRATCH_BYTES,
    "RLIMIT_CORE": 0,
    "RLIMIT_CPU": 30 * STEP_SECONDS,  # ends a runner that outlives a killed grader
}

# Folders to copy into the sandbox, by the name under which it can import them.
Packages = dict[str, Path]


class Sandbox:
    """What every student's process starts from. `folder` must be empty and ours alone."""

    def __init__(
        self, course: Course, data: Files, folder: Path, packages: Packages | None = None
    ) -> None:
        self._folder = folder
        self._kit = kit = folder / "kit"
        (kit / "data").mkdir(parents=True)
        for name, content in data.items():
            write_whole(kit / "data" / name, content)
        for name, package in (_PACKAGES | (packages or {})).items():
            # With its bytecode and dates, so that little is left to compile.
            half_written = shutil.ignore_patterns("*.pyc.*")
            shutil.copytree(package, kit / name, ignore=half_written)
            compileall.compile_dir(kit / name, quiet=2)
        secrets = _secrets(course)
        self._bubblewrap, cause = _working_bubblewrap(secrets, kit)
        self._access = _guarded_folders(secrets) | {str(folder): Access.NONE}
        self.warning = UNPROTECTED.format(cause=cause) if cause else ""

    @contextmanager
    def start(self, plan: Plan, cancel: threading.Event) -> Iterator[Process]:
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as scratch:
            if self._bubblewrap:
                home, spare, kit = "/scratch", "/spare", "/kit"
                start_in = scratch
            else:
                home, spare, kit = (os.path.join(scratch, n) for n in ("scratch", "spare", "kit"))
                start_in = home
                os.mkdir(home)
                os.mkdir(spare)
                shutil.copytree(self._kit, kit)  # a copy each, since only the guard protects it
                own = {home: Access.WRITE, spare: Access.WRITE, scratch: Access.READ}
                plan = replace(
                    plan,
                    access=self._access | own,
                    scratch_bytes=SCRATCH_BYTES,
                    refusal=dutch.GUARD_REFUSES,
                )
            environment = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home) | {
                "PATH": os.defpath,
                "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
                "PYTHONPATH": site.getusersitepackages() if site.ENABLE_USER_SITE else "",
                "PYTHONHASHSEED": "0",
                "PYTHONUTF8": "1",
                "MPLBACKEND": "agg",
                "MPL_IGNORE_SYSTEM_FONTS": "1",  # listing them anew for each student takes seconds
                "OPENBLAS_NUM_THREADS": "1",
                "NBGRADER_EXECUTION": "autograde",
            }
            command = [*self._bubblewrap, sys.executable, "-B", "-P", "-c", _START, kit]
            process = Process(command, start_in, environment, cancel)
            try:
                process.begin(replace(plan, rlimits=_RLIMITS, spare_folder=spare))
                yield process
            finally:
                process.close()


def _secrets(course: Course) -> set[Path]:
    """The folders with solutions or students' work. An installed coursepack has the solutions."""
    secrets = {course.root, Path(__file__).resolve().parents[1], template_folder()}
    for prefix in _PREFIXES:
        secrets.update(prefix.glob("lib/*/*-packages/coursepack"))
    return {secret.resolve() for secret in secrets}


def _guarded_folders(secrets: set[Path]) -> dict[str, Access]:
    """Python's own folders stay readable, also if they lie in the course."""
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    readable = dict.fromkeys([sys.prefix, sys.base_prefix, *libraries], Access.READ)
    return readable | {str(secret): Access.NONE for secret in secrets}


def _working_bubblewrap(secrets: set[Path], kit: Path) -> tuple[list[str], str]:
    """The start of a command that isolates, or else why there is none."""
    if not (bwrap := shutil.which("bwrap")):
        return [], "bubblewrap is not installed"
    for sized in (True, False):  # an old or a setuid bubblewrap can't bound a folder's size
        command = _bubblewrap(bwrap, secrets, kit, sized)
        probe = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
        if not probe.returncode:
            return command, ""
    return [], f"bubblewrap does not work here ({' '.join(probe.stderr.split())[:200]})"


def _bubblewrap(bwrap: str, secrets: set[Path], kit: Path, sized: bool) -> list[str]:
    """An empty system with only programs and libraries in it, all read-only."""
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    shown = {prefix / part for prefix in _PREFIXES for part in ("bin", "lib", "lib64")}
    shown |= {Path(sys.prefix, "pyvenv.cfg"), Path("/etc/ld.so.cache")}
    # The interpreter may be a chain of links through other folders.
    python = Path(sys.executable)
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        shown |= set() if shown & {*python.parents} else {python}
    if site.ENABLE_USER_SITE:
        shown.add(Path(site.getusersitepackages()))
    shown = {path for path in shown if path.exists()}
    covered = {
        path / secret.relative_to(path.resolve())
        for path in shown
        for secret in secrets
        if secret.is_relative_to(path.resolve())
    }
    for path in sorted(shown | covered):  # parents first
        command += (
            ["--tmpfs", str(path)] if path in covered else ["--ro-bind", str(path), str(path)]
        )
    size = ["--size", str(SCRATCH_BYTES)] if sized else []
    command += [*size, "--tmpfs", "/spare", *size, "--tmpfs", "/scratch", "--chdir", "/scratch"]
    command += ["--ro-bind", str(kit), "/kit", "--dev", "/dev", "--proc", "/proc"]
    for path in sorted(covered | {Path("/dev"), Path("/proc"), Path("/")}, reverse=True):
        command += ["--remount-ro", str(path)]
    return command
