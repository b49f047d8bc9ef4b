"""What several test files need: hand-ins to grade, and a kernel to run them in."""

import json
import os
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from coursepack.course.files import write_whole
from coursepack.demo import hand_in

ROOT = Path(__file__).resolve().parents[1]
POINTS = {"caesar": 80, "inventaris": 50, "mendeleev": 60}
# Forgets every name in a kernel. `%reset` would first search all of its memory for garbage, thrice.
RESET = "import gc; gc.freeze()\n%reset -f"


def solved(course, assignment="caesar", **answers):
    return nbformat.reads(hand_in(course, assignment, answers).decode(), 4)


def blank(course, assignment="caesar"):
    return nbformat.read(course.release(assignment) / f"{assignment}.ipynb", 4)


def in_english(course, notebook, assignment="caesar", handout=None):
    """The English handout, with the code that a student typed in this Dutch one."""
    english = nbformat.read(handout or course.release(assignment) / f"{assignment}-en.ipynb", 4)
    for given, typed in zip(blank(course, assignment).cells, notebook.cells, strict=True):
        if typed.source != given.source:
            cell(english, given.id).source = typed.source
    return english


def dutch_words(text):
    words = "de|het|een|niet|je|jouw|van|geen|voor|wordt|zonder|deze|naar|regel|verborgen|punten"
    return re.findall(rf".{{0,30}}\b(?:{words})\b.{{0,30}}", text, re.I)


def prose_of(page):
    """A page's text without the student's code, and without the values in a check."""
    soup = BeautifulSoup(page, "html.parser")
    for code in soup.select("style, .code, code, .puzzlekit pre"):
        code.decompose()
    return soup.get_text(" ")


def cell(notebook, name):
    return next(c for c in notebook.cells if c.get("id") == name)


def submit(course, student, content, assignment="caesar", name=None):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    path = course.submitted(student, assignment) / (name or f"{assignment}.ipynb")
    write_whole(path, content)
    return path


def run_in_kernel(notebook, folder):
    """'Run all' in a real Jupyter kernel. A traceback fails the test."""
    there = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, timeout=120, resources=there, shutdown_kernel="immediate")
    return client.execute()


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def under(summary, words):
    """The lines of a command's summary under the heading that has these words."""
    return [line for heading, lines in summary.lists.items() if words in heading for line in lines]


def said(summary):
    return "\n".join([*summary.lines, *under(summary, ""), summary.closing])


def told(result):
    """The words of each doubt and remark, of a result or a submission."""
    return [str(finding) for finding in result.findings]
