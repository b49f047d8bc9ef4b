"""Names the copies that are near certain. Short functions are often alike, so there is no score."""

import ast
import builtins
import hashlib
import io
import re
import tokenize
from collections import defaultdict
from contextlib import suppress

from nbformat import NotebookNode

from ..code import Code
from ..code.dependencies import Statement
from ..master.assignment import Assignment
from ..master.optional_section import graded_part
from ..submission.parsing import Submission
from .listing import Listing

# Work is substantial from this many nodes of its syntax tree: about four of Caesar's exercises.
SUBSTANTIAL = 250
NODES_A_WORD = 5  # own words are the same by chance far less often than code is
TELLING_WORDS = 15  # of the model's docstrings and comments
_HIDDEN_REGION = re.compile(r"BEGIN HIDDEN TESTS(.*?)END HIDDEN", re.S)
_SOLUTION_MARKERS = ("begin solution", "end solution")


class Copies:
    """Compares each submission that is added with the master, and with the others."""

    def __init__(self, assignment: Assignment) -> None:
        self._given_names = {*assignment.skeletons, *vars(builtins)}  # no student chose these
        self._handout = _words(" ".join(cell.source for cell in assignment.handout.cells))
        self._hidden_tests = _hidden_tests(assignment.model)
        model = _started(Listing(assignment, Submission.of(graded_part(assignment.model))))
        self._model_prose = set(self._prose(model))
        self._model_fingerprints = self._fingerprints(model)
        self._from_master: dict[str, str] = {}  # the reason, by student
        self._groups: dict[str, set[str]] = defaultdict(set)  # the students, by fingerprint

    def add(self, student: str, submission: Submission, listing: Listing) -> None:
        statements = _started(listing)
        fingerprints = self._fingerprints(statements)
        reason = self._likeness_to_master(submission, statements, fingerprints)
        if reason:
            self._from_master[student] = reason
        else:
            for fingerprint in fingerprints:
                self._groups[fingerprint].add(student)

    def found(self) -> list[str]:
        """A line for each copy so far. A group that lies within another is left out."""
        copies = [f"{student}: {reason}" for student, reason in sorted(self._from_master.items())]
        groups = {frozenset(group) for group in self._groups.values() if len(group) > 1}
        widest = [sorted(group) for group in groups if not any(group < other for other in groups)]
        reason = "the same code, docstrings and comments throughout, apart from names"
        return copies + [f"{', '.join(group)}: {reason}" for group in sorted(widest)]

    def _likeness_to_master(
        self, submission: Submission, statements: list[Statement], fingerprints: set[str]
    ) -> str:
        """What shows that the student has seen the master. Empty if nothing does."""
        submitted = _words(" ".join(cell.source for cell in submission.cells))
        if any(_is_telling(text) and text in submitted for text in self._hidden_tests):
            return "contains hidden tests of the master"
        if fingerprints & self._model_fingerprints:
            return "is the model solution, with its docstrings and comments"
        same = self._model_prose.intersection(self._prose(statements))
        total = len(self._model_prose)
        if 2 * len(same) >= total and _is_telling(" ".join(same)):
            return f"has {len(same)} of the model's {total} docstrings and comments, word for word"
        return ""

    def _prose(self, statements: list[Statement]) -> list[str]:
        """The words of each docstring and comment that the handout does not have."""
        remarks = []
        for statement in statements:
            remarks += _docstrings(statement.text) + _comments(statement.text)
        texts = map(_words, remarks)
        return [
            text for text in texts if text not in self._handout and text not in _SOLUTION_MARKERS
        ]

    def _fingerprints(self, statements: list[Statement]) -> set[str]:
        """Digests that are equal for work that differs only in names, order and layout.

        There are two, since a renaming may or may not have reached the comments. Work that is not
        substantial has none.
        """
        with_literal_prose = []
        with_renamed_prose = []
        size = 0
        for statement in statements:
            tree, numbers = _anonymous(statement, self._given_names)
            shape = ast.dump(tree)
            words = " ".join(self._prose([statement])).split()
            renamed = [numbers.get(word, word) for word in words]
            with_literal_prose.append((shape, " ".join(words)))
            with_renamed_prose.append((shape, " ".join(renamed)))
            size += sum(isinstance(node, ast.stmt | ast.expr) for node in ast.walk(tree))
            size += NODES_A_WORD * len(words)
        if size < SUBSTANTIAL:
            return set()
        return {_digest(with_literal_prose), _digest(with_renamed_prose)}


def _hidden_tests(model: NotebookNode) -> set[str]:
    """The words of each hidden region."""
    return {_words(text) for cell in model.cells for text in _HIDDEN_REGION.findall(cell.source)}


def _started(listing: Listing) -> list[Statement]:
    """The answers and their helpers, without skeletons."""
    codes = {statement: Code.of(statement.text) for statement in listing.statements}
    return [statement for statement, code in codes.items() if code.started or not code.defines]


def _is_telling(words: str) -> bool:
    return len(words.split()) >= TELLING_WORDS


def _digest(parts: list[tuple[str, str]]) -> str:
    return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()


def _words(text: str) -> str:
    """The text in lower case, without punctuation and layout."""
    return " ".join(re.findall(r"\w+", text.lower()))


def _docstrings(source: str) -> list[str]:
    """Every string that is a statement by itself, wherever it stands."""
    texts = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(value=ast.Constant(value=str(text))):
                texts.append(text)
    return texts


def _comments(source: str) -> list[str]:
    with suppress(tokenize.TokenError, SyntaxError):
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        return [token.string for token in tokens if token.type == tokenize.COMMENT]
    return []


def _anonymous(statement: Statement, given_names: set[str]) -> tuple[ast.Module, dict[str, str]]:
    """The tree with empty docstrings, and with a number for each name that the student chose.

    It also gives those numbers, by the name in lower case.
    """
    tree = ast.parse(statement.text)
    nodes = list(ast.walk(tree))
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    own_attributes = {node.attr for node in stored if isinstance(node, ast.Attribute)}
    variables = {node.id for node in stored if isinstance(node, ast.Name)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    kept = given_names - variables - parameters
    numbers: dict[str, str] = {}

    def number_for(name: str) -> str:
        return numbers.setdefault(name, f"#{len(numbers)}")

    for node in nodes:
        match node:
            case ast.Attribute(attr=name) if name in own_attributes:
                node.attr = number_for(name)
            case ast.Name(id=name) if name not in kept:
                node.id = number_for(name)
            case ast.arg(arg=name) | ast.keyword(arg=str(name)) if name not in kept:
                node.arg = number_for(name)
            case ast.FunctionDef(name=name) if name not in kept:
                node.name = number_for(name)
            case ast.Expr(value=ast.Constant(value=str())):
                node.value = ast.Constant("")
    return tree, {name.lower(): number for name, number in numbers.items()}
