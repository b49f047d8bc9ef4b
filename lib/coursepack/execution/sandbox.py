"""Starts the runner under bubblewrap, and ends it when it passes a limit."""

import compileall
import json
import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from puzzlekit.limits import CLOCK_FACTOR
from puzzlekit.outcome import Kind

from ..course import Course, write_whole
from ..repair.handin import NotGraded

# For code that puzzlekit's own, shorter limit can't stop. CPU time, as there.
STEP_SECONDS = 7
MEMORY_BYTES = 1_000_000_000
SCRATCH_BYTES = 50_000_000
PROCESSES = 32
REPLY_BYTES = 1_000_000
UNPROTECTED = (
    "Grading WITHOUT isolation, because {cause}. Time, memory and output are still limited, but "
    "student code can read the solutions and other students' work, change or delete your files, "
    "and use the network. On Linux, install bubblewrap and allow it user namespaces."
)


class Stopped(Exception):
    """The runner ended, or had to be ended, in the middle of a step."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind


class Sandbox:
    """What every student's process starts from. `folder` must be empty and ours alone."""

    def __init__(self, course: Course, companions: dict[str, bytes], folder: Path) -> None:
        self._folder = folder
        self._kit = kit = folder / "kit"
        (kit / "data").mkdir(parents=True)
        for name, content in companions.items():
            write_whole(kit / ("" if name.startswith("puzzlekit/") else "data") / name, content)
        shutil.copy(Path(__file__).with_name("runner.py"), kit)
        compileall.compile_dir(kit / "puzzlekit", quiet=1)
        self._bubblewrap: list[str] = []
        self.warning = ""
        if not (bwrap := shutil.which("bwrap")):
            self.warning = UNPROTECTED.format(cause="bubblewrap is not installed")
            return
        command = _bubblewrap(bwrap, course, kit)
        probe = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
        if probe.returncode:
            cause = " ".join(probe.stderr.split())[:200]
            self.warning = UNPROTECTED.format(cause=f"bubblewrap does not work here ({cause})")
        else:
            self._bubblewrap = command

    @contextmanager
    def start(self, plan: dict[str, Any], cancel: threading.Event) -> Iterator["Process"]:
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as scratch:
            if self._bubblewrap:
                home, kit = "/scratch", Path("/kit")
            else:  # a copy each, since nothing keeps one student from changing it
                home, kit = scratch, shutil.copytree(self._kit, Path(scratch, ".kit"))
            environment = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home) | {
                "PATH": os.defpath,
                "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
                "PYTHONPATH": site.getusersitepackages() if site.ENABLE_USER_SITE else "",
                "PYTHONHASHSEED": "0",
                "PYTHONUTF8": "1",
                "MPLBACKEND": "agg",
                "OPENBLAS_NUM_THREADS": "1",
                "NBGRADER_EXECUTION": "autograde",
            }
            rlimits = {"RLIMIT_AS": MEMORY_BYTES, "RLIMIT_FSIZE": SCRATCH_BYTES, "RLIMIT_CORE": 0}
            # Ends a runner that outlives a killed grader, where no sandbox does.
            rlimits["RLIMIT_CPU"] = 30 * STEP_SECONDS
            command = [*self._bubblewrap, sys.executable, "-B", str(kit / "runner.py")]
            process = Process(command, scratch, environment, cancel)
            try:
                process.begin({**plan, "rlimits": rlimits})
                yield process
            finally:
                process.close()


def _bubblewrap(bwrap: str, course: Course, kit: Path) -> list[str]:
    """An empty system with only programs and libraries in it, all read-only."""
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    prefixes = {Path(prefix) for prefix in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)}
    shown = {prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64")}
    shown |= {Path(sys.prefix, "pyvenv.cfg"), Path("/etc/ld.so.cache")}
    # The interpreter may be a chain of links through other folders.
    python = Path(sys.executable)
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        shown |= set() if shown & {*python.parents} else {python}
    if site.ENABLE_USER_SITE:
        shown.add(Path(site.getusersitepackages()))
    shown = {path for path in shown if path.exists()}
    # An installed coursepack carries the solutions, and a course may lie anywhere.
    secrets = {course.root.resolve(), Path(__file__).resolve().parents[1]}
    secrets |= {copy.resolve() for p in prefixes for copy in p.glob("lib/*/*-packages/coursepack")}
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
    usage = subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout
    command += ["--size", str(SCRATCH_BYTES)] * ("--size" in usage)
    command += ["--tmpfs", "/scratch", "--chdir", "/scratch", "--ro-bind", str(kit), "/kit"]
    command += ["--dev", "/dev", "--proc", "/proc"]
    for path in sorted(covered | {Path("/dev"), Path("/proc"), Path("/")}, reverse=True):
        command += ["--remount-ro", str(path)]
    return command


class Process:
    """A running runner, watched from outside."""

    def __init__(
        self, command: list[str], folder: str, environment: dict[str, str], cancel: threading.Event
    ) -> None:
        self._popen = psutil.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._cancel = cancel
        self._step = 0
        self._cause = Kind.EXIT
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def begin(self, plan: dict[str, Any]) -> None:
        try:
            with self._popen.stdin as pipe:
                pipe.write(json.dumps(plan).encode())
            self.reply()
        except (OSError, Stopped):
            raise NotGraded("the grading process did not start; grade again") from None

    def reply(self) -> dict[str, Any]:
        """Wait for the end of the next step."""
        line = self._popen.stdout.readline(REPLY_BYTES)
        self._step += 1
        if self._cancel.is_set():
            raise NotGraded("grading was interrupted")
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line), dict):
                return reply
        raise Stopped(self._cause)

    def _watch(self) -> None:
        step, cpu_start, clock_start = -1, 0.0, 0.0
        while not self._closed.wait(0.25):
            family = self._family()
            cpu = memory = 0.0
            for member in family:
                with suppress(psutil.Error):
                    cpu += sum(member.cpu_times()[:4])
                    memory += member.memory_info().rss
            if step != self._step:
                step, cpu_start, clock_start = self._step, cpu, time.monotonic()
            spent = max(cpu - cpu_start, (time.monotonic() - clock_start) / CLOCK_FACTOR)
            if spent > STEP_SECONDS:
                self._cause = Kind.TIMEOUT
            elif memory > MEMORY_BYTES or len(family) > PROCESSES:
                self._cause = Kind.MEMORY
            elif self._popen.poll() is None and not self._cancel.is_set():
                continue
            self._kill(family)

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._popen, *self._popen.children(recursive=True)]
        return []

    def _kill(self, family: list[psutil.Process]) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        self._kill(self._family())
        self._popen.wait()
        self._popen.stdout.close()
