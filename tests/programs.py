"""Runs `python -m PROGRAM` in a process of its own.

Importing nbgrader takes longer than most commands do, so on Linux the process is forked from one
that has done only that. Nothing of coursepack is loaded there.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

IMPORT_PATH = list(sys.path)  # before any course has added its folder


def command(program, *arguments):
    return [sys.executable, "-m", program, *map(str, arguments)]


def importing_from(folder):
    """An environment in which the packages in `folder` come first."""
    return os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}


def run(folder, program, *arguments, check=True, env=None):
    """With `env`, Python starts from nothing, as it reads some variables only then."""
    words = command(program, *arguments)
    if env or sys.platform != "linux":
        done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    else:
        done = _forked(folder, words)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def _forked(folder, words):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nbgrader.apps"])
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("stdout", "stderr")]
        start = folder, words[2:], dict(os.environ), IMPORT_PATH, streams
        process = context.Process(target=_become, args=start)
        process.start()
        process.join()
        said = [stream.read_text() for stream in streams]
    return subprocess.CompletedProcess(words, process.exitcode, *said)


def _become(folder, argv, environment, import_path, streams):
    for number, stream in enumerate(streams, start=1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.path[:] = argv, [str(folder), *import_path]
    runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
