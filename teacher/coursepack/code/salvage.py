"""Keeps what can run of a cell with a syntax error: all but the statement or method with it.

A parser's error can lie lines away from its cause, so this never asks where it is. It cuts the cell
into blocks by indentation, and lets Python's own compiler judge each block. parso's recovery
does not serve: it spills a broken method's body into its class, and passes a stray `break`.
"""

import ast
import re
import textwrap
import warnings
from collections import Counter

MOST_ERRORS = 20
MOST_BLOCKS_JOINED = 200
# A line of code that does not go on with the statement above it, as `else:` or `)` does.
OPENS_BLOCK = re.compile(r"\s*(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_METHOD = re.compile(r"(?P<indent>[ \t]+)def \w+ ?\( ?self\b")


def syntax_error(python: str) -> SyntaxError | None:
    """The first error. Compiling finds more than parsing does, such as `break` outside a loop."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as a student's "\d"
            compile(python, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
    return None


def salvage(python: str) -> str:
    """The code with each broken block made blank. Every other line keeps its number."""
    cell = _Cell(python.split("\n"))
    cell.sift(0, len(cell.lines))
    salvaged = "\n".join(cell.lines)
    return "" if syntax_error(salvaged) else salvaged


class _Cell:
    """A cell's lines while they are sifted.

    A block is `lines[first:end]`. A method that deals with one returns its `end`.
    """

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._errors = 0

    def sift(self, first: int, stop: int, indent: str = "") -> None:
        """Judges the blocks at this indentation: the cell's statements, or a class's members."""
        starts = [number for number in range(first, stop) if self._starts_block(number, indent)]
        while first < stop:
            ends = [start for start in starts if start > first] + [stop]
            if self._errors >= MOST_ERRORS:
                first = self._drop(first, stop, indent)
            elif not indent and self.lines[first].startswith("class "):
                first = self._sift_class(first, ends)
            else:
                first = self._sift_block(first, ends, indent)

    def _starts_block(self, number: int, indent: str) -> bool:
        line = self.lines[number]
        if not OPENS_BLOCK.match(line):
            return False
        if _depth(line) <= _depth(indent):
            return True
        # So does a method that is indented too far, by less than a whole level.
        return bool(_METHOD.match(line)) and _depth(line) < 2 * _depth(indent)

    def _compiles(self, first: int, end: int, indent: str) -> bool:
        block = self.lines[first:end]
        if indent and OPENS_BLOCK.match(block[0]) and _depth(block[0]) != _depth(indent):
            return False
        context = ["class C:", f"{indent}pass"] if indent else []
        return not syntax_error("\n".join([*context, *block, ""]))

    def _sift_block(self, first: int, ends: list[int], indent: str) -> int:
        """Keeps the shortest block that compiles, or else drops the first one."""
        # A string, a bracket or a decorator runs on into what looks like the next block.
        for end in ends[:MOST_BLOCKS_JOINED]:
            if self._compiles(first, end, indent):
                return end
        return self._drop_broken(first, ends[0], indent)

    def _sift_class(self, first: int, ends: list[int]) -> int:
        """Sifts a class, which reaches to its last method, also past a line at the margin."""
        later_classes = [end for end in ends[:-1] if self.lines[end].startswith("class ")]
        stop = min(later_classes, default=ends[-1])
        method_indents = self._method_indents(first, stop)
        last_method = max(method_indents, default=first)
        end = min(end for end in ends if end > last_method)
        if self._compiles(first, end, ""):
            return end
        if not method_indents or syntax_error(f"{self.lines[first]}\n pass"):
            return self._drop(first, end, "")
        [(usual_indent, _)] = Counter(method_indents.values()).most_common(1)
        self.sift(first + 1, end, usual_indent)
        return end

    def _method_indents(self, first: int, stop: int) -> dict[int, str]:
        """The indentation of each method, by the number of its `def` line."""
        indents = {}
        for number in range(first, stop):
            if method := _METHOD.match(self.lines[number]):
                indents[number] = method["indent"]
        return indents

    def _drop_broken(self, first: int, end: int, indent: str) -> int:
        """Drops a broken block, or only its stray end if the function above that is sound."""
        stray = self._stray_line(first, end)
        if stray is not None and self._compiles(first, stray, indent):
            stray_code = textwrap.dedent("\n".join(self.lines[stray:end]))
            if not syntax_error(stray_code):
                return self._drop(stray, end, indent)
        return self._drop(first, end, indent)

    def _stray_line(self, first: int, end: int) -> int | None:
        """The first statement that is less indented than the block's body, so no part of it."""
        body_depth = None
        for number in range(first + 1, end):
            line = self.lines[number]
            if not OPENS_BLOCK.match(line):
                continue
            if body_depth is None:
                body_depth = _depth(line)
            elif _depth(line) < body_depth:
                return number
        return None

    def _drop(self, first: int, end: int, indent: str) -> int:
        self._errors += 1
        for number in range(first, end):
            if not self.lines[number].startswith("#"):  # a comment may be about the next function
                self.lines[number] = ""
        if indent:
            self.lines[first] = f"{indent}pass"  # a class may not be empty
        return end


def _depth(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.lstrip())
