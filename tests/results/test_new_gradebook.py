"""A gradebook that coursepack makes is one that nbgrader could have made."""

import os
import sysconfig

from nbgrader.api import get_alembic_version
from sqlalchemy import text

from platforms import bare_course


def test_it_has_nbgraders_schema_version_without_an_activated_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with bare_course(tmp_path).gradebook() as book:
        stamped = book.db.execute(text("SELECT version_num FROM alembic_version")).scalar_one()
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert stamped == get_alembic_version()
