"""The watch over a student's process ends it, also where its CPU time tells little."""

import os
import sys
import threading

import pytest

from coursepack.grading.sandbox import process
from puzzlekit.outcome import Kind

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
    monkeypatch.setattr(process, "STEP_SECONDS", 10**6)
    monkeypatch.setattr(process, limit, 0.2)
    command = [sys.executable, "-c", code]
    watched = process.Process(command, str(tmp_path), dict(os.environ), threading.Event())
    try:
        with pytest.raises(process.ProcessEnded) as stopped:
            watched.reply()
    finally:
        watched.close()
    assert stopped.value.kind == Kind.TIMEOUT
