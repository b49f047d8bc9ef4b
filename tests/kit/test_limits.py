"""The time limit on a busy machine."""

import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from puzzlekit import limits


@pytest.mark.quick
@pytest.mark.parametrize("share, ends_after", [(1, 3), (1 / 9, 27), (1 / 40, 120), (0.001, 15)])
def test_the_clock_ends_only_code_that_sleeps(monkeypatch, share, ends_after):
    now = SimpleNamespace(seconds=0)
    clocks = {"monotonic": lambda: now.seconds, "process_time": lambda: now.seconds * share}
    monkeypatch.setattr(limits, "time", SimpleNamespace(**clocks))
    with limits.TimeLimit(3) as limit:
        pass  # ends the watchdog; the ticks below take its place
    while not limit.tick():
        now.seconds += limits.TICK
    assert now.seconds == pytest.approx(ends_after, abs=0.2)


@pytest.mark.quick
def test_the_stop_button_leaves_no_watchdog_running(monkeypatch):
    started = []

    def interrupted(thread, start=threading.Thread.start):
        start(thread)
        started.append(thread)
        raise KeyboardInterrupt

    monkeypatch.setattr(limits, "_watcher", limits._Watcher())
    monkeypatch.setattr(threading.Thread, "start", interrupted)
    with pytest.raises(KeyboardInterrupt), limits.TimeLimit(1000):
        pass
    started[0].join(timeout=60)
    assert not started[0].is_alive()


AFTER_A_TIME_OUT = """
import contextlib, sys
from puzzlekit.limits import TimeLimit, TimeUp

def returns(): pass

for work in ("while True: pass", "sum(range(10**7))"):  # the second can't be interrupted
    with contextlib.suppress(TimeUp), TimeLimit(0.01) as limit:
        while True:
            exec(work)
    sys.settrace(lambda *_: None)
    returns()
    sys.settrace(None)
    print(limit.expired)
"""


def test_a_traced_call_returns_after_a_time_out():
    shown = subprocess.check_output([sys.executable, "-c", AFTER_A_TIME_OUT], timeout=60)
    assert shown.split() == [b"True", b"True"]
