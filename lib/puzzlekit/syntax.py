"""Reads the syntax tree of a student's function, and of every helper that it can reach."""

import ast
import builtins
import dis
import functools
import itertools
import linecache
import os
import traceback
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType, MethodType

from .outcome import Line
from .session import blank_lines, namespace

DEEPEST_FRAME = 500
_FILLING_METHODS = ("append", "extend", "add", "update")

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass
class Function:
    """One of the student's own functions."""

    code: CodeType
    node: Definition
    uses: dict[str, object]  # what its global and enclosed names and its defaults stand for

    @property
    def name(self) -> str:
        return self.code.co_name

    @property
    def cell(self) -> ast.Module:
        return _cell(self.code)

    def line(self, node: ast.AST) -> Line:
        return quoted_line(self.code, getattr(node, "lineno", None))


def quoted_line(code: CodeType, number: int | None) -> Line:
    """A line of the student's cell with its number; without a number, the first of `code`."""
    number = number or code.co_firstlineno
    text = linecache.getline(code.co_filename, number).strip()
    cell = "".join(linecache.getlines(code.co_filename)).strip()
    return Line(number + blank_lines.get(cell, 0), text)


def reachable(start: object, skip: Collection[object] = ()) -> list[Function]:
    """The student's functions behind `start`, nearest first, without going into `skip`."""
    functions = []
    queue = [start]
    seen = {id(item): item for item in skip if item is not start}
    for item in queue:
        if id(item) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, FunctionType) and item.__globals__ is namespace():
            uses = _uses(item)
            queue += uses.values()
            functions += [Function(item.__code__, node, uses) for node in _nodes(item.__code__)]
        else:
            queue += parts(item)
    return functions


def used_names(name: str) -> list[str]:
    """The other global names that the student's function or class relies on, nearest first."""
    names = namespace()
    used = []
    for function in reachable(names.get(name)):
        used.append(function.code.co_qualname)
        used += [other for other, item in function.uses.items() if item is names.get(other)]
    return [other for other in dict.fromkeys(used) if other != name]


def places_of(error: BaseException) -> list[tuple[FrameType, int]]:
    """The notebook's own frames that the error came through, each with its line."""
    places = itertools.islice(traceback.walk_tb(error.__traceback__), DEEPEST_FRAME)
    return [(frame, number) for frame, number in places if frame.f_globals is namespace()]


