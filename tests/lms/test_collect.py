import os
import re
import unicodedata
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from coursepack.course.errors import CourseError
from coursepack.lms.collect import archive, collect
from coursepack.master.assignment import Assignment
from coursepack.students.collected import Collected
from platforms import FIRST_TIME, PLATFORMS, Student, bare_course, download, zipped

pytestmark = pytest.mark.quick
MOODLE = "student 01_1_assignsubmission_file_/"


@pytest.fixture
def course(tmp_path):
    return bare_course(tmp_path / "course")


def run(course, files):
    path = course.root.parent / "download.zip"
    path.write_bytes(zipped(files))
    return collect(course, "caesar", path).show()


def tree(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def notebooks(course):
    folders = {
        student: course.submitted(student, "caesar") for student in course.students("caesar")
    }
    return {student: tree(folder).get("caesar.ipynb") for student, folder in folders.items()}


def handed_in(course, student):
    stamp = course.directory.get_existing_timestamp(course.submitted(student, "caesar"))
    return stamp.replace(tzinfo=UTC)


def untidy_class():
    handout = {
        "caesar/mijn werk.ipynb": b"3",
        "caesar/rondleiding.ipynb": b"tour",
        "caesar/puzzlekit/__init__.py": b"",
        "caesar/.ipynb_checkpoints/caesar-checkpoint.ipynb": b"stale",
        "__MACOSX/caesar/._mijn werk.ipynb": b"litter",
    }
    return [
        Student(1, [{"caesar.ipynb": b"old"}, {"caesar.ipynb": b"1"}]),
        Student(2, [{"Caesar (1)_v2.IPYNB": b"2", "notes.txt": b"notes"}]),
        Student(3, [{"caesar.zip": zipped(handout)}]),
        Student(4, [{"caesar.ipynb": b"4"}], last="Dubbel"),
        Student(5, [{"caesar.ipynb.txt": b"5"}], last="Dubbel"),
        Student(6, [{"caesar.ipynb": b"6"}], first="=1+1", last="[!x]"),
        Student(7, [{"caesar.ipynb": b"7"}], first="学生", last="七"),
    ]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("form", ["zip", "folder", "zipped again", "zip in a folder"])
def test_an_untidy_class_is_placed(course, tmp_path, capsys, platform, form):
    files = download(platform, untidy_class())
    if form == "zip":
        assert run(course, files) == 0
    elif form == "zipped again":
        files = {unicodedata.normalize("NFD", f"klas_1_2_a/{n}"): c for n, c in files.items()}
        assert run(course, files | {"__MACOSX/._klas": b""}) == 0
    else:
        for name, content in (files if form == "folder" else {"a.zip": zipped(files)}).items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
        assert collect(course, "caesar", tmp_path / "in").show() == 0

    assert f"({platform}): 7 new" in capsys.readouterr().out
    records = Collected(Assignment.load(course, "caesar")).records
    ids = {records[s].id.partition("-")[0]: work for s, work in notebooks(course).items()}
    assert ids == {
        s.username if platform == "Blackboard" else str(s.id): str(s.number).encode()
        for s in untidy_class()
    }
    assert all(re.fullmatch(r"\w[\w@.-]*", student, re.ASCII) for student in records)
    stored = set(tree(course.root / "submitted").values())
    assert {b"notes", b"tour"} <= stored and not {b"stale", b"litter"} & stored
    assert (b"old" in stored) == (platform in ("Brightspace", "Blackboard"))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_collecting_twice_touches_nothing(course, capsys, platform):
    def state():
        return {path: path.stat().st_mtime_ns for path in (course.root / "submitted").rglob("*")}

    files = download(platform, untidy_class())
    run(course, files)
    before = state()
    assert collect(course, "caesar", next(course.root.parent.rglob("*.zip"))).show() == 0
    assert state() == before
    assert "7 unchanged" in capsys.readouterr().out


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_later_download_replaces_and_an_earlier_one_does_not(course, capsys, platform):
    first = download(platform, [Student(1, [{"caesar.ipynb": b"old"}])])
    renamed = Student(1, [{"caesar.ipynb": b"old"}, {"caesar.ipynb": b"new"}], last="Anders")
    for files in (first, download(platform, [renamed]), first):
        run(course, files)
    assert list(notebooks(course).values()) == [b"new"]
    assert list(tree(course.root / "submitted").values()).count(b"old") == 1
    assert "1 outdated" in capsys.readouterr().out


def test_an_older_attempt_that_arrives_later_does_not_count(course):
    run(course, {"1-7 - student 01 - Oct 10, 2025 100 PM/caesar.ipynb": b"new"})
    run(course, {"1-7 - student 01 - Oct 10, 2025 1259 PM/caesar.ipynb": b"old"})
    assert notebooks(course) == {"student-01-1": b"new"}


def test_a_mended_notebook_and_a_changed_receipt_replace_nothing(course):
    files = download("Blackboard", [Student(1, [{"caesar.ipynb": b"broken"}])])
    run(course, files)
    (course.submitted("student_01@example.org", "caesar") / "caesar.ipynb").write_bytes(b"mended")
    run(course, {n: c + b"Grade: 8" if n.endswith(".txt") else c for n, c in files.items()})
    assert notebooks(course) == {"student_01@example.org": b"mended"}


@pytest.mark.parametrize("platform", ["Brightspace", "Blackboard"])
def test_nbgrader_reads_the_time_of_the_last_attempt(course, platform):
    run(course, download(platform, untidy_class()[:1]))
    [student] = course.students("caesar")
    assert handed_in(course, student) == (FIRST_TIME + timedelta(hours=5)).astimezone()


@pytest.mark.parametrize(
    ("path", "time"),
    [
        ("1-7 - student - Mar 3, 2025 1205 AM/a.ipynb", "00:05"),
        ("1-7 - student - 3 March, 2025 12:05\u202fPM/a.ipynb", "12:05"),
        ("1-7 - student - a - 3 mrt. 2025 2105 - a.ipynb", "21:05"),
        ("Opdracht_1_student_poging_2025-03-03-21-05-00_a.ipynb", "21:05"),
    ],
)
def test_ways_to_write_a_time(course, path, time):
    run(course, {path: b"1"})
    [student] = course.students("caesar")
    assert handed_in(course, student) == datetime.fromisoformat(f"2025-03-03 {time}").astimezone()


def test_attempts_that_cannot_be_ordered_are_listed(course, capsys):
    files = {f"1-7 - student - {day} ??? 2025 1022/a.ipynb": b"1" for day in (1, 2)}
    assert run(course, files) == 1
    assert "which of 2 attempts" in capsys.readouterr().out
    assert notebooks(course) == {}


def test_a_student_cannot_set_the_time(course):
    run(course, {f"{MOODLE}caesar.ipynb": b"1", f"{MOODLE}timestamp.txt": b"2001-01-01"})
    files = tree(course.submitted("student-01-1", "caesar"))
    assert files == {"caesar.ipynb": b"1", "timestamp (2).txt": b"2001-01-01"}


def test_other_spellings_of_the_formats(course, capsys):
    run(course, {"nulstudent_LATE_12_34_caesar.ipynb": b"1", "een_13_text.html": b"text"})
    run(course, {"Studént 02_2_assignsubmission_file_caesar.ipynb": b"2"})
    assert notebooks(course) == {"nulstudent-12": b"1", "een-13": None, "student-02-2": b"2"}
    out = capsys.readouterr().out
    assert "een-13 (een): no notebook" in out


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_say_how_its_names_are_written(tmp_path, encoding):
    name = "Studént.ipynb".encode(encoding)
    content = zipped({"x" * len(name): b"1"}).replace(b"x" * len(name), name)
    (tmp_path / "download.zip").write_bytes(content)
    assert archive.Download(tmp_path / "download.zip").files == {"Studént.ipynb": b"1"}


def test_a_plain_folder(course):
    files = {
        "klas/student-01/caesar/werk.ipynb": b"1",
        "klas/student 01.ipynb": b"2",
        "klas/S3.zip": zipped({"caesar\\caesar.ipynb": b"3"}),
        "klas/s_2025_10_4.ipynb": b"4",
        "klas/nul.ipynb": b"5",
    }
    assert run(course, files) == 0
    records = Collected(Assignment.load(course, "caesar")).records
    assert {records[student].id: work for student, work in notebooks(course).items()} == {
        "student-01": b"1",
        "student 01": b"2",
        "S3": b"3",
        "s_2025_10_4": b"4",
        "nul": b"5",
    }
    assert {"student-01", "S3", "nul_"} <= set(records)


def test_one_students_folder_is_not_a_class(course):
    run(course, {"student-01/caesar.ipynb": b"1", "student-01/klad.ipynb": b"draft"})
    assert notebooks(course) == {"student-01": b"1"}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_mailed_notebook_joins_the_platforms_student(course, tmp_path, platform):
    files = download(platform, [Student(1, [{"verslag.pdf": b"pdf"}])])
    run(course, files)
    [student] = course.students("caesar")
    (tmp_path / f"{student}.ipynb").write_bytes(b"mailed")
    assert collect(course, "caesar", tmp_path / f"{student}.ipynb").show() == 0
    run(course, files)
    assert notebooks(course) == {student: b"mailed"}
    assert Collected(Assignment.load(course, "caesar")).records[student].platform == platform


def test_what_cannot_be_placed_is_listed_and_the_rest_is_done(course, capsys):
    files = {
        f"{MOODLE}caesar.ipynb": b"1",
        f"{MOODLE}../../../escaped.txt": b"",
        f"{MOODLE}extra.zip": zipped({"..\\escaped.txt": b"", "/escaped.txt": b""}),
        "student 02_2_assignsubmission_file_/.ipynb_checkpoints/a.ipynb": b"2",
        "student 03_3_assignsubmission_file_/caesar.zip": b"cut short",
        "student 04_4_assignsubmission_file_/a.ipynb": b"4",
        f"student 04_4_assignsubmission_file_/{('deep' * 40 + '/') * 40}a.txt": b"4",
        "caesar.ipynb": b"whose?",
    }
    link = zipfile.ZipInfo(f"{MOODLE}link")
    link.external_attr = 0o120777 << 16
    assert run(course, files | {link: b"elsewhere"}) == 1
    out = capsys.readouterr().out
    for line in (
        "02-2 (student 02): the submission contains no",
        "zip: not unpacked",
        "doesn't say which student",
    ):
        assert line in out
    assert "04-4 (student 04): " in out and "name too long" in out
    assert notebooks(course) == {"student-01-1": b"1", "student-03-3": None}
    own = course.submitted("student-01-1", "caesar")
    assert all(path.is_relative_to(own) for path in course.root.parent.rglob("escaped*"))
    assert not any(path.is_symlink() for path in own.rglob("*"))


def test_names_that_clash_on_some_system_are_all_kept(course):
    names = ["a.txt", "A.txt", "b", "b/c", "d?", "d*", "aux.txt", "é" * 300, "timestamp.txt/e"]
    run(course, {MOODLE + name: name.encode() for name in names})
    files = tree(course.submitted("student-01-1", "caesar"))
    assert sorted(files.values()) == sorted(name.encode() for name in names)
    assert len({name.lower() for name in files}) == len(names)
    assert not re.search(r"[?*]|aux\.|timestamp.txt", " ".join(files))


def test_size_limits(course, capsys, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MB", 3)
    monkeypatch.setattr(archive, "MAX_INNER_MB", 1)
    with pytest.raises(CourseError, match="more than 3 MB"):
        run(course, {f"{MOODLE}a.ipynb": bytes(3_000_001)})
    assert not (course.root / "submitted").exists()

    deep = b""
    for _ in range(5):
        deep = zipped({"deeper.zip": deep})
    large = zipped({"a.ipynb": bytes(1_000_001)})
    assert run(course, {f"{MOODLE}large.zip": large, f"{MOODLE}deep.zip": deep}) == 1
    assert capsys.readouterr().out.count("not unpacked, because it exceeds") == 2
    assert tree(course.submitted("student-01-1", "caesar"))["large.zip"] == large


def test_mistakes_get_one_line(course, tmp_path):
    (tmp_path / "half.zip").write_bytes(zipped({"a.ipynb": b"1"})[:30])
    (tmp_path / "empty").mkdir()
    others = [Student(n, [{"mendeleev.ipynb": b"1"}]) for n in range(3)]
    (tmp_path / "other.zip").write_bytes(zipped(download("Canvas", others)))
    for name, cause in {
        "absent.zip": "does not exist",
        "half.zip": "Download it again",
        "empty": "no submissions",
        "course": "the course itself",
        "other.zip": "named after mendeleev",
    }.items():
        with pytest.raises(CourseError, match=cause):
            collect(course, "caesar", tmp_path / name)
    assert not (course.root / "submitted").exists()


@pytest.mark.parametrize("step", range(9))
def test_an_interrupted_collect_can_run_again(course, monkeypatch, step):
    attempts = [{"caesar.ipynb": work} for work in (b"first", b"second", b"third")]
    run(course, download("Brightspace", [Student(1, attempts[:1])]))
    steps = iter(range(99))

    def interruptible(function):
        def call(*args):
            if next(steps) == step:
                raise KeyboardInterrupt
            return function(*args)

        return call

    files = download("Brightspace", [Student(1, attempts)])
    path = course.root.parent / "later.zip"
    path.write_bytes(zipped(files))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for owner, name in ((Path, "write_bytes"), (Path, "rename"), (os, "replace")):
            patch.setattr(owner, name, interruptible(getattr(owner, name)))
        collect(course, "caesar", path)
    assert run(course, files) == 0
    assert list(notebooks(course).values()) == [b"third"]
    assert {b"first", b"second"} <= set(tree(course.root / "submitted").values())
    assert not list(course.root.rglob("*.part"))


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("apart", [False, True])
def test_a_later_attempt_without_a_notebook_replaces_nothing(course, capsys, platform, apart):
    attempts = [{"caesar.ipynb": b"work"}, {"verslag.pdf": b"pdf"}]
    if apart or platform in ("Canvas", "Moodle"):
        run(course, download(platform, [Student(1, attempts[:1])]))
    for _ in range(2):
        capsys.readouterr()
        assert run(course, download(platform, [Student(1, attempts)])) == 0
        out = capsys.readouterr().out
        assert "so an earlier one counts" in out and "outdated" not in out
        assert list(notebooks(course).values()) == [b"work"]
        assert list(tree(course.root / "submitted").values()).count(b"pdf") == 1
    run(course, download(platform, [Student(1, [*attempts, {"caesar.ipynb": b"new"}])]))
    assert list(notebooks(course).values()) == [b"new"]
    assert "earlier one" not in capsys.readouterr().out


def test_a_resit_is_the_same_student(course):
    first = {"501-9001 - Student One - Oct 10, 2025 310 PM/caesar.ipynb": b"first"}
    resit = {"501-9002 - Student One - Nov 10, 2025 310 PM/caesar.ipynb": b"resit"}
    group = {"501-9003 - Group A - Nov 11, 2025 310 PM/caesar.ipynb": b"group"}
    for files in (first, resit, first | resit | group):
        assert run(course, files) == 0
    assert notebooks(course) == {"student-one-501": b"resit", "group-a-501": b"group"}


def test_two_canvas_files_are_one_hand_in(course):
    run(course, {"one_101_7001_caesar.ipynb": b"solved", "one_101_7002_caesar-1.ipynb": b"blank"})
    files = tree(course.submitted("one-101", "caesar"))
    assert files == {"caesar (2).ipynb": b"solved", "caesar.ipynb": b"blank"}


def test_work_that_names_no_student_is_placed_and_listed(course, capsys):
    assert run(course, {"Default group_assignsubmission_file/caesar.ipynb": b"1"}) == 0
    assert run(course, {"LATE_anon_aB3dE_7001_caesar.ipynb": b"2"}) == 0
    assert notebooks(course) == {"default-group": b"1", "anon_aB3dE": b"2"}
    out = capsys.readouterr().out
    assert "without a group" in out and "(Canvas)" in out
    assert Collected(Assignment.load(course, "caesar")).records["anon_aB3dE"].late


def test_a_name_that_blackboard_cut_short_is_listed(course, capsys):
    receipt = "caesar_s1_attempt_2025-10-06-15-10-05.txt"
    assert run(course, {receipt: b"Name: Student One (s1)", "caesar_stud0a1b2c.ipynb": b"1"}) == 1
    out = capsys.readouterr().out
    assert "caesar_stud0a1b2c.ipynb: its name doesn't say" in out
    assert "s1 (Student One): no notebook" in out


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["student-01.py", "student-02.ipynb"], ["student-01", "student-02"]),
        (["klas/student-01.py", "klas/student-02.ipynb"], ["student-01", "student-02"]),
        (["klas/een/caesar.py", "klas/twee/caesar.ipynb"], ["een", "twee"]),
        (["een/werk.ipynb", "een/hulp.py", "een/puzzlekit/rules.py"], ["een"]),
        (["een/caesar.py", "een/hulp.py"], ["een"]),
        (["one_101_7001_caesar.py"], ["one-101"]),
    ],
)
def test_a_python_file_is_a_hand_in(course, capsys, names, students):
    assert run(course, dict.fromkeys(names, b"")) == 0
    assert course.students("caesar") == students
    assert "no notebook" not in capsys.readouterr().out


def test_a_mailed_python_file_replaces_a_notebook(course, tmp_path):
    run(course, {"student-01.ipynb": b"blank"})
    (tmp_path / "student-01.py").write_bytes(b"work")
    assert collect(course, "caesar", tmp_path / "student-01.py").show() == 0
    assert tree(course.submitted("student-01", "caesar")) == {"student-01.py": b"work"}
