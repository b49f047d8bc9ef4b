"""What a handout says to a student who runs, skips, stops and edits cells, in one real kernel."""

import html
import re
import time

import pytest
from jupyter_client.manager import start_new_kernel

from coursepack.demo import model_answers
from support import RESET, blank

FORGET = f"""{RESET}
from puzzlekit import notebook, session
for record in (session.outcomes, session.tested, session.checks, session.outdated, notebook._made):
    record.clear()
del notebook, session, record"""


class Student:
    """Runs a handout's cells as JupyterLab does: each with its id."""

    def __init__(self, kernel, course, assignment):
        self.manager, self.client = kernel
        self.cells = {c.id: c.source for c in blank(course, assignment).cells}
        self.model = model_answers(course, assignment)
        self.type("restart", f"{FORGET}\n%cd -q {course.release(assignment)}")
        self.run(*(name for name in self.cells if name.startswith(("setup", "supplied"))))

    def type(self, cell, source, stop=False):
        """Returns the words that appear under the cell. `stop` presses stop at a first print."""
        request = self.client.session.msg("execute_request", {"code": source, "silent": False})
        request["metadata"] = {"cellId": cell}
        self.client.shell_channel.send(request)
        shown = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                break
            if stop and "text" in content:
                time.sleep(0.2)
                self.manager.interrupt_kernel()
            elif "text/html" in content.get("data", {}):
                shown.append(html.unescape(re.sub("<[^>]+>", "", content["data"]["text/html"])))
            elif "data" in content:
                shown.append(content["data"]["text/plain"])
            elif "text" in content or "traceback" in content:
                shown.append(content.get("text") or "\n".join(content["traceback"]))
        # A kernel that started slowly has answered more than one request for its info.
        while (reply := self.client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
            pass
        self.goes_on = reply["content"]["status"] == "ok"
        return "\n".join(shown)

    def run(self, *cells):
        return [self.type(cell, self.cells[cell]) for cell in cells][-1]

    def solve(self, name, right="", wrong=""):
        assert right in self.model[name]
        return self.type(name, self.model[name].replace(right, wrong, 1))


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def caesar(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    student.solve("rot")
    student.run("rot-test", "rot-rules")
    return student


@pytest.fixture
def inventaris(kernel, pristine):
    return Student(kernel, pristine, "inventaris")


@pytest.fixture
def mendeleev(kernel, pristine):
    student = Student(kernel, pristine, "mendeleev")
    for name in student.model:
        student.solve(name)
        student.run(f"{name}-test")
    student.run("mijn-puzzel")
    return student


def test_the_overview_follows_the_code_and_not_the_last_check(caesar):
    assert "1 van 8" in caesar.run("voortgang")
    caesar.solve("rot", "% 26", "")
    assert "rot — verkeerde uitkomst" in caesar.run("voortgang")
    caesar.solve("rot", '"""Geef', '# """Geef')
    assert "rot — spelregel overtreden" in caesar.run("voortgang")
    caesar.solve("rot")
    assert "1 van 8" in caesar.run("voortgang")


def test_the_overview_sees_a_changed_helper_and_repeats_checks_on_files(mendeleev):
    assert "6 van 6" in mendeleev.run("voortgang")
    mendeleev.type("new", "def lees_puzzel(bestand):\n    return []")
    assert "3 van 6" in mendeleev.run("voortgang")


def test_the_overview_waits_for_a_skipped_rules_cell(caesar):
    caesar.solve("blsort")
    shown = caesar.run("blsort-test", "voortgang")
    assert "1 van 8" in shown and "blsort — spelregels nog niet gecontroleerd" in shown
    assert "2 van 8" in caesar.run("blsort-rules", "voortgang")


def test_a_stopped_check_takes_one_line_and_counts_for_nothing(caesar):
    hangs = "def rot(c, n):\n    print('nu', file=out, flush=True)\n    time.sleep(60)"
    caesar.type("rot", f"import sys, time\nout = sys.stdout\n{hangs}")
    shown = caesar.type("rot-test", caesar.cells["rot-test"], stop=True)
    assert shown == "Je hebt deze cel gestopt voordat hij klaar was." and not caesar.goes_on
    shown = caesar.run("voortgang")
    assert "0 van 8" in shown and "rot — nog niet gecontroleerd" in shown


def test_a_cell_with_a_syntax_error_leaves_old_code(caesar):
    for right, wrong in [("n):", "n)"), ("def rot", "de rot")]:
        assert "SyntaxError" in caesar.solve("rot", right, wrong)
        for cell in ("rot-test", "voortgang"):
            assert "Python kent alleen je oude code" in caesar.run(cell)
        assert "geslaagd" not in caesar.run("rot-rules")
        caesar.solve("rot")
        assert "1 van 8" in caesar.run("rot-test", "rot-rules", "voortgang")


def test_an_error_below_the_definition_leaves_the_new_code(caesar):
    caesar.type("rot", caesar.model["rot"] + "\nassert rot('a', 1) == 'x'")
    assert "alle controles geslaagd" in caesar.run("rot-test")


def test_a_helper_that_left_the_notebook_is_old_code(caesar):
    caesar.solve("lingo")
    caesar.type("lingo", caesar.model["lingo"].partition("\n\n\n")[2])
    assert "zonder_eerste staat niet meer in de cel" in caesar.run("lingo-test")


@pytest.mark.parametrize("skeleton_ran", [False, True])
def test_a_forgotten_colon_points_at_its_cell(caesar, skeleton_ran):
    if skeleton_ran:
        caesar.run("make_change")
    caesar.solve("make_change", "coins):", "coins)")
    shown = caesar.run("make_change-test")
    assert "cel met make_change gaf een foutmelding" in shown and "exact_change" not in shown


def test_a_misspelt_name_beside_the_skeleton(caesar):
    caesar.run("lingo")
    caesar.type("lingo", caesar.model["lingo"].replace("lingo", "Lingo"))
    assert "naam verkeerd gespeldlingo is nog leeg, Lingo niet" in caesar.run("lingo-test")


def test_another_exercise_is_no_misspelling_and_a_skeleton_blocks_its_caller(caesar):
    caesar.solve("decipher")
    assert "encipher: nog niet begonnen" in caesar.run("encipher", "encipher-test")
    shown = caesar.run("decipher-test")
    assert "decipher: nog niet te controleren" in shown and "encipher nodig" in shown


def test_run_all_goes_on_past_an_assert_in_a_new_cell(caesar):
    assert "AssertionError" in caesar.type("new", "assert rot('a', 1) == 'x'")
    assert caesar.goes_on


def test_a_check_that_runs_first_says_what_to_do(caesar):
    caesar.type("restart", FORGET)
    for cell in ("rot-test", "rot-rules", "figuur-letters", "voortgang"):
        assert "Voer dan eerst de bovenste codecel" in caesar.run(cell)


def test_debug_prints_under_a_figure_are_cut(caesar):
    caesar.solve("rot", "    if", "    print(c)\n    if")
    caesar.solve("encipher")
    caesar.solve("decipher")
    figure, *printed = caesar.run("geheime-tekst", "figuur-letters").strip().split("\n")
    assert figure.startswith("<Figuur") and printed == [*"Aadxa", "… en nog 1737 regels"]


def test_an_error_under_a_figure_shows_the_students_own_line(caesar):
    caesar.type("decipher", "def decipher(s):\n    return s[1000]")
    assert "Voer eerst de cellen hierboven uit" in caesar.run("figuur-letters")
    shown = caesar.run("geheime-tekst", "decipher-test", "figuur-letters")
    assert "regel 2:  return s[1000]" in shown and "controle van decipher slaagt nog niet" in shown
    caesar.type("decipher", "def decipher(s):\n    return 3")
    shown = caesar.run("figuur-letters")
    assert "Elke tekst moet een string zijn" in shown and "Jouw code" not in shown


def test_the_counts_figure_uses_the_present_class(inventaris):
    inventaris.solve("Inventaris")
    assert "alles klopt" in inventaris.run("mijn-zinnetjes", "figuur-tellingen")
    inventaris.solve("Inventaris", "teken.isupper()", "teken != '#'")
    assert "1 verschil>" in inventaris.run("figuur-tellingen")


def test_init_with_single_underscores(inventaris):
    inventaris.solve("Inventaris", "__init__", "_init_")
    assert "twee liggende streepjes" in inventaris.run("Inventaris-test-init")


def test_a_wrong_name_is_not_called_the_solution(mendeleev):
    assert mendeleev.run("figuur-oplossing") == "<Figuur: Jouw code vindt: MENDELEEV>"
    mendeleev.solve("verborgen_naam", ", key=cirkels.get", "")
    shown = mendeleev.run("figuur-oplossing")
    assert "de controle van verborgen_naam slaagt nog niet" in shown
    assert "Jouw code vindt: DEENEVLEM" in shown


def test_a_wrong_file_name_is_not_blamed_on_the_code(mendeleev):
    mendeleev.type("mijn-puzzel", "mijn_puzzel = 'puzel.txt'")
    shown = mendeleev.run("figuur-oplossing")
    assert "geen bestand met die naam" in shown and "parameter" not in shown


def test_a_long_result_shows_its_first_differences(mendeleev):
    mendeleev.solve("alle_coordinaten", 'cijfer != "0"', "cijfer != 0")
    shown = mendeleev.run("alle_coordinaten-test")
    assert "{…, (0, 0): 0, (0, 1): 0, (0, 2): 0, (0, 3): 0, (0, 4): 0, …}  (676 in totaal)" in shown
    assert len(shown) < 400