def failing_node(error: BaseException, frame: FrameType) -> tuple[ast.AST | None, ast.Module]:
    """The expression at which the error arose in this frame, and the cell that it stands in."""
    place = error.__traceback__
    while place and place.tb_frame is not frame:
        place = place.tb_next
    cell = _cell(frame.f_code)
    span = list(frame.f_code.co_positions())[place.tb_lasti // 2] if place else None
    for node in [node for node in ast.walk(cell) if isinstance(node, ast.expr)]:
        if (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset) == span:
            return node, cell
    return None, cell


def needed_as_function(tree: ast.AST, nested: bool = True) -> list[ast.Name]:
    """The names that only make sense as a function or a type, where they stand."""
    parts: list[ast.expr] = []
    for node in ast.walk(tree) if nested else [tree]:
        match node:
            case ast.Call(ast.Name("isinstance"), [_, ast.Tuple(kinds)]):
                parts += kinds
            case ast.Call(ast.Name("isinstance"), [_, kind]):
                parts.append(kind)
            case ast.Call(ast.Name("map" | "filter"), [function, *_]):
                parts.append(function)
            case ast.Compare(ast.Call(ast.Name("type")), _, [kind]):
                parts.append(kind)
        if isinstance(node, ast.Call):
            parts += [node.func, *(word.value for word in node.keywords if word.arg == "key")]
    return [part for part in parts if isinstance(part, ast.Name)]


def is_defined(name: str) -> bool:
    """Whether a cell that has run has a `def` or a `class` of this name."""
    files = [entry for entry in linecache.cache.values() if len(entry) == 4]
    cells = [parse("".join(lines)) for _, _, lines, path in files if not os.path.exists(path)]
    return any(getattr(node, "name", "") == name for cell in cells for node in cell.body)


def methods(owner: object) -> dict[str, Function]:
    """The ordinary methods that the student wrote in this class."""
    items = vars(owner).items() if isinstance(owner, type) else []
    return {
        name: Function(item.__code__, node, _uses(item))
        for name, item in items
        if isinstance(item, FunctionType) and item.__globals__ is namespace()
        for node in _nodes(item.__code__)
    }


def parts(item: object) -> list[object]:
    """The callables inside a wrapper, a container, or one of the student's classes."""
    return [part for part in _contents(item) if callable(part) or isinstance(part, classmethod)]


def _contents(item: object) -> list[object]:
    if isinstance(item, functools.partial):
        return [item.func, *item.args, *item.keywords.values()]
    if isinstance(item, MethodType):
        return [item.__func__, type(item.__self__)]
    if isinstance(item, dict | list | tuple):
        return list(item.values() if isinstance(item, dict) else item)
    if wrapped := getattr(item, "__wrapped__", None):
        return [wrapped]
    if getattr(item, "__module__", None) != "__main__":
        return []
    if isinstance(item, type):
        return [*vars(item).values(), *item.__bases__]
    return [type(item)]


def is_skeleton(function: object) -> bool:
    """Whether a function or its code has only a docstring, `pass` or the skeleton's `raise`."""
    code = getattr(function, "__code__", function)
    return isinstance(code, CodeType) and any(map(is_blank, _nodes(code)))


def is_blank(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(is_blank(statement) for statement in body)
        case ast.Raise(exc=ast.Name(id=error) | ast.Call(func=ast.Name(id=error))):
            return error == "NotImplementedError"
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


def _nodes(code: CodeType) -> list[Definition]:
    """The definition that this code was compiled from; for lambdas, all those on its line."""
    nodes = [node for node in _definitions(_cell(code)) if first_line(node) == code.co_firstlineno]
    return [node for node in nodes if getattr(node, "name", "<lambda>") == code.co_name]


@functools.lru_cache(maxsize=64)
def _definitions(cell: ast.Module) -> list[Definition]:
    return [node for node in ast.walk(cell) if isinstance(node, Definition)]


def definitions_of(name: str, cell: ast.Module) -> Iterator[tuple[ast.AST, ast.FunctionDef]]:
    """Each `def` of this name, after the cell, class or function that it stands in."""
    for block in ast.walk(cell):
        if isinstance(block, ast.Module | ast.ClassDef | ast.FunctionDef):
            for node in block.body:
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    yield block, node


def filled(statement: ast.stmt) -> Iterator[str]:
    """The tables and classes that a top-level statement adds to."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.AugAssign(ast.Name(name)):
                yield name
            case ast.Attribute(ast.Name(name), attribute, context):
                if isinstance(context, ast.Store) or attribute in _FILLING_METHODS:
                    yield name


def bound_names(statement: ast.AST) -> Iterator[str]:
    """The global names that a top-level statement gives a value."""
    nodes = [statement]
    for node in nodes:  # which grows
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case _:
                nodes += ast.iter_child_nodes(node)


def first_line(node: ast.stmt | ast.expr) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno) if decorators else node.lineno


def _cell(code: CodeType) -> ast.Module:
    return parse("".join(linecache.getlines(code.co_filename)))


@functools.lru_cache(maxsize=64)
def parse(source: str) -> ast.Module:
    """The syntax tree of a cell, which is empty if it has a syntax error."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the student has seen them
            return ast.parse(source)
    except SyntaxError:
        return ast.Module([], [])


def _uses(function: FunctionType) -> dict[str, object]:
    code = function.__code__
    visible = vars(builtins) | namespace()
    uses = {name: visible.get(name) for name in global_names(code)}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            uses[name] = cell.cell_contents
    parameters = code.co_varnames[: code.co_argcount]
    defaults = function.__defaults__ or ()  # these belong to the last parameters
    uses.update(zip(reversed(parameters), reversed(defaults), strict=False))
    return uses | (function.__kwdefaults__ or {})


@functools.lru_cache(maxsize=256)
def global_names(code: CodeType) -> list[str]:
    # The compiler has already told local names from global ones.
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    names = [step.argval for step in dis.get_instructions(code) if step.opname in loads]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += global_names(constant)
    return names
