"""Outcomes as HTML. Every text passes through `escape`, so a student's markup stays text."""

import difflib
import os
import re
from html import escape
from typing import NamedTuple

from . import texts
from .outcome import Failure, Group, Kind, Outcome


class Look(NamedTuple):
    symbol: str  # as well as a colour, which not everyone can tell apart
    colour: str  # whose tint works on light and dark themes


GOOD = Look("✓", "#009e73")
BAD = Look("✗", "#d55e00")
WAITING = Look("○", "#8a8a8a")
_PRE = "margin:0;padding:0;border:0;background:none;white-space:pre-wrap;word-break:break-word"
_MARK = '<mark style="background:#f0e442;color:#000;text-decoration:underline">{}</mark>'
_REMARK = re.compile(r"  \([^\n]*\)\Z")  # behind a value, such as "  (ongeveer)"
_ITEM = re.compile(
    r"\([^()]*\)(?:: [^,}]*)?"  # a tuple, with its value if it is a key: "(0, 2): 3"
    r"|[^,\[\]{} ][^,\[\]{}]*"  # another item, up to a comma or a bracket
    r"|.",  # what lies between the items
    re.DOTALL,
)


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


def status(outcome: Outcome) -> tuple[Look, str]:
    if outcome.passed:
        return GOOD, texts.ALL_PASSED
    kind = outcome.kinds[0]
    look = WAITING if kind in (Kind.NOT_STARTED, Kind.BLOCKED) else BAD
    return look, texts.KINDS[kind]


def outcome_html(outcome: Outcome, reveal: bool = False) -> str:
    """A test cell's feedback. `reveal` shows hidden cases too: for the instructor's eyes only."""
    look, summary = status(outcome)
    first = outcome.groups[0].failure
    if first and all(group.failure == first for group in outcome.groups):
        body = failure_html(first, with_case=reveal or not outcome.groups[0].hidden)
    elif any(group.hidden for group in outcome.groups):
        body = "".join(_group_html(group, reveal) for group in outcome.groups)
    else:
        body = "".join(failure_html(group.failure) for group in outcome.groups if group.failure)
    body += "".join(f"<div><i>{prose(remark)}</i></div>" for remark in outcome.remarks)
    return box(look, f"{outcome.title}: {summary}", body)


def _group_html(group: Group, reveal: bool) -> str:
    name = escape(f"{texts.HIDDEN}: {group.name}" if group.hidden else group.name)
    points = f"{round(group.points, 2):g}".replace(".", ",")
    if not group.failure:
        return f"<div>{GOOD.symbol} {name} ({points}/{points})</div>"
    details = failure_html(group.failure, with_case=reveal or not group.hidden)
    heading = f"<b>{BAD.symbol} {name} (0/{points}).</b> {prose(group.reason)}"
    return f'<div>{heading}<div style="margin-left:1.2em">{details}</div></div>'


def failure_html(failure: Failure, with_case: bool = True) -> str:
    """The message above a table of details. Without the case, these give no hidden test away."""
    shows_case = with_case and failure.kind != Kind.NOT_STARTED
    fields = texts.LABELS if shows_case else ["line", "hint"]
    code = {field: escape(getattr(failure, field)) for field in fields}
    if shows_case and failure.kind == Kind.WRONG_VALUE:
        code["expected"], code["result"] = _differences(failure.expected, failure.result)
    cells = {field: f'<pre style="{_PRE}">{html}</pre>' for field, html in code.items() if html}
    if "\n" in code.get("call", ""):  # a wrapped line would pass for the next statement
        cells["call"] = f'<pre style="{_PRE};white-space:pre;overflow-x:auto">{code["call"]}</pre>'
    for field in cells.keys() & {"note", "hint"}:  # these two are sentences
        cells[field] = f"<div>{prose(getattr(failure, field))}</div>"
    grid = "".join(f"<div>{texts.LABELS[field]}</div>{cell}" for field, cell in cells.items())
    layout = "display:grid;grid-template-columns:6em 1fr;gap:.2em .5em;align-items:baseline"
    message = failure.message
    if not with_case:  # these point at values that are not shown
        message = message.removeprefix(texts.WRONG_VALUE).removesuffix(texts.FIRST_DIFFERENCES)
    return f'<div>{prose(message)}</div><div style="{layout}">{grid}</div>'


def _differences(expected: str, result: str) -> tuple[str, str]:
    """Both texts as HTML, marked where they differ, but not in our remark behind the value."""
    expected_value = _REMARK.sub("", expected)
    result_value = _REMARK.sub("", result)
    pieces = _aligned(expected_value, result_value)
    if not pieces or expected.startswith("…", 1) != result.startswith("…", 1):  # one is an excerpt
        return escape(expected), escape(result)
    left = "".join(_marked(wanted, given) for wanted, given in pieces)
    right = "".join(_marked(given, wanted) for wanted, given in pieces)
    left += escape(expected.removeprefix(expected_value))
    right += escape(result.removeprefix(result_value))
    return left, right


def _aligned(expected: str, result: str) -> list[tuple[str, str]]:
    """Both values in pieces that belong side by side; none for a value such as 12 or True."""
    if re.fullmatch(r"-?\d+\.\d+", expected):  # a float is wrong from its first wrong digit
        shared = os.path.commonprefix([expected, result])
        return [(shared, shared), (expected.removeprefix(shared), result.removeprefix(shared))]
    if expected.startswith(("[", "{")):
        return _matched(_ITEM.findall(expected), _ITEM.findall(result))
    if not expected.startswith(("'", '"', "(")) and "\n" not in expected:
        return []
    if len(expected) == len(result):
        return list(zip(expected, result, strict=True))
    return _matched(list(expected), list(result))


def _matched(left: list[str], right: list[str]) -> list[tuple[str, str]]:
    changes = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
    return [
        ("".join(left[left_start:left_end]), "".join(right[right_start:right_end]))
        for _, left_start, left_end, right_start, right_end in changes
    ]


def _marked(piece: str, other: str) -> str:
    return _MARK.format(escape(piece)) if piece and piece != other else escape(piece)
