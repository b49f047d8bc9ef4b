"""A real Jupyter kernel in the sandbox, for nbclient and for nbgrader's Execute."""

import signal
from contextlib import suppress
from subprocess import DEVNULL
from typing import Any

import psutil
from jupyter_client import AsyncKernelManager

from .rooms import Room

# The kernel confines itself as it starts, and does not start if that fails.
_CONFINE = [
    "--IPKernelApp.extra_extensions=_inside.confinement",
    "--IPKernelApp.reraise_ipython_extension_failures=True",
]


class SandboxedKernel(AsyncKernelManager):
    """Its client needs `shutdown_kernel="immediate"`."""

    def __init__(self, room: Room, **options: Any) -> None:
        super().__init__(**options, connection_file=str(room.folder / "kernel.json"))
        self._room = room
        if room.bubblewrap:  # which has no network
            self.transport = "ipc"
            self.ip = str(room.folder / "kernel")

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        command = super().format_kernel_cmd(extra_arguments)
        if "ipykernel" in " ".join(command):
            command += _CONFINE
        elif not self._room.bubblewrap:
            raise RuntimeError("without bubblewrap, only a Python kernel can be guarded")
        return [*self._room.bubblewrap, *command]

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        options.update(cwd=self._room.home, env=self._room.environment)
        options.update(stdout=DEVNULL, stderr=DEVNULL)
        # A kernel that can't see its parent would take it for dead.
        await super().start_kernel(**options, independent=bool(self._room.bubblewrap))

    async def interrupt_kernel(self) -> None:  # type: ignore[override]
        """Interrupts the code, and not bubblewrap, which would end."""
        if not self._room.bubblewrap:
            await super().interrupt_kernel()
            return
        with suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.send_signal(signal.SIGINT)

    @property
    def process(self) -> Any:
        return self.provisioner.process  # type: ignore[union-attr]
