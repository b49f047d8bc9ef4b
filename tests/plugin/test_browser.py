"""What teachers and students do with a mouse, in Chromium."""

import getpass
import os
import re
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

import tiny
from browser import launch_chromium, press, start_lab
from coursepack.demo import hand_in
from coursepack.grading import grade
from forgeries import FORGERIES
from shortcuts import PRINT_SHORTCUTS, without_shortcuts
from support import POINTS, blank, cell, solved, submit

FULL = POINTS["caesar"]
SUBMISSIONS = "formgrader/manage_submissions/caesar"
COMMENT = "Netjes, maar één <b>geval</b> kan korter."
MARKUP = "<script>window.ran = true</script><img src=nowhere.png onerror='window.ran = true'>"
PRINT_FEATURES = "print(get_ipython().kernel.kernel_info['supported_features'])"
LEFT_EDGES = "line => [...line.querySelectorAll('.k, .n')].map(word => word.offsetLeft)"


@pytest.fixture(scope="module")
def chromium():
    # Not for the whole session: Playwright's event loop would be in the way of other tests.
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def lab(chromium, course, tmp_path):
    with start_lab(chromium, course.root, tmp_path) as lab:
        yield lab


def test_nbgraders_route_from_release_to_feedback(lab, course):
    page, student = lab.visit("lab"), getpass.getuser()
    handout = course.release("caesar").with_suffix(".zip")
    handout.unlink()
    formgrader = lab.formgrader()
    press(formgrader, "caesar", "assign")
    assert handout.is_file()
    press(formgrader, "caesar", "release")

    lab.menu("Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    fetched = page.locator("#fetched_assignments_list")
    fetched.locator(".assignment-notebooks-link").click()
    notebook = course.root / "fetched" / "caesar" / "caesar.ipynb"
    assert nbformat.read(notebook, 4) == blank(course)
    notebook.write_bytes(hand_in(course, "caesar"))
    fetched.locator(".assignment-notebooks").get_by_text("caesar", exact=True).click()
    panel = lab.run_all()
    overview = panel.locator(".jp-OutputArea-output", has_text="Geslaagd:").last
    expect(overview).to_contain_text("make_change")
    not_green = panel.locator(".puzzlekit", has_text=re.compile("[✗○]"))
    without_points = re.compile("tegenvoorbeeld|grootste_som")
    expect(not_green.filter(has_not_text=without_points)).to_have_count(0)
    panel.get_by_role("button", name="Validate").click()
    expect(page.locator(".jp-Dialog")).to_contain_text(
        "Success! Your notebook passes all the tests"
    )
    lab.answer_dialog("Ok")
    lab.menu("Nbgrader", "Assignment List")
    fetched.get_by_role("button", name="Submit").click()
    fetch_feedback = page.get_by_role("button", name="Fetch Feedback")
    expect(fetch_feedback).to_be_visible()

    lab.formgrader()
    press(formgrader, "caesar", "collect")
    formgrader.locator("td.num-submissions a").click()
    press(formgrader, student, "autograde")
    expect(formgrader.locator("td.score")).to_have_text(f"{FULL} / {FULL}")
    formgrader.locator("td.student-name a").click()
    formgrader.locator("td.name a").click()
    score = formgrader.locator("input#rot-test")
    for field, text in [(score, "6.5"), (formgrader.locator("#rot-comment"), COMMENT)]:
        expect(field).to_have_attribute("placeholder", re.compile("."))  # its mark has arrived
        with page.expect_response(lambda response: response.request.method == "PUT"):
            field.fill(text)
            field.blur()
    formgrader.get_by_role("link", name="Manual Grading").click()
    formgrader.get_by_role("link", name="Manage Assignments").click()
    press(formgrader, "caesar", "generate-feedback")
    press(formgrader, "caesar", "release-feedback")

    lab.menu("Nbgrader", "Assignment List")
    fetch_feedback.click()
    page.get_by_text("(view feedback)").click()
    page.locator(".jp-DirListing-item", has_text="caesar.html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe")
    expect(feedback.locator(".total")).to_have_text(f"Je hebt {FULL - 3},5 van de {FULL} punten.")
    expect(feedback.locator(".comment")).to_contain_text(COMMENT)
    text = feedback.locator("body").text_content()
    hidden = _hidden_lines(course)
    assert hidden and [line for line in hidden if line in text] == []


def _hidden_lines(course):
    """The lines that only the master's hidden tests have."""
    known = "\n".join(c.source for c in solved(course).cells)
    master = "\n".join(c.source for c in nbformat.read(course.master("caesar"), 4).cells)
    regions = re.findall(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", master, re.DOTALL)
    lines = {line.strip() for region in regions for line in region.splitlines()}
    return [line for line in lines if len(line) > 15 and line not in known]


@pytest.fixture(scope="module")
def shared_course(copy_course):
    """For tests that each keep to their own students."""
    return copy_course()


@pytest.fixture(scope="module")
def teacher_lab(chromium, shared_course, tmp_path_factory):
    with start_lab(chromium, shared_course.root, tmp_path_factory.mktemp("jupyter")) as lab:
        yield lab


def test_the_autograde_button_repairs_a_hand_in_or_says_why_not(teacher_lab, shared_course):
    course = shared_course
    untidy = solved(course)
    untidy.cells.append(cell(untidy, "rot-test"))
    submit(course, "student-01", untidy, name="week 1/mijn versie (2).ipynb")
    submit(course, "student-02", hand_in(course, "caesar")[:5000])
    page = teacher_lab.visit(SUBMISSIONS)

    log = press(page, "student-01", "autograde")
    assert "week 1/mijn versie (2).ipynb" in log and "duplicated cells: rot-test" in log
    scores = page.locator("tbody tr", has_text="student-01").locator("td.score")
    expect(scores).to_have_text(f"{FULL} / {FULL}")

    assert "caesar.ipynb is cut short" in press(page, "student-02", "autograde", outcome="error")
    expect(page.locator("tbody tr", has_text="student-02")).to_contain_text("needs autograding")


def test_a_forgery_earns_nothing_from_the_autograde_button(chromium, small, tmp_path):
    for name, code in FORGERIES.items():
        tiny.hand_in(small, f"forges-{name}", dubbel=code)
    with start_lab(chromium, small.root, tmp_path) as lab:
        page = lab.visit("formgrader/manage_submissions/som")
        for name in FORGERIES:
            press(page, f"forges-{name}", "autograde")
        expect(page.locator("td.score")).to_have_text(["10 / 20"] * len(FORGERIES))


def test_markup_in_a_hand_in_stays_text(teacher_lab, shared_course):
    course = shared_course
    notebook = solved(
        course,
        rot=f"def rot(c, n):\n    print('printed', {MARKUP!r})\n    return {MARKUP!r}",
        lingo=f"def lingo(s, t):\n    raise ValueError({MARKUP!r})",
    )
    new = nbformat.v4
    shows = f"from IPython.display import HTML, display\ndisplay(HTML({MARKUP!r}))"
    saved = new.new_output("display_data", {"text/html": MARKUP})
    next(c for c in notebook.cells if c.cell_type == "markdown").source += MARKUP
    notebook.cells += [
        new.new_markdown_cell(MARKUP),
        new.new_code_cell(shows, outputs=[saved]),
        new.new_code_cell(f"print({MARKUP!r})\nraise ValueError({MARKUP!r})"),
    ]
    submit(course, "student-03", notebook)
    page = teacher_lab.visit(SUBMISSIONS)
    press(page, "student-03", "autograde")
    page.locator("tbody tr", has_text="student-03").locator("td.student-name a").click()
    page.locator("td.name a").click()
    # The marks are asked for once the page has loaded.
    expect(page.locator("input#rot-test")).to_have_attribute("placeholder", "0")
    _assert_markup_is_text(page)
    assert "printed <script>" in page.locator(".puzzlekit").first.inner_text()

    page, requests = page.context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    feedback = course.feedback("student-03", "caesar").as_uri()
    page.goto(feedback)
    _assert_markup_is_text(page)
    assert requests == [feedback]
    # All of rot's tests fail, but only the visible one shows its call.
    assert page.locator(".puzzlekit").first.inner_text().count("rot(") == 1


def _assert_markup_is_text(page):
    """The page has loaded, so a script or a broken picture has had its turn."""
    assert page.locator("body").evaluate("() => window.ran") is None
    assert page.locator("[onerror]").count() == 0
    assert not any("window.ran" in text for text in page.locator("script").all_text_contents())
    for exercise, shown in [("rot", "<script>"), ("lingo", "ValueError: <script>")]:
        assert shown in page.locator(".puzzlekit", has_text=f"{exercise}:").first.inner_text()


def test_the_feedback_page_fits_a_phone(chromium, small):
    tiny.hand_in(small, "student-01", dubbel=f"def dubbel(x):\n    return {'x + ' * 40}x")
    grade(small, "som")
    tiny.mark(small, "student-01", score=7.25, comment=f"Zie https://example.org/{'a' * 200}")
    grade(small, "som")
    with chromium.new_page(viewport={"width": 390, "height": 800}) as page:
        page.goto(small.feedback("student-01", "som").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("td.score").first.bounding_box()["height"] < 30


def test_the_feedback_page_numbers_lines_and_explains_extra_credit(chromium, small):
    code = f"\n\ndef dubbel(x):\n    return {'x + ' * 60}x / 0"
    tiny.hand_in(small, "student-01", dubbel=code)
    grade(small, "som")
    assert "bonuspunten" not in tiny.page(small, "student-01")
    with small.gradebook() as book:
        book.find_grade("kwadraat-test", "som", "som", "student-01").extra_credit = 13
        book.db.commit()
    grade(small, "som")
    with chromium.new_page() as page:
        page.goto(small.feedback("student-01", "som").as_uri())
        assert "bonuspunten" in page.locator(".total:has-text('23 van de 20') + p").inner_text()
        assert "regel 4:  return x" in page.locator(".puzzlekit").first.inner_text()
        fourth = page.locator("ol.code li").nth(3)
        assert fourth.inner_text().startswith("    return x")
        keyword, *others = fourth.evaluate(LEFT_EDGES)
        assert min(others) > keyword and fourth.bounding_box()["height"] > 30


@pytest.fixture(scope="module")
def handout(pristine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    with zipfile.ZipFile(pristine.release("caesar").with_suffix(".zip")) as archive:
        archive.extractall(folder)
    return folder / "caesar"


@pytest.fixture(scope="module")
def student_lab(chromium, handout, tmp_path_factory):
    """As a student has it: with the debugger, which the other tests' kernels lack."""
    home = tmp_path_factory.mktemp("jupyter")
    with start_lab(chromium, handout, home, without_shortcuts(os.environ)) as lab:
        lab.visit("lab")
        yield lab


def test_the_untouched_handout_welcomes_a_student(student_lab):
    student_lab.open("caesar.ipynb")
    panel = student_lab.notebook()
    picture = panel.locator(".jp-RenderedMarkdown img").first
    expect(picture).to_be_visible()
    expect(picture).not_to_have_js_property("naturalWidth", 0)

    hint = panel.locator("details", has_text="Tip 1").first
    expect(hint.locator("p").first).to_be_hidden()
    hint.locator("summary").click()
    expect(hint.locator("p").first).to_be_visible()

    student_lab.run_all()
    expect(panel.locator(".puzzlekit").first).to_contain_text("rot: nog niet begonnen")
    expect(panel.locator(".puzzlekit", has_text="✗")).to_have_count(0)
    expect(panel.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def test_an_endless_loop_ends_and_the_kernel_lives_on(student_lab, pristine, handout):
    handed_out, new = blank(pristine), nbformat.v4.new_code_cell
    cells = [cell(handed_out, "setup"), cell(handed_out, "supplied")]
    for body in ("pass", "try:\n            while True: pass\n        except:\n            pass"):
        cells.append(new(f"def rot(c, n):\n    while True:\n        {body}"))
        cells.append(new(cell(handed_out, "rot-test").source.replace("test.forbid_loops()", "")))
    handed_out.cells = [
        new(f"{PRINT_SHORTCUTS}\n{PRINT_FEATURES}"),
        *cells,
        new("count(1, [1] * 1234)"),
    ]
    nbformat.write(handed_out, handout / "endless.ipynb")
    student_lab.open("endless.ipynb")
    panel = student_lab.run_all()
    about_kernel = panel.locator(".jp-OutputArea-output", has_text="shortcuts:")
    expect(about_kernel).to_contain_text("shortcuts: []")
    expect(about_kernel).to_contain_text("debugger")
    expect(panel.locator(".puzzlekit")).to_contain_text(["rot: tijdslimiet"] * 2)
    # `count` is from before the loops, so this is still the same kernel.
    expect(panel.locator(".jp-OutputArea-output").last).to_have_text("1234")
