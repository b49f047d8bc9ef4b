"""The sandbox works whatever the teacher's computer calls its folders."""

import os
import sys
import tempfile
from pathlib import Path

import tiny
from coursepack.course.findings import Why
from coursepack.grading import grade
from coursepack.grading.sandbox import open_sandbox
from coursepack.release import release


def test_a_kernel_starts_under_a_long_temporary_folder(small, tmp_path, monkeypatch):
    tiny.edit(small, lambda master: master.cells.append(tiny.essay()))
    release(small, "som", checked=False)
    tiny.hand_in(small, "student-01")
    (tmp_path / ("x" * 100)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / ("x" * 100)))
    (result,) = grade(small, "som")
    assert [doubt.cause for doubt in result.doubts] == [Why.UNSCORED]


def test_the_path_has_condas_libraries_for_windows(small):
    with open_sandbox(small, {}) as sandbox, sandbox.room() as room:
        folders = map(Path, room.environment["PATH"].split(os.pathsep))
    assert Path(sys.base_prefix, "Library", "bin") in folders
