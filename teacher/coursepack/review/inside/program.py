"""The code that a review prints and runs, read without running it."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from puzzlekit.session import namespace

FILE = "<review>"
# What any other module gives may depend on chance, the clock or the computer.
PREDICTABLE_MODULES = {
    *"__future__ abc bisect collections copy csv dataclasses enum fractions functools".split(),
    *"heapq itertools json math operator pathlib re statistics string typing unicodedata".split(),
}
UNPREDICTABLE = {"id", "hash", "input", "eval", "exec", "__import__", "get_ipython"}
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_ORDERLESS_METHODS = ("add", "update", "discard", "remove", "union", "intersection", "difference")


class Program:
    def __init__(self, statements: list[tuple[int, str]]) -> None:
        """Each top-level statement comes with the number of its first line."""
        trees = [ast.increment_lineno(ast.parse(text), first - 1) for first, text in statements]
        self._codes = [compile(tree, FILE, "exec") for tree in trees]
        self._nodes = [node for tree in trees for node in ast.walk(tree)]
        self._parents = {part: node for node in self._nodes for part in ast.iter_child_nodes(node)}
        self._definitions = [node for node in self._nodes if isinstance(node, ast.FunctionDef)]
        counts = Counter(node.name for node in self._definitions)
        # Only those that a question can point out by name.
        self.functions = {node.name: node for node in self._definitions if counts[node.name] == 1}
        self._imported = {name for node in self._nodes for name in _unpredictable_imports(node)}

    def load(self) -> dict[str, Any]:
        """Start the student's globals afresh, so that no earlier call has left anything behind."""
        names = namespace()
        names.clear()
        names["__name__"] = "__main__"
        for code in self._codes:
            with suppress(Exception):  # grading goes on past an error too
                exec(code, names)
        return names

    def is_in_function(self, line: int) -> bool:
        return any(line in lines_of(node) for node in self._definitions)

    def is_in(self, node: ast.AST, *blocks: type) -> bool:
        parent = self._parents[node]
        if isinstance(parent, ast.FunctionDef):
            return False
        return isinstance(parent, blocks) or self.is_in(parent, *blocks)

    def is_wrapped(self, name: str) -> bool:
        """A wrapper such as a cache may answer a call without running the function."""
        decorators = {ast.unparse(node) for node in self.functions[name].decorator_list}
        if decorators - {"staticmethod", "classmethod"}:
            return True
        words = map(_word, self._nodes)
        rebound = [node for node in self._nodes if isinstance(getattr(node, "ctx", 0), ast.Store)]
        return name in map(_word, rebound) or any("cache" in word for word in words)

    def unforeseeable(self, unseen_files: set[str], is_given_a_set: bool) -> set[int]:
        """The lines that a reader can't follow: chance, an unseen file, or the order of a set."""
        sets, lines = self._set_names(is_given_a_set), set[int]()
        for node in self._nodes:
            match node:
                case ast.Name(id=name) if name in UNPREDICTABLE or name in self._imported:
                    lines.add(node.lineno)
                case ast.Constant(value=str(name)) if name in unseen_files:
                    lines.add(node.lineno)
                case ast.ImportFrom() if "*" in _unpredictable_imports(node):
                    lines.add(node.lineno)
                case ast.expr() if is_set(node, sets) and self._shows_order(node):
                    lines.update(lines_of(node))
        return lines

    def _set_names(self, is_given_a_set: bool) -> set[str]:
        """Each variable, attribute or function that may hold or give a set."""
        names, known = {"set", "frozenset"}, 0
        while known < len(names):
            known = len(names)
            for node in self._nodes:
                if isinstance(node, ast.FunctionDef):
                    results = [part for part in ast.walk(node) if isinstance(part, ast.Return)]
                    if any(_has_set(result, names) for result in results):
                        names.add(node.name)
                    defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
                    if is_given_a_set or any(_has_set(default, names) for default in defaults):
                        names |= {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
                elif isinstance(node, _ASSIGNMENTS) and _has_set(node, names):
                    names |= {_word(target) for target in targets_of(node)}
        return names - {""}

    def _shows_order(self, node: ast.AST) -> bool:
        match parent := self._parents[node]:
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


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """Those that run in the function's own frame, outer ones first."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.stmt):
            yield part
        if not isinstance(part, ast.FunctionDef | ast.ClassDef | ast.expr):
            yield from statements_in(part)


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


def is_set(node: ast.AST, names: set[str]) -> bool:
    if isinstance(node, ast.BinOp):  # such as a.keys() & b.keys()
        views = [side.func for side in (node.left, node.right) if isinstance(side, ast.Call)]
        return any(_word(view) in ("keys", "items") for view in views)
    return isinstance(node, ast.Set | ast.SetComp) or _word(node) in names


def _has_set(node: ast.AST, names: set[str]) -> bool:
    return any(is_set(part, names) for part in ast.walk(node))


def _word(node: ast.AST) -> str:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word):
            return word
    return ""


def _unpredictable_imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            module = getattr(node, "module", None) or alias.name
            if module.partition(".")[0] not in PREDICTABLE_MODULES:
                yield alias.asname or alias.name.partition(".")[0]
