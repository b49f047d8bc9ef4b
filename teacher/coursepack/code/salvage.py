"""Keeps what can run of a cell with a syntax error: all but the statement or method that holds it.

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
_OPENS_BLOCK = re.compile(r"\s*(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_METHOD = re.compile(r"([ \t]+)def \w+ ?\( ?self\b")


def syntax_error(python: str) -> SyntaxError | None:
    """Compiling also finds what parsing does not, such as `break` outside a loop."""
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
    rest = "\n".join(cell.lines)
    return "" if syntax_error(rest) else rest


class _Cell:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._errors = 0

    def sift(self, first: int, stop: int, indent: str = "") -> None:
        """Judge the blocks at this indentation: the cell's statements, or a class's members."""
        starts = [n for n in range(first, stop) if self._starts_block(n, indent)]
        while first < stop:
            ends = [*(n for n in starts if n > first), stop]
            if self._errors >= MOST_ERRORS:
                end = self._drop(first, stop, indent)
            elif not indent and self.lines[first].startswith("class "):
                end = self._sift_class(first, ends)
            else:
                # A string, a bracket or a decorator runs on into what looks like the next block.
                sound = (n for n in ends[:MOST_BLOCKS_JOINED] if self._compiles(first, n, indent))
                end = next(sound, 0) or self._drop_broken(first, ends[0], indent)
            first = end

    def _starts_block(self, number: int, indent: str) -> bool:
        line = self.lines[number]
        is_method = bool(indent and _METHOD.match(line)) and _depth(line) < 2 * _depth(indent)
        return bool(_OPENS_BLOCK.match(line)) and (_depth(line) <= _depth(indent) or is_method)

    def _compiles(self, first: int, end: int, indent: str) -> bool:
        block = self.lines[first:end]
        if indent and _OPENS_BLOCK.match(block[0]) and _depth(block[0]) != _depth(indent):
            return False
        context = ["class C:", f"{indent}pass"] if indent else []
        return not syntax_error("\n".join([*context, *block, ""]))

    def _sift_class(self, first: int, ends: list[int]) -> int:
        """A class reaches to its last method, also past a line that slipped to the margin."""
        stop = next(n for n in ends if n == ends[-1] or self.lines[n].startswith("class "))
        methods = {n: m[1] for n in range(first, stop) if (m := _METHOD.match(self.lines[n]))}
        end = next(n for n in ends if n > max(methods, default=first))
        if self._compiles(first, end, ""):
            return end
        if not methods or syntax_error(f"{self.lines[first]}\n pass"):
            return self._drop(first, end, "")
        self.sift(first + 1, end, Counter(methods.values()).most_common(1)[0][0])
        return end

    def _drop_broken(self, first: int, end: int, indent: str) -> int:
        """A stray statement below a function, less indented than its body, is not part of it."""
        body = [n for n in range(first + 1, end) if _OPENS_BLOCK.match(self.lines[n])]
        depths = {n: _depth(self.lines[n]) for n in body}
        stray = next((n for n in body if depths[n] < depths[body[0]]), None)
        if stray is not None and self._compiles(first, stray, indent):
            rest = textwrap.dedent("\n".join(self.lines[stray:end]))
            if not syntax_error(rest):
                first = stray
        return self._drop(first, end, indent)

    def _drop(self, first: int, end: int, indent: str) -> int:
        self._errors += 1
        self.lines[first:end] = [""] * (end - first)
        if indent:
            self.lines[first] = f"{indent}pass"  # a class may not be empty
        return end


def _depth(line: str) -> int:
    spaced = line.expandtabs()
    return len(spaced) - len(spaced.lstrip())
