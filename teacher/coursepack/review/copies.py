"""Names the copies that are near certain. Short functions are often alike, so there is no score."""

import ast
import builtins
import hashlib
import io
import re
import tokenize
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from ..assignment import Assignment
from ..masters.cells import answer_names, grade_id
from ..submissions.parsing import Cell, Submission
from .own_code import OwnCode, Printed

# Work is substantial from this many nodes of its syntax tree: about four of Caesar's exercises.
SUBSTANTIAL = 250
NODES_A_WORD = 5  # own words are the same by chance far less often than code is
TELLING_WORDS = 15  # of the model's docstrings and comments
_NAMING_FIELDS = {ast.Name: "id", ast.arg: "arg", ast.keyword: "arg", ast.FunctionDef: "name"}


@dataclass
class Copy:
    students: list[str]
    reason: str


class Copies:
    def __init__(self, assignment: Assignment) -> None:
        self._answers = sorted(answer_names(assignment.master))
        self._handout = _words(" ".join(cell.source for cell in assignment.handout.cells))
        self._kept = {*self._answers, *vars(builtins)}
        cells = assignment.model.cells
        own = [Cell(c.source, c.cell_type == "code", grade_id(c), c.get("id", "")) for c in cells]
        model = self._statements(OwnCode(assignment, Submission(own)))
        self._model_prose, self._model_keys = set(self._prose(model)), self._keys(model)
        regions = (re.findall(r"BEGIN HIDDEN TESTS(.*?)END HIDDEN", c.source, re.S) for c in cells)
        self._hidden = {_words(text) for found in regions for text in found} - {""}
        self._of_model: list[Copy] = []
        self._groups: dict[str, list[str]] = defaultdict(list)

    def add(self, student: str, work: OwnCode) -> None:
        statements = self._statements(work)
        keys = self._keys(statements)
        if reason := self._from_model(work, statements, keys):
            self._of_model.append(Copy([student], reason))
        else:
            for key in keys:
                self._groups[key].append(student)

    def found(self, shares: dict[str, str]) -> list[Copy]:
        """`shares` gives each declared partner the student who hands in for them."""
        groups = {frozenset(group) for group in self._groups.values()}
        widest = [sorted(one) for one in groups if not any(one < other for other in groups)]
        reason = "the same code throughout, docstrings and comments too, apart from names"
        return self._of_model + [
            Copy(group, reason)
            for group in sorted(widest)
            if len({shares.get(student, student) for student in group}) > 1
        ]

    def _from_model(self, work: OwnCode, statements: list[Printed], keys: set[str]) -> str:
        handed_in = _words(" ".join(work.sources))
        if any(len(text.split()) >= TELLING_WORDS and text in handed_in for text in self._hidden):
            return "holds hidden tests of the master"
        if keys & self._model_keys:
            return "is the model solution, with its docstrings and comments"
        same, total = (
            self._model_prose.intersection(self._prose(statements)),
            len(self._model_prose),
        )
        if 2 * len(same) >= total and len(" ".join(same).split()) >= TELLING_WORDS:
            return f"has {len(same)} of the model's {total} docstrings and comments, word for word"
        return ""

    def _statements(self, work: OwnCode) -> list[Printed]:
        """The answers and their helpers, without skeletons and try-outs."""
        needed = [s for name in self._answers for s in work.needed(name, f"{name}-test")]
        own = [s for s in dict.fromkeys(needed) if s.is_own]
        return [s for s in own if s.code.started or not s.code.defines]

    def _prose(self, statements: list[Printed]) -> list[str]:
        """The docstrings and comments that the handout does not have."""
        texts = [_words(text) for statement in statements for text in _remarks(statement.text)]
        ours = ("begin solution", "end solution")
        return [text for text in texts if text not in self._handout and text not in ours]

    def _keys(self, statements: list[Printed]) -> set[str]:
        """Equal for equal work. A renaming may or may not have reached the comments, so two."""
        shapes, literal, renamed, size = [], [], [], 0
        for statement in statements:
            tree, names = _anonymous(statement, self._kept)
            prose = self._prose([statement])
            words = " ".join(prose).split()
            shapes.append(ast.dump(tree))
            literal.append(" ".join(words))
            renamed.append(" ".join(names.get(word, word) for word in words))
            size += sum(isinstance(node, ast.stmt | ast.expr) for node in ast.walk(tree))
            size += NODES_A_WORD * len(words)
        if size < SUBSTANTIAL:
            return set()
        wholes = (sorted(zip(shapes, prose, strict=True)) for prose in (literal, renamed))
        return {hashlib.sha256(ascii(whole).encode()).hexdigest() for whole in wholes}


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _remarks(source: str) -> list[str]:
    found = [node.value.value for node in ast.walk(ast.parse(source)) if _is_docstring(node)]  # type: ignore[attr-defined]
    with suppress(tokenize.TokenError, SyntaxError):
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        found += [token.string for token in tokens if token.type == tokenize.COMMENT]
    return found


def _is_docstring(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False


def _anonymous(statement: Printed, kept: set[str]) -> tuple[ast.Module, dict[str, str]]:
    """The tree with empty docstrings, and with a number for each name that the student chose."""
    tree, numbers = ast.parse(statement.text), dict[str, str]()
    nodes = list(ast.walk(tree))
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    chosen = {node.attr for node in stored if isinstance(node, ast.Attribute)}
    local = {node.id for node in stored if isinstance(node, ast.Name)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        field = "attr" if isinstance(node, ast.Attribute) else _NAMING_FIELDS.get(type(node), "")
        name = getattr(node, field, None) or ""
        is_chosen = name in chosen if field == "attr" else name in local or name not in kept
        if name and is_chosen:
            setattr(node, field, numbers.setdefault(name, f"#{len(numbers)}"))
        elif isinstance(node, ast.Expr) and _is_docstring(node):
            node.value = ast.Constant("")
    return tree, {name.lower(): number for name, number in numbers.items()}
