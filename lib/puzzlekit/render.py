"""Outcomes as HTML. Every text passes through `escape`, so a student's markup stays text."""

import difflib
import os
import re
from html import escape

from . import texts
from .outcome import Failure, Group, Kind, Outcome

# A symbol as well as a colour, and tints that work on light and dark themes.
GOOD, BAD, WAITING = ("✓", "#009e73"), ("✗", "#d55e00"), ("○", "#8a8a8a")
_PRE = "margin:0;padding:0;border:0;background:none;white-space:pre-wrap;word-break:break-word"
_MARK = '<mark style="background:#f0e442;color:#000;text-decoration:underline">{}</mark>'
_REMARK = re.compile(r"  \([^\n]*\)\Z")


def prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def box(look: tuple[str, str], heading: str, body: str = "") -> str:
    symbol, colour = look
    style = f"border-left:5px solid {colour};background:{colour}18;padding:.4em .8em;margin:.3em 0"
    return (
        f'<div class="puzzlekit tex2jax_ignore mathjax_ignore" style="{style};line-height:1.5">'
        f"<b>{symbol} {prose(heading)}</b>{body}</div>"
    )


def status(outcome: Outcome) -> tuple[tuple[str, str], str]:
    if outcome.passed:
        return GOOD, texts.ALL_PASSED
    kind = outcome.kinds[0]
    return WAITING if kind in (Kind.NOT_STARTED, Kind.BLOCKED) else BAD, texts.KINDS[kind]


def outcome_html(outcome: Outcome, reveal: bool = False) -> str:
    """`reveal` shows the calls of hidden groups too: for the instructor's eyes only."""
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
        return f"<div>{GOOD[0]} {name} ({points}/{points})</div>"
    details = failure_html(group.failure, with_case=reveal or not group.hidden)
    heading = f"<b>{BAD[0]} {name} (0/{points}).</b> {prose(group.reason)}"
    return f'<div>{heading}<div style="margin-left:1.2em">{details}</div></div>'


def failure_html(failure: Failure, with_case: bool = True) -> str:
    rows = {"line": escape(failure.line)}
    cells = {}
    if with_case and failure.kind != Kind.NOT_STARTED:
        expected, result = escape(failure.expected), escape(failure.result)
        if failure.kind == Kind.WRONG_VALUE:
            expected, result = _differences(failure.expected, failure.result)
        case = {"call": escape(failure.call), "typed": escape(failure.typed)}
        case |= {"expected": expected, "result": result}
        rows = case | rows | {"printed": escape(failure.printed)}
        if failure.note:
            cells["note"] = f"<div>{prose(failure.note)}</div>"
    cells |= {key: f'<pre style="{_PRE}">{text}</pre>' for key, text in rows.items() if text}
    if failure.hint:
        cells["hint"] = f"<div>{prose(failure.hint)}</div>"
    grid = "".join(f"<div>{texts.LABELS[key]}</div>{cell}" for key, cell in cells.items())
    layout = "display:grid;grid-template-columns:6em 1fr;gap:.2em .5em;align-items:baseline"
    message = failure.message
    if not with_case:  # these point at values that are not shown
        message = message.removeprefix(texts.WRONG_VALUE).removesuffix(texts.FIRST_DIFFERENCES)
    return f'<div>{prose(message)}</div><div style="{layout}">{grid}</div>'


def _differences(expected: str, result: str) -> tuple[str, str]:
    """Both texts, marked where they differ, but not in a remark of ours behind the value."""
    values = [_REMARK.sub("", text) for text in (expected, result)]
    left, right = _marked(*values)
    return left + escape(expected[len(values[0]) :]), right + escape(result[len(values[1]) :])


def _marked(expected: str, result: str) -> tuple[str, str]:
    """Per item in a container, per character in a text, and in a float from the first wrong one."""
    if re.fullmatch(r"-?\d+\.\d+", expected):
        shared = len(os.path.commonprefix([expected, result]))
        return _marked_from(shared, expected), _marked_from(shared, result)
    if not expected.startswith(("'", '"', "[", "{", "(")) and "\n" not in expected:
        return escape(expected), escape(result)
    token = r"\([^()]*\)(?:: [^,}]*)?|[^,\[\]{} ][^,\[\]{}]*|." if expected[0] in "[{" else "."
    left, right = (re.findall(token, text, re.DOTALL) for text in (expected, result))
    if token == "." and len(left) == len(right):
        pairs = list(zip(left, right, strict=True))
    else:
        changes = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        pairs = [("".join(left[a:b]), "".join(right[c:d])) for _, a, b, c, d in changes]

    def marked(own: str, other: str) -> str:
        return _MARK.format(escape(own)) if own and own != other else escape(own)

    return "".join(marked(a, b) for a, b in pairs), "".join(marked(b, a) for a, b in pairs)


def _marked_from(start: int, text: str) -> str:
    rest = text[start:]
    return escape(text[:start]) + _MARK.format(escape(rest)) if rest else escape(text)
