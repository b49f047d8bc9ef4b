"""A student's text, pictures and outputs, in a form that no browser runs.

Nothing is passed on as it came: HTML is written anew from a few tags, a picture from its pixels.
"""

import base64
import html
import io
import itertools
from typing import Any

from bs4 import BeautifulSoup, NavigableString, Tag
from nbconvert.filters import markdown2html_mistune, strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from puzzlekit.causes import Kind
from puzzlekit.diagnosis import runaway

from ..course import dutch
from ..course.dutch import tr

PLAIN_TEXT = '<pre style="white-space: pre-wrap; word-break: normal">'
PIXELS = 1200  # on either side of a picture
MOST_PIXELS = 60_000_000  # before it is scaled down
PNG_BYTES = 300_000  # a larger picture becomes a JPEG
CHARACTERS = 20_000  # of one printed text
_TAGS = """a b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i li ol p pre s
small span strong sub sup table tbody td tfoot th thead tr u ul""".split()
_NOT_SHOWN = "audio canvas embed iframe object script svg video".split()


def written(text: str, pictures: list[str]) -> str:
    """The source of a text cell that shows this text as it was typed, and then its pictures."""
    return f"{PLAIN_TEXT}{html.escape(text)}</pre>" + "".join(map(_picture, pictures))


def formatted(markdown: str, attachments: dict[str, Any]) -> str:
    """The source of a text cell that shows this Markdown, with its pasted pictures."""
    markup = IPythonRenderer(escape=False, attachments=attachments, exclude_anchor_links=True)
    try:
        rendered = str(MarkdownWithMath(renderer=markup).render(markdown))
    except Exception:  # such as for a picture that is not attached
        rendered = written(markdown, [])
    return _plain_html(rendered).replace("\n", "&#10;")  # a blank line would start Markdown again


def remark(text: str) -> NotebookNode:
    return _display({"text/plain": f"[{text}]"})


def outputs(raw: list[NotebookNode]) -> list[NotebookNode]:
    """A cell's outputs as text, pictures and plain HTML. Whatever else it has is named."""
    result = []
    for stream, group in itertools.groupby(raw, key=lambda output: output.get("name")):
        if stream:
            text = "".join(output.text for output in group)
            result.append(NotebookNode(output_type="stream", name="stdout", text=storable(text)))
        else:
            result += map(_output, group)
    return result


def _output(output: NotebookNode) -> NotebookNode:
    if output.output_type == "error":
        if output.ename == "KeyboardInterrupt":
            return remark(runaway(Kind.TIMEOUT).message)
        error = storable(f"{output.ename}: {output.evalue}")
        traceback = storable("\n".join(output.traceback)) or error
        return NotebookNode(output_type="error", ename="Error", evalue=error, traceback=[traceback])
    data = {kind: str(value) for kind, value in output.data.items() if value}
    for kind in sorted(data):
        if kind.startswith("image/"):
            return _display({"text/html": _picture(data[kind], kind)})
    if "text/markdown" in data:
        data.setdefault("text/html", markdown2html_mistune(data["text/markdown"]))
    if "text/html" in data:
        return _display({"text/html": _plain_html(data["text/html"])})
    text = data.pop("text/plain", "")
    text = data.pop("text/latex", text)
    missing = [tr(dutch.NOT_SHOWN, what=kind) for kind in data]
    return _display({"text/plain": storable("\n".join([text, *missing]))})


def _plain_html(markup: str) -> str:
    # MathJax would make a link of a formula, also one that runs a script.
    content = _rewritten(BeautifulSoup(markup, "html.parser"))
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _display(data: dict[str, str]) -> NotebookNode:
    return NotebookNode(output_type="display_data", data=data, metadata={})


def storable(text: str) -> str:
    """The start of a text without colours, with a question mark for what UTF-8 can't encode."""
    text = strip_ansi(text)
    if len(text) > CHARACTERS:
        text = f"{text[:CHARACTERS]}\n[{tr(dutch.CUT_OFF)}]"
    return text.encode(errors="replace").decode()


def _rewritten(node: Any, depth: int = 0) -> str:
    """The text and the harmless tags of an HTML element, with no attribute but a cell's span."""
    if not isinstance(node, Tag):
        return html.escape(storable(node)) if type(node) is NavigableString else ""
    if node.name == "img":
        return _picture(str(node.get("src")).partition(";base64,")[2])
    if node.name in _NOT_SHOWN or depth > 100:
        return tr(dutch.NOT_SHOWN, what=html.escape(node.name))
    content = "".join(_rewritten(child, depth + 1) for child in node.children)
    if node.name not in _TAGS:
        return content
    spans = [name for name in ("colspan", "rowspan") if str(node.get(name)).isdecimal()]
    attributes = "".join(f' {name}="{node[name]}"' for name in spans)
    end = "" if node.is_empty_element else f"</{node.name}>"
    return f"<{node.name}{attributes}>{content}{end}"


def _picture(content: str, kind: str = "") -> str:
    """The HTML for a picture, which is in base64 unless it is SVG."""
    try:
        if kind == "image/svg+xml":  # as an image, it can't run a script or fetch anything
            file = content.encode()
        else:
            kind, file = _redrawn(base64.b64decode(content))
    except Exception:  # Pillow fails in many ways
        return f"<p>{tr(dutch.NOT_SHOWN, what=tr(dutch.PICTURE))}</p>"
    address = f"data:{kind};base64,{base64.b64encode(file).decode()}"
    return f'<img alt="{tr(dutch.PICTURE)}" src="{address}">'


def _redrawn(file: bytes) -> tuple[str, bytes]:
    """The type and the content of a new file with only this picture's pixels."""
    from PIL import Image, ImageOps  # only an assignment with pictures needs it

    image = Image.open(io.BytesIO(file), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"])
    if image.width * image.height > MOST_PIXELS:
        raise ValueError("too large to unpack")
    image.thumbnail((PIXELS, PIXELS))
    pixels = ImageOps.exif_transpose(image).convert("RGBA")  # a photo may lie on its side
    paper = Image.new("RGB", pixels.size, "white")
    paper.paste(pixels, mask=pixels)
    for kind in ("png", "jpeg"):
        redrawn = io.BytesIO()
        paper.save(redrawn, format=kind)
        if redrawn.tell() <= PNG_BYTES:
            break
    return f"image/{kind}", redrawn.getvalue()
