"""No translation is missing or outdated. After changing a Dutch text, run `make catalogs`."""

import re

import pytest
from babel.messages.mofile import read_mo

import catalogs
from coursepack.handouts import Handouts
from coursepack.master.assignment import Assignment
from support import POINTS, ROOT

pytestmark = pytest.mark.quick


def entries(path):
    return [entry for entry in catalogs.read(path) if entry.id]


@pytest.mark.parametrize("path", catalogs.CATALOGS, ids=lambda path: path.parent.name)
def test_a_packages_catalog(path):
    assert [entry.id for entry in entries(path)] == catalogs.texts_for(path)
    assert catalogs.untranslated(path) == []
    with path.with_suffix(".mo").open("rb") as file:
        compiled = {entry.id: entry.string for entry in read_mo(file) if entry.id}
    assert compiled == {entry.id: entry.string for entry in entries(path)}
    for entry in entries(path):
        assert set(re.findall(r"\{\w+\}", entry.id)) == set(re.findall(r"\{\w+\}", entry.string))


@pytest.mark.parametrize("name", POINTS)
def test_a_notebooks_catalog(pristine, name):
    editions = Handouts(Assignment.load(pristine, name)).editions
    assert len(editions) == 2  # with the tour
    for edition in editions:
        path = ROOT / edition.catalog_path.relative_to(pristine.root)
        assert [entry.id for entry in entries(path)] == edition.passages
        assert catalogs.untranslated(path) == []
        assert edition.is_complete


@pytest.mark.parametrize("name", POINTS)
def test_the_readable_copy_is_current(pristine, name):
    path = f"release/{name}/{name}-en.ipynb"
    assert (ROOT / path).read_text("utf-8") == (pristine.root / path).read_text("utf-8")
