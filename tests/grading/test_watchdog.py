"""The watch over a student's process ends it, also where its CPU time tells little."""

import subprocess
import sys
import threading

import pytest

from coursepack.grading import limits
from coursepack.grading.sandbox import Room
from coursepack.grading.sandbox.watchdog import Watchdog
from puzzlekit.causes import Kind

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "limit, code",
    [
        ("STEP_SECONDS", "import time\nwhile True: time.sleep(0.1)"),
        ("NOTEBOOK_SECONDS", "while True: pass"),
    ],
    ids=["asleep but for a trickle", "by the clock"],
)
def test_an_endless_step_is_ended(monkeypatch, tmp_path, limit, code):
    monkeypatch.setattr(limits, "STEP_SECONDS", 10**6)
    monkeypatch.setattr(limits, limit, 0.2)
    process = subprocess.Popen([sys.executable, "-c", code], start_new_session=True)
    with Watchdog(process, Room(tmp_path, tmp_path, [], {}), threading.Event()) as watchdog:
        process.wait()
    assert watchdog.cause == Kind.TIMEOUT
