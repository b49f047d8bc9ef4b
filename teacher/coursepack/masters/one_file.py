"""The handout as one notebook that works alone, and how to take what it adds out of a hand-in."""

import base64
import copy
import mimetypes
import re
from posixpath import normpath
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from .. import dutch
from ..files import TOUR, Files, zipped
from .cells import grade_id, is_supplied

_PICTURE = re.compile(
    r"""(!\[[^\]\n]{0,999}\]\(|<img\b[^<>]{0,999}?\bsrc=["'])"""
    r"""(<[^<>\n]+>|(?<=["'])[^"'\n]+|[^\s()]+)"""
)
_DATA_URI = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")
# A sentence, with the question that leads up to it. Only the zip has the tour.
_ABOUT_THE_TOUR = re.compile(
    rf"(?:^|(?<=[.?!]) )(?:[^.?!\n]*\? )?[^.?!\n]*(?:{re.escape(TOUR)}[^.?!\n]*)+[.?!]?", re.M
)


def one_file(handout: NotebookNode, companions: Files) -> bytes:
    notebook = copy.deepcopy(handout)
    shown: set[str] = set()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _ABOUT_THE_TOUR.sub("", cell.source)
            shown |= _embed_pictures(cell, companions)
    text = "\n".join(cell.source for cell in notebook.cells)
    packed = {k: v for k, v in companions.items() if k not in shown or k in text}
    notebook.cells.append(nbformat.v4.new_markdown_cell(dutch.HANDING_IN, id="one-file-handing-in"))
    _add_unpacking(notebook, packed)
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["cellView"] = "form"  # Colab's way to fold
        if "checksum" in cell.metadata.get("nbgrader", {}):  # or Validate reports an edit
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
        if notebook.nbformat_minor < 5:  # cells had no id yet
            cell.pop("id", None)
    return f"{nbformat.writes(notebook)}\n".encode()


def _embed_pictures(cell: NotebookNode, companions: Files) -> set[str]:
    """As data URIs, since Colab shows no attachments. Returns the files that were used."""
    uris = {
        f"attachment:{name}": f"data:{kind};base64,{''.join(content.split())}"
        for name, versions in cell.pop("attachments", {}).items()
        for kind, content in versions.items()
    }
    used = set()

    def embedded(picture: re.Match[str]) -> str:
        name = normpath(unquote(picture[2].strip("<>")))
        if name in companions:
            used.add(name)
            uris[name] = f"data:{mimetypes.guess_type(name)[0]};base64,{_base64(companions[name])}"
        return picture[1] + uris.get(name, picture[2])

    cell.source = _PICTURE.sub(embedded, cell.source)
    return used


def _add_unpacking(notebook: NotebookNode, files: Files) -> None:
    """At the top of the set-up cell, if that runs first; or else in a cell of its own."""
    has_data = not all(name.startswith("puzzlekit/") for name in files)
    contents = dutch.CHECKS_AND_DATA if has_data else dutch.ONLY_CHECKS
    code = dutch.UNPACKING_CODE.format(contents=contents, payload=_base64(zipped(files)))
    place = next((n for n, cell in enumerate(notebook.cells) if cell.cell_type == "code"), 0)
    if not _is_set_up(notebook.cells[place]):
        notebook.cells.insert(place, nbformat.v4.new_code_cell(id="one-file-unpacking"))
    cell = notebook.cells[place]
    cell.source = (code + cell.source).rstrip("\n")
    cell.metadata.setdefault("jupyter", {})["source_hidden"] = True


def _is_set_up(cell: NotebookNode) -> bool:
    return is_supplied(cell) and grade_id(cell) == "setup" and not cell.source.startswith("%%")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def without_payload(source: str) -> str:
    """A cell of a hand-in without what `one_file` put in, which is nobody's work."""
    source = dutch.UNPACKING_PATTERN.sub("", source).replace(dutch.HANDING_IN, "")
    return _PICTURE.sub(lambda picture: picture[1] + _DATA_URI.sub("…", picture[2]), source)


def in_both_handouts(source: str) -> str:
    """What a cell's text has in common between the zip and the one file."""
    if TOUR in source:
        source = _ABOUT_THE_TOUR.sub("", source)
    return _PICTURE.sub(r"\1", source)
