"""nbgrader's settings that do nothing here, since coursepack takes over their steps."""

from collections.abc import Iterator

from . import Course
from .messages import listed

_CONVERTERS = "BaseConverter GenerateAssignment Autograde GenerateFeedback"
_OWN_STEPS = "coursepack replaces these steps with its own"
# A row has nbgrader's classes, their settings ("*" for all), and what happens instead.
IGNORED = [
    (_CONVERTERS, "pre_convert_hook post_convert_hook", "coursepack calls no hooks"),
    (_CONVERTERS, "preprocessors sanitize_preprocessors autograde_preprocessors", _OWN_STEPS),
    (_CONVERTERS, "exporter_class", _OWN_STEPS),
    (_CONVERTERS, "permissions", "files follow your umask and `groupshared`"),
    ("Autograde", "exclude_overwriting", "only the student's code is taken from a submission"),
    ("Autograde", "create_student", "everyone who submitted is added to the gradebook"),
    ("GenerateAssignment", "create_assignment", "the assignment is added to the gradebook"),
    (
        "Execute ExecutePreprocessor NotebookClient",
        "*",
        "coursepack grades without a kernel, and with its own limits",
    ),
    ("LimitOutput", "*", "coursepack grades with its own limits"),
    ("OverwriteCells OverwriteKernelspec DeduplicateIds CheckCellMetadata", "*", _OWN_STEPS),
    ("SaveCells SaveAutoGrades GetGrades InstantiateTests IgnorePattern", "*", _OWN_STEPS),
    ("ClearAlwaysHiddenTests", "*", "the feedback never shows a test's code"),
    ("NbGraderPreprocessor ClearSolutions ClearHiddenTests LockCells", "enabled", _OWN_STEPS),
    ("HTMLExporter TemplateExporter", "*", "the feedback page has its own template"),
    ("CourseDirectory", "include max_file_size", "it applies only to the exchange"),
    ("CourseDirectory", "notebook_id", "an assignment is one notebook"),
]
# These are harmless: nbgrader's own apps and flags set them, and they agree with what we do.
_AGREED_VALUES = {"create_student": True, "create_assignment": True, "enabled": True}
_SET_BY_NBGRADER = {"template_name", "extra_template_basedirs", "extra_template_paths"}


def _ignored_settings(course: Course) -> dict[str, str]:
    """The settings in use that do nothing, each with what happens instead."""
    unused = {}
    for classes, names, instead in IGNORED:
        for class_name in classes.split():
            for name in _settings_in_use(course, class_name):
                if names == "*" or name in names.split():
                    unused[f"{class_name}.{name}"] = instead
    return unused


def _settings_in_use(course: Course, class_name: str) -> Iterator[str]:
    """The names that the course sets for one of nbgrader's classes, without the harmless ones."""
    for name, value in course.config.get(class_name, {}).items():
        is_agreed = name in _AGREED_VALUES and value == _AGREED_VALUES[name]
        if not is_agreed and name not in _SET_BY_NBGRADER:
            yield name


def warn_of_ignored_settings(course: Course) -> None:
    for setting, instead in _ignored_settings(course).items():
        left = course.left_to_nbgrader()
        exception = f", except for {listed(left)}" if left else ""
        course.warn_once(f"nbgrader's setting {setting} is not used{exception}: {instead}.")
