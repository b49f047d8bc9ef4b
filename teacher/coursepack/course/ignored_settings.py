"""nbgrader's settings that do nothing here, since coursepack takes over their steps."""

from .folder import Course
from .messages import listed

# Of these classes, no setting is used.
_CLASSES = """
    BaseConverter GenerateAssignment Autograde GenerateFeedback HTMLExporter TemplateExporter
    Execute ExecutePreprocessor NotebookClient LimitOutput OverwriteCells OverwriteKernelspec
    DeduplicateIds CheckCellMetadata SaveCells SaveAutoGrades GetGrades InstantiateTests
    IgnorePattern ClearAlwaysHiddenTests
""".split()
# Nor are these, in any class. The last three apply only to the exchange.
_NAMES = ("enabled", "include", "max_file_size", "notebook_id")
# nbgrader's own apps and flags set these, or switch them on, and that agrees with what we do.
_SET_BY_NBGRADER = "force no_database template_name extra_template_basedirs extra_template_paths"
_SET_BY_US = ("HTMLExporter", "preprocessors")
_ALWAYS_ON = ("create_student", "create_assignment", "enabled")


def warn_of_ignored_settings(course: Course) -> None:
    for class_name, settings in course.config.items():
        for name, value in settings.items() if isinstance(settings, dict) else []:
            is_harmless = name in _SET_BY_NBGRADER.split() or (name in _ALWAYS_ON and value is True)
            is_harmless |= (class_name, name) == _SET_BY_US
            if (class_name in _CLASSES or name in _NAMES) and not is_harmless:
                left = course.left_to_nbgrader()
                exception = f", except for {listed(left)}" if left else ""
                course.warn_once(
                    f"nbgrader's setting {class_name}.{name} is not used{exception}: "
                    "coursepack takes that step in its own way."
                )
