"""The command that starts a program under bubblewrap, and whether that works here."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

from ..limits import SCRATCH_BYTES
from .visible import needed_by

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


def try_bubblewrap(secrets: frozenset[Path]) -> tuple[list[str], str]:
    """Its option that bounds a folder's size, if it has one, and a warning if it does not work."""
    if not shutil.which("bwrap"):
        return [], UNPROTECTED.format(cause="bubblewrap is not installed", advice=_INSTALL)
    for size in (["--size", str(SCRATCH_BYTES)], []):  # an old or a setuid bubblewrap lacks it
        mounts = {Path("/tmp"): [*size, "--tmpfs"]}
        command = bubblewrap_command(needed_by(sys.executable), secrets, mounts, Path("/tmp"))
        probe = subprocess.run([*command, sys.executable, "-c", ""], capture_output=True, text=True)
        if probe.returncode == 0:
            return size, ""
    cause = f"bubblewrap does not work here ({' '.join(probe.stderr.split()):.200})"
    return [], UNPROTECTED.format(cause=cause, advice=_ALLOW)


def bubblewrap_command(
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
