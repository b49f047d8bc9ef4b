"""Where bubblewrap is missing, refuses what a careless notebook could do to the teacher's computer.

Python's audit hooks see what Python itself does, not what C code does. So this stops accidents,
and not someone who means to get past it.
"""

from __future__ import annotations  # a kernel may have an older Python

import errno
import mimetypes
import os
import site
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

MOST_REFUSALS = 5  # that one step reports
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# Python's audit events, by what they do.
_READS = {"os.listdir", "os.scandir", "os.chdir"}
# With the positions of the arguments that are the paths which it changes.
_WRITES = {
    "os.mkdir": [0],
    "os.remove": [0],
    "os.rmdir": [0],
    "os.truncate": [0],
    "os.utime": [0],
    "os.chmod": [0],
    "os.chown": [0],
    "os.chflags": [0],
    "os.setxattr": [0],
    "os.removexattr": [0],
    "sqlite3.connect": [0],
    "os.symlink": [1],
    "_winapi.CopyFile2": [1],
    "os.rename": [0, 1],
    "os.link": [0, 1],
}
_PROGRAMS = {
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.spawn",
    "os.posix_spawn",
    "os.startfile",
    "os.fork",
    "os.forkpty",
    "_winapi.CreateProcess",
    "webbrowser.open",
}
# What libraries look up about the system.
_FACTS = ["/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys", "/usr/share/zoneinfo"]
_FACTS += [*map(str, mimetypes.knownfiles), *site.getsitepackages()]
_SIGNALS = {"os.kill", "os.killpg"}
_NETWORK = {
    "socket.__new__",
    "socket.getaddrinfo",
    "socket.getnameinfo",
    "socket.gethostbyname",
    "socket.gethostbyaddr",
}


class Guard:
    def __init__(
        self, readable: list[str], writable: list[str], hidden: list[str], message: str
    ) -> None:
        """Starts guarding. Of the folders around a path the nearest decides, and none refuses."""
        self._folders = dict.fromkeys(map(_normal, readable + _FACTS), "read")
        self._folders |= dict.fromkeys(map(_normal, hidden), "")
        self._folders |= dict.fromkeys(map(_normal, [*writable, os.devnull]), "change")
        self._message = message
        self._refused: list[str] = []
        sys.path[:] = filter(self._access, sys.path)
        sys.addaudithook(self._audit)
        if sys.platform != "win32":
            import _posixsubprocess

            # multiprocessing starts its workers through this, which raises no event.
            _posixsubprocess.fork_exec = lambda *_, **__: self._refuse("start a program")

    def take_refusals(self) -> list[str]:
        """What was refused since the last call, also if the student's code caught the error."""
        refused = self._refused
        self._refused = []
        return refused

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            # In a folder that it has open, code changes files by names that can't be followed here.
            is_folder = not isinstance(path, int) and os.path.isdir(path)
            self._check(path, is_change=is_folder or bool(flags & _WRITE_FLAGS))
        elif event in _READS:
            self._check(arguments[0] or ".", is_change=False)
        elif event in _WRITES:
            for position in _WRITES[event]:
                self._check(arguments[position], is_change=True)
        elif event in _PROGRAMS:
            self._refuse("start a program")
        elif event in _SIGNALS and arguments[0] != os.getpid():
            self._refuse("signal another program")
        elif event in _NETWORK and not _is_within("socketpair"):  # `await` needs such a pair
            self._refuse("use the network")

    def _check(self, path: Any, is_change: bool) -> None:
        if isinstance(path, int):  # a file that is open already
            return
        name = os.fsdecode(path)
        access = self._access(name)
        if is_change and access != "change":
            self._refuse("change", name)
        if not access and os.path.exists(name):  # else Python's own error says more
            self._refuse("read", name)

    def _access(self, name: str) -> str:
        """The most that code may do there: "change", "read" or nothing."""
        path = _normal(name)
        for folder in (path, *path.parents):
            if folder in self._folders:
                return self._folders[folder]
        return ""

    def _refuse(self, action: str, path: str | None = None) -> NoReturn:
        # A library may look around as it is imported, and does without when it can't.
        is_probe = action != "change" and _is_within("_find_and_load")
        if not is_probe and len(self._refused) < MOST_REFUSALS:
            self._refused.append(f"{action} {path}" if path else action)
        raise PermissionError(errno.EACCES, self._message, path)


def _normal(name: str) -> Path:
    """The path without links and in lower case, since Windows and macOS ignore case."""
    return Path(os.path.realpath(name).casefold())


def _is_within(function: str) -> bool:
    """Whether the call stack has a function whose name ends like this."""
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_code.co_name.endswith(function) for frame, _ in frames)
