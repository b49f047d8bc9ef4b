"""The code that a review prints and runs, read without running it."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from puzzlekit.session import namespace

FILE = "<review>"
# What any other module gives may depend on chance, the clock or the computer.
PREDICTABLE_MODULES = """__future__ abc bisect collections copy csv dataclasses enum fractions
    functools heapq itertools json math operator pathlib re statistics string typing
    unicodedata""".split()
UNPREDICTABLE = {"id", "hash", "input", "eval", "exec", "__import__", "get_ipython"}
SET_TYPES = {"set", "frozenset"}
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_EXITS = (ast.Return, ast.Raise, ast.Assert)
_ORDERLESS_METHODS = ("add", "update", "discard", "remove", "union", "intersection", "difference")


class Body:
    """One of the student's functions, line by line."""

    def __init__(self, function: ast.FunctionDef) -> None:
        statements = list(_statements_in(function))
        self.exits = [statement for statement in statements if isinstance(statement, _EXITS)]
        self.statement_at = {  # the innermost one
            line: statement for statement in statements for line in lines_of(statement)
        }
        # A tracer can't tell apart the statements in `if a: b` or `a; b`.
        per_line = Counter(line for statement in statements for line in _head(statement))
        self.on_own_lines = {
            statement
            for statement in statements
            if all(per_line[line] == 1 for line in _head(statement))
        }


class Program:
    def __init__(self, statements: list[tuple[int, str]], last_own_line: int) -> None:
        """Each top-level statement comes with the number of its first line."""
        trees = [ast.increment_lineno(ast.parse(text), first - 1) for first, text in statements]
        self._codes = [compile(tree, FILE, "exec") for tree in trees]
        self._nodes = [node for tree in trees for node in ast.walk(tree)]
        self._parents = {part: node for node in self._nodes for part in ast.iter_child_nodes(node)}
        self._imported = {name for node in self._nodes for name in _unpredictable_imports(node)}

        self._definitions = [node for node in self._nodes if isinstance(node, ast.FunctionDef)]
        counts = Counter(node.name for node in self._definitions)
        # Only those that a question can point out by name.
        self.functions = {node.name: node for node in self._definitions if counts[node.name] == 1}
        self.bodies = {  # only of the student's own
            name: Body(function)
            for name, function in self.functions.items()
            if function.lineno <= last_own_line
        }

    def load(self) -> dict[str, Any]:
        """Starts the student's globals afresh, so that no earlier call has left anything behind."""
        names = namespace()
        names.clear()
        names["__name__"] = "__main__"
        for code in self._codes:
            with suppress(Exception):  # grading goes on past an error too
                exec(code, names)
        return names

    def functions_at(self, *lines: int) -> set[str]:
        """The names of the functions and methods in which any of these lines stands."""
        wanted = set(lines)
        return {node.name for node in self._definitions if wanted.intersection(lines_of(node))}

    def is_in(self, node: ast.AST, *blocks: type) -> bool:
        """Whether a node lies in one of these kinds of block, within its own function."""
        parent = self._parents[node]
        if isinstance(parent, ast.FunctionDef):
            return False
        return isinstance(parent, blocks) or self.is_in(parent, *blocks)

    def is_wrapped(self, name: str) -> bool:
        """Whether a wrapper, such as a cache, may answer a call without running the function."""
        decorators = {ast.unparse(node) for node in self.functions[name].decorator_list}
        if decorators - {"staticmethod", "classmethod"}:
            return True
        is_rebound = any(is_stored(node) and word(node) == name for node in self._nodes)
        return is_rebound or any("cache" in word(node) for node in self._nodes)

    def unforeseeable(self, unseen_files: set[str], is_given_a_set: bool) -> set[int]:
        """The lines that a reader can't follow: chance, an unseen file, or the order of a set."""
        set_names = self._set_names(is_given_a_set)
        lines: set[int] = set()
        for node in self._nodes:
            match node:
                case ast.Name(id=name) if name in UNPREDICTABLE or name in self._imported:
                    lines.add(node.lineno)
                case ast.Constant(value=str(name)) if name in unseen_files:
                    lines.add(node.lineno)
                case ast.ImportFrom() if "*" in _unpredictable_imports(node):
                    lines.add(node.lineno)
                case ast.expr() if is_set(node, set_names) and self._shows_order(node):
                    lines.update(lines_of(node))
        return lines

    def _set_names(self, is_given_a_set: bool) -> set[str]:
        """Each variable, attribute or function that may be a set or give one."""
        names = set(SET_TYPES)
        while True:
            reached: set[str] = set()
            for node in self._nodes:
                reached.update(_names_that_get_a_set(node, names, is_given_a_set))
            if reached <= names:
                return names
            names |= reached

    def _shows_order(self, node: ast.AST) -> bool:
        """Whether the way in which this set is used may depend on its order."""
        parent = self._parents[node]
        match parent:
            case ast.Compare() | ast.Return() | ast.Expr() | ast.AnnAssign() | ast.If():
                return False
            case ast.UnaryOp() | ast.Call(func=ast.Name("len" | "sorted"), keywords=[]):
                return False
            case ast.Assign(targets=targets):
                return any(isinstance(target, ast.Tuple | ast.List) for target in targets)
            case ast.AugAssign(op=operator):
                return isinstance(operator, ast.Add)
            case ast.Call(func=function) if function is node:
                return self._shows_order(parent)
            case ast.Attribute(attr=method) if method in _ORDERLESS_METHODS:
                return self._shows_order(parent)
        return True


