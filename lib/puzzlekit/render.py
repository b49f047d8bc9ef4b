"""Outcomes as HTML. Every text passes through `escape`, so a student's markup stays text."""

import os
import re
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from . import texts
from .causes import Cause, Kind
from .language import decimal, tr
from .outcome import MIME_TYPE, Failure, Group, Outcome

# A symbol as well as a colour, which not everyone can tell apart. The tints suit dark themes too.
Look = tuple[str, str]
GOOD = ("✓", "#009e73")
BAD = ("✗", "#d55e00")
WAITING = ("○", "#8a8a8a")
_PRE = "margin:0;padding:0;border:0;background:none;white-space:pre-wrap;word-break:break-word"
_MARK = '<mark style="background:#f0e442;color:#000;text-decoration:underline">{}</mark>'
_REMARK = re.compile(r"  \([^\n]*\)\Z")  # behind a value, such as "  (ongeveer)"
_ITEM = re.compile(
    r"\([^()]*\)(?:: [^,}]*)?"  # a tuple, with its value if it is a key: "(0, 2): 3"
    r"|[^,\[\]{} ][^,\[\]{}]*"  # another item, up to a comma or a bracket
    r"|.",  # what lies between the items
    re.DOTALL,
)


class Shown(Outcome):
    """What a test cell ends with. Jupyter shows its feedback, and nbgrader reads its score."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        plain = f"{self.score:g}"
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            # Validate wants the cell's full points, whatever they are now: a word earns those.
            plain = tr("geslaagd") if self.passed else "0"
        return {"text/plain": plain, "text/html": outcome_html(self), MIME_TYPE: asdict(self)}


@dataclass
class Html:
    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def prose(text: str) -> str:
    """The text as HTML, with what stands between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def box(look: Look, heading: str, body: str = "") -> str:
    symbol, colour = look
    style = f"border-left:5px solid {colour};background:{colour}18;padding:.4em .8em;margin:.3em 0"
    return (
        f'<div class="puzzlekit tex2jax_ignore mathjax_ignore" style="{style};line-height:1.5">'
        f"<b>{symbol} {prose(heading)}</b>{body}</div>"
    )


def status(outcome: Outcome, kinds: dict[Kind, str] | None = None) -> tuple[Look, str]:
    if outcome.passed:
        return GOOD, tr("alle controles geslaagd")
    kind = outcome.kinds[0]
    look = WAITING if kind in (Kind.NOT_STARTED, Kind.BLOCKED) else BAD
    return look, (kinds or {}).get(kind) or tr(texts.KINDS[kind])


def outcome_html(
    outcome: Outcome, reveal: bool = False, kinds: dict[Kind, str] | None = None
) -> str:
    """A test cell's feedback. `reveal` shows hidden cases too: for the instructor's eyes only."""
    look, summary = status(outcome, kinds)
    first = outcome.groups[0].failure
    if first and all(group.failure == first for group in outcome.groups):
        body = failure_html(first, with_case=reveal or not outcome.groups[0].hidden)
    elif outcome.kinds and any(group.hidden for group in outcome.groups):
        body = "".join(_group_html(group, reveal) for group in outcome.groups)
    else:
        body = "".join(failure_html(group.failure) for group in outcome.groups if group.failure)
    body += "".join(f"<div><i>{prose(remark)}</i></div>" for remark in outcome.remarks)
    return box(look, f"{outcome.title}: {summary}", body)


def _group_html(group: Group, reveal: bool) -> str:
    name = escape(tr("verborgen test: {name}", name=group.name) if group.hidden else group.name)
    points = decimal(group.points)
    if not group.failure:
        return f"<div>✓ {name} ({points}/{points})</div>"
    details = failure_html(group.failure, with_case=reveal or not group.hidden)
    heading = f"<b>✗ {name} (0/{points}).</b> {prose(group.reason)}"
    return f'<div>{heading}<div style="margin-left:1.2em">{details}</div></div>'


def failure_html(failure: Failure, with_case: bool = True) -> str:
    """The message above a table of details. Without the case, these give no hidden test away."""
    shows_case = with_case and failure.kind != Kind.NOT_STARTED
    fields = texts.LABELS if shows_case else ["line", "hint"]
    if not shows_case and failure.cause == Cause.REFUSED:  # an earlier call may be the cause
        fields = ["hint"]
    code = {field: escape(str(getattr(failure, field) or "")) for field in fields}
    if shows_case and failure.kind == Kind.WRONG_VALUE:
        code["expected"], code["result"] = _differences(failure.expected, failure.result)
    cells = {field: f'<pre style="{_PRE}">{html}</pre>' for field, html in code.items() if html}
    if "\n" in code.get("call", ""):  # a wrapped line would pass for the next statement
        cells["call"] = f'<pre style="{_PRE};white-space:pre;overflow-x:auto">{code["call"]}</pre>'
    for field in cells.keys() & {"note", "hint"}:  # these two are sentences
        cells[field] = f"<div>{prose(getattr(failure, field))}</div>"
    grid = "".join(f"<div>{tr(texts.LABELS[field])}</div>{cell}" for field, cell in cells.items())
    layout = "display:grid;grid-template-columns:6em 1fr;gap:.2em .5em;align-items:baseline"
    message = failure.message
    if with_case and failure.is_excerpt:
        message += f" {tr(texts.FIRST_DIFFERENCES)}"
    elif not with_case and failure.cause == Cause.WRONG_VALUE:  # it points at what is not shown
        message = ""
    return f'<div>{prose(message)}</div><div style="{layout}">{grid}</div>'


def _differences(expected: str, result: str) -> tuple[str, str]:
    """Both texts as HTML, marked where they differ. A value such as 12 or True gets no marks."""
    is_simple = not expected.startswith(("'", '"', "(", "[", "{")) and "\n" not in expected
    is_one_cut = expected.startswith("…", 1) != result.startswith("…", 1)
    if is_simple or is_one_cut or bool(_REMARK.search(expected)) != bool(_REMARK.search(result)):
        return escape(expected), escape(result)
    split = _ITEM.findall if expected.startswith(("[", "{")) else list
    left, right = split(expected), split(result)
    pairs = list(zip(left, right, strict=False))
    if len(left) != len(right):
        import difflib  # slow to import

        changes = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        pairs = [("".join(left[a:b]), "".join(right[c:d])) for _, a, b, c, d in changes]
    return "".join(_marked(*pair) for pair in pairs), "".join(_marked(b, a) for a, b in pairs)


def _marked(piece: str, other: str) -> str:
    return _MARK.format(escape(piece)) if piece and piece != other else escape(piece)
