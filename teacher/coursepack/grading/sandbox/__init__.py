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
from dataclasses import dataclass, replace
from pathlib import Path

import puzzlekit

from ...course import Course, dutch, template_folder
from ...course.files import Files, write_whole
from ..limits import MEMORY_BYTES, SCRATCH_BYTES, STEP_SECONDS
from .inside.protocol import Access, Plan
from .process import Process

UNPROTECTED = (
    "Grading WITHOUT isolation, because {cause}. A guard keeps student code from changing your "
    "files, reading the course, using the network and starting programs; time and memory are "
    "limited. That stops accidents, but not a deliberate attack, and student code can still read "
    "your other files. For full isolation, use Linux with bubblewrap. On Windows that should work "
    "under WSL 2, but this has not been tried."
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


@dataclass(frozen=True)
class _Folders:
    """The folders of one student's process, as that process sees them."""

    home: str  # where the notebook runs
    spare: str  # for the tests' own files
    kit: str  # the packages and the assignment's data


_IN_BUBBLEWRAP = _Folders(home="/scratch", spare="/spare", kit="/kit")


class Sandbox:
    """What every student's process starts from. `folder` must be empty and ours alone."""

    def __init__(self, course: Course, data: Files, folder: Path) -> None:
        self._folder = folder
        self._kit = folder / "kit"
        _fill_kit(self._kit, data)
        secrets = _secrets(course)
        self._bubblewrap, cause = _working_bubblewrap(secrets, self._kit)
        self._access = _guarded_folders(secrets) | {str(folder): Access.NONE}
        self.warning = UNPROTECTED.format(cause=cause) if cause else ""

    @contextmanager
    def start(self, plan: Plan, cancel: threading.Event) -> Iterator[Process]:
        """Gives a new process that carries out the plan. It ends with the `with` block."""
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as private:
            if self._bubblewrap:
                folders = _IN_BUBBLEWRAP
                start_in = private
            else:
                folders = self._make_folders(private)
                start_in = folders.home
                plan = self._with_guard(plan, private, folders)
            plan = replace(plan, rlimits=_RLIMITS, spare_folder=folders.spare)
            command = [*self._bubblewrap, sys.executable, "-B", "-P", "-c", _START, folders.kit]
            process = Process(command, start_in, _environment(folders.home), cancel)
            try:
                process.begin(plan)
                yield process
            finally:
                process.close(is_isolated=bool(self._bubblewrap))

    def _make_folders(self, private: str) -> _Folders:
        """Makes real folders in place of those that bubblewrap would mount."""
        folders = _Folders(
            home=os.path.join(private, "scratch"),
            spare=os.path.join(private, "spare"),
            kit=os.path.join(private, "kit"),
        )
        os.mkdir(folders.home)
        os.mkdir(folders.spare)
        shutil.copytree(self._kit, folders.kit)  # a copy each, since only the guard protects it
        return folders

    def _with_guard(self, plan: Plan, private: str, folders: _Folders) -> Plan:
        allowed = {folders.home: Access.WRITE, folders.spare: Access.WRITE, private: Access.READ}
        return replace(
            plan,
            access=self._access | allowed,
            scratch_bytes=SCRATCH_BYTES,
            refusal=dutch.GUARD_REFUSES,
        )


def _fill_kit(kit: Path, data: Files) -> None:
    (kit / "data").mkdir(parents=True)
    for name, content in data.items():
        write_whole(kit / "data" / name, content)
    half_written = shutil.ignore_patterns("*.pyc.*")
    for name, package in _PACKAGES.items():
        # With its bytecode and dates, so that little is left to compile.
        shutil.copytree(package, kit / name, ignore=half_written)
        compileall.compile_dir(kit / name, quiet=2)


def _environment(home: str) -> dict[str, str]:
    """All the environment variables that a student's process gets."""
    return {
        "HOME": home,
        "USERPROFILE": home,
        "TMPDIR": home,
        "TEMP": home,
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


def _secrets(course: Course) -> set[Path]:
    """The folders with solutions or students' work. An installed coursepack has the solutions."""
    secrets = {course.root, Path(__file__).resolve().parents[2], template_folder()}
    for prefix in _PREFIXES:
        secrets.update(prefix.glob("lib/*/*-packages/coursepack"))
    return {secret.resolve() for secret in secrets}


def _guarded_folders(secrets: set[Path]) -> dict[str, Access]:
    """What the guard hides. Python's own folders stay readable, also if they lie in the course."""
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    readable = dict.fromkeys([sys.prefix, sys.base_prefix, *libraries], Access.READ)
    return readable | {str(secret): Access.NONE for secret in secrets}


def _working_bubblewrap(secrets: set[Path], kit: Path) -> tuple[list[str], str]:
    """The start of a command that isolates, or else why there is none."""
    bwrap = shutil.which("bwrap")
    if not bwrap:
        return [], "bubblewrap is not installed"
    for sized in (True, False):  # an old or a setuid bubblewrap can't bound a folder's size
        command = _bubblewrap(bwrap, secrets, kit, sized)
        probe = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
        if probe.returncode == 0:
            return command, ""
    complaint = " ".join(probe.stderr.split())
    return [], f"bubblewrap does not work here ({complaint[:200]})"


def _bubblewrap(bwrap: str, secrets: set[Path], kit: Path, sized: bool) -> list[str]:
    """The command for an empty system with only programs and libraries in it, all read-only."""
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    shown = _needed_by_python()
    covered = _secrets_within(shown, secrets)
    for path in sorted(shown | covered):  # parents first
        if path in covered:
            command += ["--tmpfs", str(path)]
        else:
            command += ["--ro-bind", str(path), str(path)]
    size = ["--size", str(SCRATCH_BYTES)] if sized else []
    command += [*size, "--tmpfs", _IN_BUBBLEWRAP.spare]
    command += [*size, "--tmpfs", _IN_BUBBLEWRAP.home]
    command += ["--chdir", _IN_BUBBLEWRAP.home]
    command += ["--ro-bind", str(kit), _IN_BUBBLEWRAP.kit]
    command += ["--dev", "/dev", "--proc", "/proc"]
    for path in sorted(covered | {Path("/dev"), Path("/proc"), Path("/")}, reverse=True):
        command += ["--remount-ro", str(path)]
    return command


def _needed_by_python() -> set[Path]:
    """The folders and files without which Python or its packages don't run."""
    paths = {prefix / part for prefix in _PREFIXES for part in ("bin", "lib", "lib64")}
    paths |= {Path(sys.prefix, "pyvenv.cfg"), Path("/etc/ld.so.cache")}
    # The interpreter may be a chain of links through other folders.
    python = Path(sys.executable)
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        if paths.isdisjoint(python.parents):
            paths.add(python)
    if site.ENABLE_USER_SITE:
        paths.add(Path(site.getusersitepackages()))
    return {path for path in paths if path.exists()}


def _secrets_within(shown: set[Path], secrets: set[Path]) -> set[Path]:
    """Each path under which a secret would appear in the sandbox, also by way of a link."""
    exposed = set()
    for path in shown:
        target = path.resolve()
        for secret in secrets:
            if secret.is_relative_to(target):
                exposed.add(path / secret.relative_to(target))
    return exposed
