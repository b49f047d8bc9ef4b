"""The examples in the docstrings that authors read."""

import inspect
import runpy
import textwrap

import pytest

from puzzlekit import Rules, Test, session
from puzzlekit.cases import Case

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("documented, scores", [(Test, [5]), (Case, [1]), (Rules, [4, 1])])
def test_the_example_earns_full_points(monkeypatch, tmp_path, documented, scores):
    monkeypatch.setattr(session, "checks", {})
    _, example = inspect.getdoc(documented).split("Example:\n")
    cell = tmp_path / "example.py"  # rules are judged on the source, so that must be readable
    cell.write_text(textwrap.dedent(example), "utf-8")

    runpy.run_path(str(cell), {"Test": Test, "Rules": Rules}, run_name="__main__")

    outcomes = [check.outcome for check in session.checks.values()]
    assert [outcome.score for outcome in outcomes] == scores
    assert all(outcome.passed for outcome in outcomes)
