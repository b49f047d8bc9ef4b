"""The rules of an exercise, judged on its syntax tree."""

import ast
import graphlib
import linecache
import re
from collections.abc import Callable, Collection, Iterator

from . import notebook, recheck, session, student, texts
from .causes import Cause, Kind
from .language import tr
from .outcome import Failure, Group, Outcome
from .syntax import Function, filled, global_names, needed_as_function, parts, reachable

READY_MADE_SORTS = frozenset(
    {"sorted", "sort", "argsort", "sort_values", "SortedList", "PriorityQueue"}
    | {"nsmallest", "nlargest", "heapify", "heappush", "heappop"}
    | {"insort", "insort_left", "insort_right"}
)

# How the comments start that a student did not write, and a `def` that was switched off.
_NO_PROSE = r"(BEGIN|END) SOLUTION|(Write )?(?i:your code here)|Schrijf hier je code|def \w+\("

# Given the exercise's name and its functions, how they break the rule.
Rule = Callable[[str, list[Function]], Failure | None]


class Rules:
    """The rules for the function called `name`, in a cell below its test cell.

    The cell earns its `points` if the function passes its visible cases and keeps every rule.

    Example:
        def factorial(n):
            "Het product van 1 tot en met n."
            return n * factorial(n - 1) if n else 1

        test = Test("factorial", points=4)
        test.call(4).returns(24)
        test.score()

        Rules("factorial", points=1).no_loops().recursive().docstring().score()
    """

    def __init__(self, name: str, points: float) -> None:
        self.name = name
        self.points = points
        self._rules: list[Rule] = []

    def no_loops(self) -> "Rules":
        """Forbid `for` and `while`, in helpers too. Comprehensions are allowed."""
        return self._add(loop)

    def docstring(self) -> "Rules":
        """Demand a docstring. A helper needs none."""
        return self._add(_missing_docstring)

    def recursive(self) -> "Rules":
        """Demand that the function or a helper calls itself, directly or through another."""
        return self._add(missing_recursion)

    def comment_above(self) -> "Rules":
        """Demand a comment in words above the function, in the same cell."""
        return self._add(_missing_comment)

    def _add(self, rule: Rule) -> "Rules":
        self._rules.append(rule)
        return self

    def score(self) -> Outcome:
        """Judge the code. End the cell with this: the result is its score and its feedback."""
        return student.current.examine(self._recorded)

    def _recorded(self) -> Outcome:
        outcome = self._outcome()
        check = session.Check(self._outcome, outcome, is_rules=True)
        session.checks[self.name, outcome.title] = check
        return outcome

    def _outcome(self) -> Outcome:
        obstacle = self._not_ready()
        failures = [obstacle] if obstacle else student.current.ask(broken, self.name, self._rules)
        # Each failure needs a group to be shown in, and together they cost all points.
        groups = [
            Group(tr(texts.RULES), self.points / len(failures), failure=why) for why in failures
        ]
        title = tr("spelregels van {name}", name=self.name)
        return Outcome(self.name, title, groups or [Group(tr(texts.RULES), self.points)])

    def _not_ready(self) -> Failure | None:
        """Why the rules don't count yet."""
        test = session.tests().get(self.name)
        is_replaced = test and test.origin not in (None, student.current.ask(origin, self.name))
        if not test or (is_replaced and not notebook.is_live()):
            return Failure(Kind.BLOCKED, Cause.RUN_TEST_FIRST, {"name": self.name})
        if failure := recheck.now(self.name)[-1].groups[0].failure:
            kind = Kind.NOT_STARTED if failure.kind == Kind.NOT_STARTED else Kind.BLOCKED
            return Failure(kind, Cause.EXAMPLES_FIRST, {"name": self.name})
        return None


def origin(name: str) -> list[str]:
    """Where the function of this name was written, which tells it from another version."""
    codes = [function.code for function in reachable(session.namespace().get(name))[:1]]
    return [f"{code.co_filename}:{code.co_firstlineno}" for code in codes]


def broken(name: str, rules: list[Rule]) -> Iterator[Failure]:
    """How an exercise or its helpers break these rules. Another exercise answers for its own."""
    names = session.namespace()
    functions = reachable(names.get(name), skip=[names.get(other) for other in session.exercises])
    if functions:
        yield from filter(None, (rule(name, functions) for rule in rules))
    elif rules:
        yield Failure(Kind.RULE, Cause.NO_SOURCE, {"name": name})


