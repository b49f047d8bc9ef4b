"""The time limit on a busy machine, and where there are no threads or no ctypes."""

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


LACKS = {
    "threads": """import threading
def refuse(thread):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse""",
    "ctypes": "import sys; sys.modules['ctypes'] = None",
}
CHECKS = """
import sys, time
from puzzlekit import Test

def right(): return 1
def wrong(): return 2
def loops():
    while True: pass
def swallows():
    while True:
        try:
            while True: pass
        except: pass
def sleeps():
    while True: time.sleep(0.01)
def recurses(): return recurses()

for name in "right wrong loops swallows sleeps recurses right".split():
    test = Test(name, 1, seconds=0.1)
    test.call().returns(1)
    print(*test.score().kinds or ["passed"])
print(sys.gettrace())
"""
FIGURE = """
from puzzlekit import drawing, figures
for function in (right, loops):
    with drawing():
        print(figures.count_bars({"A": function()}, {"A": 1}).get_label())
"""


@pytest.mark.parametrize("lack", LACKS)
def test_checks_run_without(lack):
    shown = subprocess.check_output([sys.executable, "-c", LACKS[lack] + CHECKS], timeout=60)
    assert (
        shown.split() == b"passed wrong_value timeout timeout timeout recursion passed None".split()
    )


def test_figures_run_without_threads():
    # matplotlib starts a thread to build its font cache, which a browser's build brings along.
    start = "import matplotlib.figure, puzzlekit\npuzzlekit.illustrations.FIGURE_SECONDS = 2\n"
    code = start + LACKS["threads"] + CHECKS.partition("for name")[0] + FIGURE
    shown = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], timeout=60)
    assert b"alles klopt" in shown and b"nog niet te tekenen" in shown
