"""Slips that the syntax tree shows in code that has failed, whatever the failure looks like."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import replace
from types import FunctionType
from typing import TypeGuard

from .causes import SETTLED, Cause, Kind
from .outcome import Failure
from .session import namespace
from .syntax import Function, methods, needed_as_function, reachable

_WRONG_RESULT = (Kind.PRINTED, Kind.WRONG_TYPE, Kind.WRONG_VALUE)
_CRASH = (Kind.EXCEPTION, Kind.RECURSION)
_ABOUT_OUTPUT = (Cause.WRONG_OUTPUT, Cause.NOTHING_PRINTED, Cause.RETURNED_NOT_PRINTED)


def refined(failure: Failure, name: str) -> Failure:
    """The failure of the function or `Class.method` of this name, with the slip behind it."""
    if failure.kind not in _WRONG_RESULT + _CRASH:
        return failure
    is_guess = failure.cause == Cause.PRINTED and not failure.line  # from its output alone
    if failure.cause in SETTLED and not is_guess:
        return replace(failure, hint="")
    owner = namespace().get(name.partition(".")[0])
    functions = _involved(owner, name.partition(".")[2])
    slips = [
        *_method_slips(failure, owner, functions),
        *_printing(failure, functions),
        *_taken_names(failure, functions),
        *_early_returns(failure, functions),
    ]
    if slips:
        slip = slips[0]
        is_print = slip.cause in (Cause.PRINTED, Cause.BASE_CASE_PRINTS)
        return replace(
            failure,
            kind=Kind.PRINTED if is_print else failure.kind,
            cause=slip.cause,
            about=slip.about,
            line=slip.line,
            hint="" if slip.cause in SETTLED else failure.hint,
        )
    if is_guess and functions and _returns(functions[0].node):  # what it printed was no answer
        return replace(failure, kind=Kind.WRONG_TYPE, cause=Cause.NOTHING_RETURNED)
    return failure


def _involved(owner: object, method: str) -> list[Function]:
    """The function or method, and then each helper and other method that it names."""
    if not method:
        return reachable(owner)
    own = methods(owner)
    names = [method]
    for name in names:  # which grows
        nodes = ast.walk(own[name].node) if name in own else []
        named = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        names += [other for other in dict.fromkeys(named) if other in own and other not in names]
    return reachable([getattr(owner, name, None) for name in names], skip=[owner])


def _slip(cause: Cause, function: Function, node: ast.AST, name: str = "") -> Failure:
    return Failure(Kind.EXCEPTION, cause, {"name": name or function.name}, function.line(node))


def _printing(failure: Failure, functions: list[Function]) -> Iterator[Failure]:
    """A `print` where the caller needs a `return`."""
    is_other_error = failure.kind == Kind.EXCEPTION and "None" not in failure.result
    if failure.cause in _ABOUT_OUTPUT:
        return
    for function in functions:
        is_tested = function is functions[0]
        is_recursive = function.name in function.uses and function.name in _named(function.node)
        is_needed = any(function.name in _named(other.node, for_value=True) for other in functions)
        is_needed |= is_tested and failure.kind == Kind.PRINTED
        if not isinstance(function.node, ast.FunctionDef):
            continue
        # Python's own words for the error name the type.
        if (
            is_needed
            and not is_other_error
            and ("None" in failure.result or not _returns(function.node))
        ):
            yield from (_slip(Cause.PRINTED, function, node) for node in answer_prints(function))
        if is_recursive and failure.kind in _CRASH and (node := _base_case_print(function.node)):
            yield _slip(Cause.BASE_CASE_PRINTS, function, node)


def answer_prints(function: Function) -> list[ast.stmt]:
    """The prints that end a function, or the last one if it never returns anything."""
    if isinstance(function.node, ast.Lambda):
        return []
    ending = [node for node in _last_statements(function.node.body) if _is_print(node)]
    if ending or _returns(function.node):
        return ending
    nodes = [node for node in ast.walk(function.node) if isinstance(node, ast.stmt)]
    return sorted(filter(_is_print, nodes), key=lambda node: node.lineno)[-1:]


def _last_statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements after which this block ends the function."""
    for statement, following in zip(body, [*body[1:], None], strict=False):
        is_last = following is None or _returns_nothing(following)
        if isinstance(statement, ast.If):
            for branch in (statement.body, statement.orelse):
                if is_last or any(isinstance(node, ast.Return) for node in branch):
                    yield from _last_statements(branch)
        elif is_last or isinstance(statement, ast.Return):
            yield statement


