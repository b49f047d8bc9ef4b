"""The calls that docs/architecture.md promises, and those in the files that `init` copied."""

import inspect
import pkgutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.quick

LINES = Path(__file__).with_name("signatures.txt").read_text("utf-8").splitlines()
RELEASED = [line for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize("line", RELEASED)
def test_released_calls_keep_their_place_and_arguments(line):
    path, *released = line.split()
    parameters = inspect.signature(pkgutil.resolve_name(path)).parameters
    assert list(parameters)[: len(released)] == [word.strip("*=") for word in released]
    required_then = {word.strip("*") for word in released if not word.endswith("=")}
    required_now = {name for name, own in parameters.items() if own.default is own.empty}
    assert required_now <= required_then
