"""A question about a student's code, as data. The page puts it into words."""

from dataclasses import dataclass, field
from enum import StrEnum


class Ask(StrEnum):
    VARIABLE = "variable"  # its value after a line
    EXPRESSION = "expression"  # its value before a line
    EXIT = "exit"  # the line that ends a call
    ARGUMENTS = "arguments"  # of a later call
    COUNT = "count"  # of a function's calls


@dataclass
class Question:
    kind: Ask
    function: str
    answer: str
    steps: int  # how far one must follow the code
    call: int = 0  # which call of the function, from 1; 0 if there is just one
    line: int = 0
    turn: int = 0  # which pass through the line within that call, from 1; 0 outside a loop
    about: str = ""  # the variable, the expression or the parameters
    is_easy: bool = False  # only to be asked if there is nothing better
    case: str = ""  # the lines to run; the question is about the last
    needs: list[str] = field(default_factory=list)  # the names in the case, and what it calls
    files: dict[str, str] = field(default_factory=dict)  # the content of those that the case names