def lines_of(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _head(statement: ast.stmt) -> range:
    """A statement's lines, without those of the block below it."""
    match statement:
        case ast.If(test=last) | ast.While(test=last) | ast.For(iter=last):
            return range(statement.lineno, lines_of(last).stop)
    if hasattr(statement, "body"):
        return lines_of(statement)[:1]
    return lines_of(statement)


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements that run in a function's own frame, outer ones first."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.stmt):
            yield part
        if not isinstance(part, ast.FunctionDef | ast.ClassDef | ast.expr):
            yield from _statements_in(part)


def targets_of(node: ast.AST) -> list[ast.expr]:
    """The variables and attributes that a statement sets or adds to."""
    match node:
        case ast.Name() | ast.Attribute():
            return [node]
        case ast.Assign(targets=parts) | ast.Tuple(elts=parts) | ast.List(elts=parts):
            return [target for part in parts for target in targets_of(part)]
        case ast.AugAssign(target=part) | ast.AnnAssign(target=part) | ast.Subscript(value=part):
            return targets_of(part)
        case ast.Starred(value=part) | ast.Expr(value=ast.Call(func=ast.Attribute(value=part))):
            return targets_of(part)
    return []


def is_stored(node: ast.AST) -> bool:
    """Whether a node is being assigned to."""
    return isinstance(getattr(node, "ctx", None), ast.Store)


def is_set(node: ast.AST, set_names: set[str]) -> bool:
    """Whether a node may be a set, given the names that may be one or give one."""
    if isinstance(node, ast.BinOp):  # such as a.keys() & b.keys()
        called = [side.func for side in (node.left, node.right) if isinstance(side, ast.Call)]
        return any(word(method) in ("keys", "items") for method in called)
    return isinstance(node, ast.Set | ast.SetComp) or word(node) in set_names


def _has_set(node: ast.AST, set_names: set[str]) -> bool:
    return any(is_set(part, set_names) for part in ast.walk(node))


def _names_that_get_a_set(
    node: ast.AST, set_names: set[str], is_given_a_set: bool
) -> Iterator[str]:
    """The names to which an assignment or a definition may pass a set on."""
    if isinstance(node, _ASSIGNMENTS) and _has_set(node, set_names):
        yield from map(word, targets_of(node))
    elif isinstance(node, ast.FunctionDef):
        returns = [part for part in ast.walk(node) if isinstance(part, ast.Return)]
        if any(_has_set(statement, set_names) for statement in returns):
            yield node.name
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        if is_given_a_set or any(_has_set(default, set_names) for default in defaults):
            yield from (part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg))


def word(node: ast.AST) -> str:
    """The name of a variable or an attribute. Empty for any other node."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _unpredictable_imports(node: ast.AST) -> Iterator[str]:
    """The names that an import takes from modules that may be unpredictable."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return
    for alias in node.names:
        module = getattr(node, "module", None) or alias.name
        if _first_part(module) not in PREDICTABLE_MODULES:
            yield alias.asname or _first_part(alias.name)


def _first_part(dotted_name: str) -> str:
    return dotted_name.partition(".")[0]
