"""The Formgrader's buttons and the exchange on a teacher's second step, through nbgrader's API."""

import logging
import shutil

import nbformat
import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeList, ExchangeSubmit
from nbgrader.utils import get_username, temp_attrs

import tiny
from coursepack.course import Course
from coursepack.grading import grade
from programs import run
from support import blank, in_english, solved, submit

ME = "student-01"


@pytest.fixture
def api(small, monkeypatch):
    monkeypatch.chdir(small.root)
    course = Course.open(small.root)
    log = logging.Logger("formgrader", logging.DEBUG)
    return NbGraderAPI(course.directory, config=course.config, log=log)


def refused(shown):
    assert not shown["success"] and "error" not in shown and "Traceback" not in shown["log"]
    return shown["log"]


def scores(api):
    return {s["student"]: s["score"] for s in api.get_submissions("som") if s["autograded"]}


def test_no_page_and_no_score_outlives_a_change(small, api):
    tiny.hand_in(small, ME)
    assert f"Withheld: {ME}: not graded yet" in refused(api.generate_feedback("som"))
    assert tiny.page(small, ME) is None
    assert api.autograde("som", ME)["success"] and scores(api) == {ME: 20}

    tiny.edit(small, tiny.reweigh("dubbel-test", 5))
    assert scores(api) == {}
    assert f"Withheld: {ME}: the tests have changed" in refused(api.generate_feedback("som"))
    assert tiny.page(small, ME) is None
    api.autograde("som", ME)
    assert api.generate_feedback("som")["success"] and "15 van de 15" in tiny.page(small, ME)

    submit(small, ME, b"{", "som")
    assert scores(api) == {}
    assert "cut short" in refused(api.autograde("som", ME)) and scores(api) == {}


def test_generate_refuses_a_failing_master_and_says_what_the_exchange_holds(small, api):
    assert "Unrelease" not in api.generate_assignment("som")["log"]
    api.release_assignment("som")
    log = api.generate_assignment("som")["log"]
    assert "press Unrelease and then Release" in log and len(log.splitlines()) == 2
    tiny.edit(small, tiny.replace("dubbel", "2 * x", "x"))
    assert "`dubbel(3)` gives 3, not 6" in refused(api.generate_assignment("som"))
    small.master("som").rename(small.source("som") / "Untitled.ipynb")
    assert "to som.ipynb" in refused(api.generate_assignment("som"))


def test_feedback_reaches_whoever_came_through_the_exchange(small, api):
    def as_student(action):
        with temp_attrs(api.coursedir, assignment_id="som", student_id="*"):
            done = action(coursedir=api.coursedir, authenticator=api.authenticator, parent=api)
            done.cached = action is ExchangeList
            return done.start()

    api.release_assignment("som")
    fetched = small.root / "fetched" / "som"
    fetched.mkdir()
    nbformat.write(solved(small, "som"), fetched / "som (1).ipynb")
    nbformat.write(nbformat.v4.new_notebook(), fetched / "rondleiding.ipynb")
    as_student(ExchangeSubmit)
    api.collect("som")
    tiny.hand_in(small, "by-mail")
    for student in ("by-mail", get_username()):
        assert api.autograde("som", student)["success"]
    tiny.mark(small, get_username(), score=7)  # after the page was written

    shown = api.release_feedback("som")
    assert shown["success"] and "is not released there: by-mail" in shown["log"]
    assert as_student(ExchangeList)[0]["submissions"][0]["has_exchange_feedback"]
    as_student(ExchangeFetchFeedback)
    assert "17 van de 20" in next(fetched.glob("feedback/*/som (1).html")).read_text()

    tiny.edit(small, tiny.reweigh("dubbel-test", 8))
    refused(api.release_feedback("som"))
    assert not as_student(ExchangeList)[0]["submissions"][0]["has_exchange_feedback"]


@pytest.mark.parametrize("is_collected_between", [False, True])
def test_collect_passes_over_the_untouched_handout(small, is_collected_between):
    inbound = small.root / "exchange/letterpuzzels/inbound"
    for day, notebook in [("01", solved(small, "som")), ("02", blank(small, "som"))]:
        time = f"2025-10-{day} 12:00:00.000000 UTC"
        folder = inbound / f"s1+som+{time}+abc"
        folder.mkdir(parents=True)
        (folder / "timestamp.txt").write_text(time)
        nbformat.write(notebook, folder / "som.ipynb")
        if is_collected_between or day == "02":
            run(small.root, "nbgrader", "collect", "som", "--update")
        if is_collected_between:
            shutil.rmtree(inbound / folder.name)
    assert grade(small, "som")[0].points == 20


def test_the_english_edition_goes_through_the_exchange(course):
    def nbgrader(*arguments):
        return run(course.root, "nbgrader", *arguments)

    nbgrader("release_assignment", "mendeleev")
    nbgrader("fetch_assignment", "mendeleev")
    fetched = course.root / "fetched" / "mendeleev"
    handout = fetched / "mendeleev-en.ipynb"
    nbformat.write(in_english(course, solved(course, "mendeleev"), "mendeleev", handout), handout)
    assert "Success" in nbgrader("validate", handout).stdout
    for step in ("submit", "collect", "autograde", "generate_feedback", "release_feedback"):
        nbgrader(step, "mendeleev")
    nbgrader("fetch_feedback", "mendeleev")
    pages = [path.read_text("utf-8") for path in fetched.glob("feedback/*/*.html")]
    assert pages and all("60 out of 60 points" in page for page in pages)
