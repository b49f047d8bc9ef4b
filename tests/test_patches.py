"""What each of our patches relies on in nbgrader and nbconvert."""

import inspect

import pytest
from nbclient import NotebookClient
from nbgrader.converters import BaseConverter
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.preprocessors import Execute

from coursepack import patches

pytestmark = pytest.mark.quick

# By patch: the first parameters of its target, and what its source must have.
TARGETS = {
    "GENERATE_ASSIGNMENT": ("self", ["super(GenerateAssignment, self).start()"]),
    "AUTOGRADE": ("self", ["self.init_notebooks()", "self.convert_notebooks()"]),
    "GENERATE_FEEDBACK": ("self", ["self.init_notebooks()", "self.convert_notebooks()"]),
    "AUTOGRADE_NOTEBOOK": ("self notebook_filename", ["self._sanitizing = True"]),
    "RELEASE_FEEDBACK": ("self", ["self.src_path", "self.dest_path", "notebook_hash(secret="]),
    "CHOOSE_ATTEMPTS": ("self", ["self.inbound_path =", "self.src_records ="]),
    "CAPTURE_LOG": ("app fmt", ["app.start()", 'result["error"] =']),
    "AUTOGRADED_STUDENTS": ("self assignment_id", ["return students"]),
    "STUDENTS": ("self", ["student_dicts()"]),
    "EXECUTE": ("self nb resources", ["self.setup_kernel("]),
    "CREATE_ENGINE": ("url", []),
    "SCHEMA_VERSION": ("", ["'heads'"]),
}
# Their code that must go on calling what we replace, or giving what we read.
CALLERS = [
    (patches.api.Gradebook.__init__, "create_engine(db_url"),
    (patches.api.Gradebook.__init__, "get_alembic_version()"),
    (patches.formgrader.NbGraderAPI.autograde, "capture_log(app)"),
    (patches.formgrader.NbGraderAPI.get_submissions, "self.get_autograded_students("),
    (NotebookClient.setup_kernel, "self.create_kernel_manager()"),
    (ExchangeCollect._path_to_record, "'username': username, 'filename': filename"),
    (ExchangeCollect._sort_by_timestamp, "reverse=True"),
    (BaseConverter.start, "self.convert_notebooks()"),
]
ADVICE = "has changed. Read its new source, and then adapt coursepack/patches.py and this test"


def test_each_patch_is_described():
    found = {name for name, item in vars(patches).items() if isinstance(item, patches.Patch)}
    assert found == TARGETS.keys()


@pytest.mark.parametrize("name", TARGETS)
def test_its_target_is_as_we_know_it(name):
    original = getattr(patches, name).original
    parameters, fragments = TARGETS[name]
    given = " ".join(inspect.signature(original).parameters)
    assert given.startswith(parameters), f"{original.__qualname__} {ADVICE}"
    lacking = [fragment for fragment in fragments if fragment not in inspect.getsource(original)]
    assert not lacking, f"{original.__qualname__} {ADVICE}"


@pytest.mark.parametrize("function, fragment", CALLERS)
def test_their_code_still_comes_by_it(function, fragment):
    assert fragment in inspect.getsource(function), f"{function.__qualname__} {ADVICE}"


def test_a_patch_is_undone_after_an_error_too():
    with pytest.raises(ZeroDivisionError), patches.EXECUTE.replaced_by(print):
        assert Execute.preprocess is print
        raise ZeroDivisionError
    assert Execute.preprocess is patches.EXECUTE.original