def forbidden_use(banned: Collection[str], name: str, _: list[Function]) -> Failure | None:
    """The first use of a banned function, under whatever alias, also through another exercise."""
    functions = reachable(session.namespace()[name])
    # The student's own `sort` is no ready-made one.
    written = {function.name for function in functions}
    for function in functions:
        written |= {alias for alias, item in function.uses.items() if reachable(item)}
    banned = set(banned) - (written & READY_MADE_SORTS)
    for function in functions:
        for node in ast.walk(function.node):
            for used in _names_behind(node, function):
                if used in banned:
                    return Failure(Kind.RULE, Cause.FORBIDDEN, {"used": used}, function.line(node))
    return None


def _names_behind(node: ast.AST, function: Function) -> Iterator[str]:
    """The real names of the functions that a node may stand for."""
    match node:
        case ast.Name(id=name) if name in function.uses:
            item = function.uses[name]
            if item is None:
                yield name  # not defined yet
            yield from (getattr(part, "__name__", "") for part in [item, *parts(item)])
        case ast.Attribute(attr=name, ctx=ast.Load()) | ast.alias(name=name):
            yield name
        case ast.Call(func=func, args=[*_, ast.Constant(value=str(name))]):
            if ast.unparse(func).endswith(("getattr", "methodcaller")):
                yield name


def loop(name: str, functions: list[Function]) -> Failure | None:
    for function in functions:
        # A loop beside the function counts only if it fills a table that the function reads.
        called = {node.id for node in needed_as_function(function.node)}
        tables = set(global_names(function.code)) - called
        beside = [node for node in function.cell.body if tables.intersection(filled(node))]
        for node in [*ast.walk(function.node), *beside]:
            if isinstance(node, ast.For | ast.AsyncFor | ast.While):
                is_elsewhere = function.cell is not functions[0].cell and notebook.is_live()
                hint = tr(texts.LOOP_ELSEWHERE, name=function.name) if is_elsewhere else ""
                return Failure(Kind.RULE, Cause.LOOP, line=function.line(node), hint=hint)
    return None


def _main(name: str, functions: list[Function]) -> Function:
    """The exercise's own function, which a decorator may have wrapped."""
    return next((function for function in functions if function.name == name), functions[0])


def _missing_docstring(name: str, functions: list[Function]) -> Failure | None:
    node = _main(name, functions).node
    if not isinstance(node, ast.Lambda) and (ast.get_docstring(node) or "").strip():
        return None
    return Failure(Kind.RULE, Cause.NO_DOCSTRING, {"name": name})


def missing_recursion(
    name: str, functions: list[Function], given: Collection[str] = ()
) -> Failure | None:
    """The functions named in `given` are the handout's, unless the answer's cell has its own."""
    main = _main(name, functions)
    functions = [one for one in functions if one.name not in given or one.cell is main.cell]
    calls: dict[str, set[str]] = {}  # by caller; recursion is a cycle in this graph
    for function in functions:
        for node in ast.walk(function.node):
            match node:
                case ast.FunctionDef(name=caller) | ast.Assign([ast.Name(caller)], ast.Lambda()):
                    calls.setdefault(caller, set()).update(_callees(node, function))
        calls.setdefault(function.name, set()).update(_callees(function.node, function))
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError:
        return None
    return Failure(Kind.RULE, Cause.NOT_RECURSIVE, {"name": name}, main.line(main.node))


def _callees(tree: ast.AST, function: Function) -> Iterator[str]:
    """The names of the functions that this part of `function` calls or passes on."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name) if name in function.uses:
                if behind := reachable(function.uses[name]):
                    yield behind[0].name
            case ast.Call(ast.Name("map"), [ast.Name(name), *_]) | ast.Call(ast.Name(name)):
                yield name
            case ast.Call(ast.Attribute(attr=name)) if "." in function.code.co_qualname:
                yield name


def _missing_comment(name: str, functions: list[Function]) -> Failure | None:
    main = _main(name, functions)
    above = linecache.getlines(main.code.co_filename)[: main.node.lineno - 1]
    comments = [line.strip(" #\t\n") for line in above if line.lstrip().startswith("#")]
    if any(map(_is_prose, comments)):
        return None
    return Failure(Kind.RULE, Cause.NO_COMMENT, {"name": name})


def _is_prose(comment: str) -> bool:
    """Whether a comment is words, and not a marker or code that was switched off."""
    if re.match(_NO_PROSE, comment):
        return False
    try:
        ast.parse(comment)
    except SyntaxError:
        words = re.findall(r"[^\W\d]+", comment)
        return len(words) >= 2
    return bool(re.match(r"\w+ *:", comment))  # "strategie: frequenties" happens to be Python
