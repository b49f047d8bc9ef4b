# nbval passes any cell that does not raise. This makes `pytest --nbval-lax source` fail on a master
# whose model solution misses a point.
from coursepack.check.pytest_item import pytest_collect_file  # noqa: F401
