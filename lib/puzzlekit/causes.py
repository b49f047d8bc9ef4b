"""Why a check fails, as data. Stored outcomes have these values, and `texts` has their words."""

from enum import StrEnum, auto


class Kind(StrEnum):
    """The sort of failure, which heads the feedback."""

    NOT_STARTED = "not_started"
    MISSING = "missing"
    MISSPELT = "misspelt"
    OLD_CODE = "old_code"
    PRINTED = "printed"
    WRONG_TYPE = "wrong_type"
    WRONG_VALUE = "wrong_value"
    EXCEPTION = "exception"
    RECURSION = "recursion"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    EXIT = "exit"
    RULE = "rule"
    BLOCKED = "blocked"
    GRADER_FAULT = "grader_fault"


# Code that failed in one of these ways is not run again.
RUNAWAY = {Kind.TIMEOUT, Kind.MEMORY, Kind.EXIT}


class Cause(StrEnum):
    """What exactly is wrong."""

    # Code that is not there to be tested
    NOT_STARTED = auto()
    UNFINISHED = auto()
    LEFTOVER_RAISE = auto()
    CELL_FAILED = auto()
    NO_LONGER_WRITTEN = auto()
    CELL_REMOVED = auto()
    TWICE = auto()
    OUTSIDE_CLASS = auto()
    INSIDE_FUNCTION = auto()
    FILE_CHANGED = auto()
    FILE_MISSING = auto()
    SYNTAX_ERROR = auto()
    MISSING = auto()
    MISSPELT = auto()
    MISSPELT_BESIDE = auto()
    # A mistake with a name
    NAME_TAKEN = auto()
    BUILT_IN_REPLACED = auto()
    LOCAL_NAME = auto()
    NOT_A_FUNCTION = auto()
    ROUND_BRACKETS = auto()
    NO_SELF_PARAMETER = auto()
    NO_SELF_ATTRIBUTE = auto()
    METHOD_HIDDEN = auto()
    NOT_CALLED = auto()
    NAME_MISSPELT = auto()
    NAME_FROM_ABOVE = auto()
    NAME_WITHOUT_VALUE = auto()
    # A wrong result
    PRINTED = auto()
    BASE_CASE_PRINTS = auto()
    RETURN_IN_LOOP = auto()
    NOTHING_RETURNED = auto()
    WRONG_TYPE = auto()
    WRONG_INNER_TYPE = auto()
    WRONG_VALUE = auto()
    WRONG_OUTPUT = auto()
    NOTHING_PRINTED = auto()
    RETURNED_NOT_PRINTED = auto()
    NO_MORE_INPUT = auto()
    NOT_RAISED = auto()
    ERROR_RETURNED = auto()
    REFUSED = auto()
    WRONG_MESSAGE = auto()
    # Code that does not run to its end
    EXCEPTION = auto()
    RECURSION = auto()
    TIMEOUT = auto()
    MEMORY = auto()
    EXIT = auto()
    TOO_SLOW = auto()
    NOT_TRIED = auto()
    GRADER_FAULT = auto()
    # Rules
    RUN_TEST_FIRST = auto()
    EXAMPLES_FIRST = auto()
    NO_SOURCE = auto()
    LOOP = auto()
    FORBIDDEN = auto()
    NOT_RECURSIVE = auto()
    NO_DOCSTRING = auto()
    NO_COMMENT = auto()
    # A test cell with plain asserts
    ASSERT_FAILS = auto()
    HIDDEN_ASSERT_FAILS = auto()
    PARTLY_RIGHT = auto()
    # Figures
    CANNOT_DRAW = auto()
    FIGURE_MISFIT = auto()
    # Only words, as the releases up to 1.3.0 stored them, or as the feedback page puts a cause.
    STORED = auto()


# These say what to change, so a tip that guesses from the result could only mislead.
SETTLED = {
    Cause.NAME_TAKEN,
    Cause.BUILT_IN_REPLACED,
    Cause.LOCAL_NAME,
    Cause.NOT_A_FUNCTION,
    Cause.ROUND_BRACKETS,
    Cause.NO_SELF_PARAMETER,
    Cause.NO_SELF_ATTRIBUTE,
    Cause.METHOD_HIDDEN,
    Cause.NOT_CALLED,
    Cause.NAME_MISSPELT,
    Cause.NAME_WITHOUT_VALUE,
    Cause.PRINTED,
    Cause.BASE_CASE_PRINTS,
}
