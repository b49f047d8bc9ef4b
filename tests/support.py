"""What several test files need: hand-ins to grade, and the commands as users run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from coursepack.course import write_whole
from coursepack.demo import hand_in

ROOT = Path(__file__).resolve().parents[1]
POINTS = {"caesar": 80, "inventaris": 50, "mendeleev": 60}


def solved(course, assignment="caesar", **answers):
    return nbformat.from_dict(nbformat.reads(hand_in(course, assignment, answers).decode(), 4))


def blank(course, assignment="caesar"):
    return nbformat.read(course.release(assignment) / f"{assignment}.ipynb", 4)


def cell(notebook, name):
    return next(c for c in notebook.cells if c.get("id") == name)


def submit(course, student, content, assignment="caesar", name=None):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    path = course.submitted(student, assignment) / (name or f"{assignment}.ipynb")
    write_whole(path, content)
    return path


def command(program, *arguments):
    return [sys.executable, "-m", program, *map(str, arguments)]


def run(folder, program, *arguments, check=True, **options):
    done = subprocess.run(
        command(program, *arguments), cwd=folder, capture_output=True, text=True, **options
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def run_in_kernel(notebook, folder):
    """'Run all' in a real Jupyter kernel. A traceback fails the test."""
    return NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