def _returns_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(None | ast.Constant(None)):
            return True
    return False


def _base_case_print(definition: ast.FunctionDef) -> ast.stmt | None:
    """The print in a first `if` that has no way out, so the recursion goes on below it."""
    for statement in definition.body:
        match statement:
            case ast.If(ast.Compare() | ast.UnaryOp() | ast.BoolOp(), [only], []):
                return only if _is_print(only) and not _has_base_case(definition) else None
    return None


def _has_base_case(definition: ast.FunctionDef) -> bool:
    return any(definition.name not in _named(node) for node in _returns(definition))


def _is_print(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))) | ast.Return(ast.Call(ast.Name("print"))):
            return True
    return False


def _returns(tree: ast.AST) -> list[ast.Return]:
    """The returns of a value."""
    returns = [node for node in ast.walk(tree) if isinstance(node, ast.Return)]
    return [node for node in returns if node.value and not _is_print(node)]


def _named(tree: ast.AST, for_value: bool = False) -> set[str]:
    """The names and attributes in a tree. A call that is a whole statement is not for its value."""
    nodes = list(ast.walk(tree))
    if for_value:
        unused = [getattr(node.value, "func", None) for node in nodes if isinstance(node, ast.Expr)]
        nodes = [node for node in nodes if node not in unused]
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}


def _is_method(node: ast.AST | None, owner: object) -> TypeGuard[ast.Attribute]:
    """Whether this is `self.name`, with the name of one of the class's methods."""
    match node:
        case ast.Attribute(ast.Name("self"), name):
            return isinstance(getattr(owner, name, None), FunctionType)
    return False


def _hiding(owner: object) -> dict[str, Failure]:
    """By name, each attribute that takes the place of a method."""
    return {
        node.attr: _slip(Cause.METHOD_HIDDEN, method, node, node.attr)
        for method in methods(owner).values()
        for node in ast.walk(method.node)
        if _is_method(node, owner) and isinstance(node.ctx, ast.Store)
    }


def _method_slips(failure: Failure, owner: object, functions: list[Function]) -> Iterator[Failure]:
    """A method that an attribute hides, and one that stands for its result without brackets."""
    hidden = _hiding(owner)
    for function in functions:
        if function.name in hidden and failure.about.get("error") == "TypeError":
            yield hidden[function.name]
        for node in _used_as_data(function.node):
            if _is_method(node, owner) and node.attr not in hidden:
                yield _slip(Cause.NOT_CALLED, function, node, node.attr)


def _used_as_data(tree: ast.AST) -> Iterator[ast.AST | None]:
    """The expressions that stand where a function is of no use."""
    for node in ast.walk(tree):
        match node:
            case ast.BoolOp() | ast.UnaryOp() | ast.Compare() | ast.Subscript() | ast.Attribute():
                yield from ast.iter_child_nodes(node)
            case ast.If(part) | ast.Return(part) | ast.For(_, part) | ast.comprehension(_, part):
                yield part


def _taken_names(failure: Failure, functions: list[Function]) -> Iterator[Failure]:
    """A built-in that has become a variable. `type(x) is list` gives no error for that."""
    for function in functions:
        for node in needed_as_function(function.node):
            is_global = node.id in namespace() and node.id in function.uses
            if is_global and node.id in vars(builtins) and not callable(function.uses[node.id]):
                yield Failure(failure.kind, Cause.NAME_TAKEN, {"name": node.id})


def _early_returns(failure: Failure, functions: list[Function]) -> Iterator[Failure]:
    """A loop that can't get to its second round."""
    for function in functions if failure.cause == Cause.WRONG_VALUE else []:
        for loop in ast.walk(function.node):
            if not isinstance(loop, ast.For | ast.While):
                continue
            may_go_on = any(isinstance(part, ast.Continue) for part in ast.walk(loop))
            if not may_go_on and (node := _certain_return(loop.body)):
                yield _slip(Cause.RETURN_IN_LOOP, function, node)


def _certain_return(body: list[ast.stmt]) -> ast.stmt | None:
    match body[-1:]:
        case [ast.Return()]:
            return body[-1]
        case [ast.If(_, yes, no)]:
            return _certain_return(yes) and _certain_return(no)
    return None
