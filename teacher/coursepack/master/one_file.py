"""The handout as one notebook that works alone, and how to undo that in a submission."""

import base64
import copy
import mimetypes
import re
from posixpath import normpath
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from ..course import dutch
from ..course.files import Files, zipped
from .cells import grade_id, is_supplied
from .passages import KIT_IMPORT
from .unpacking import GUARD_PATTERN, UNPACKING_PATTERN, guarded, unpacking_code

_PICTURE = re.compile(
    r"""
    (?P<opening>
        !\[ [^\]\n]{0,999} \]\(            # ![a grid](
      | <img\b [^<>]{0,999}? \bsrc=["']    # <img width="80" src="
    )
    (?P<address>
        < [^<>\n]+ >                       # <a grid.png>
      | (?<=["']) [^"'\n]+                 # a grid.png, after a quote
      | [^\s()]+                           # grid.png
    )
    """,
    re.VERBOSE,
)
_DATA_URI = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")


def one_file(handout: NotebookNode, companions: Files) -> bytes:
    """The handout as a notebook that shows its pictures and unpacks its other files by itself."""
    notebook = copy.deepcopy(handout)
    embedded: set[str] = set()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            embedded |= _embed_pictures(cell, companions)
        elif cell.cell_type == "code" and not _is_set_up(cell):
            cell.source = KIT_IMPORT.sub(lambda line: guarded(line[0]), cell.source)
    text = "\n".join(cell.source for cell in notebook.cells)
    only_shown = {name for name in embedded if name not in text}
    packed = {name: content for name, content in companions.items() if name not in only_shown}
    handing_in = dutch.tr(dutch.HANDING_IN)
    notebook.cells.append(nbformat.v4.new_markdown_cell(handing_in, id="one-file-handing-in"))
    _add_unpacking(notebook, packed)
    _update_metadata(notebook)
    return f"{nbformat.writes(notebook)}\n".encode()


def _update_metadata(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["cellView"] = "form"  # Colab's way to fold
        if "checksum" in cell.metadata.get("nbgrader", {}):  # or Validate reports an edit
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
        if notebook.nbformat_minor < 5:  # cells had no id yet
            cell.pop("id", None)


def _embed_pictures(cell: NotebookNode, companions: Files) -> set[str]:
    """Puts a cell's pictures in its text, and returns the names of the files that it used.

    They become data URIs, since Colab shows no attachments.
    """
    uris = {}
    for name, versions in cell.pop("attachments", {}).items():
        for mime_type, content in versions.items():
            on_one_line = "".join(content.split())
            uris[f"attachment:{name}"] = f"data:{mime_type};base64,{on_one_line}"
    used = set()

    def embed(picture: re.Match[str]) -> str:
        name = normpath(unquote(picture["address"].strip("<>")))
        if name in companions:
            used.add(name)
            mime_type, _ = mimetypes.guess_type(name)
            uris[name] = f"data:{mime_type};base64,{_base64(companions[name])}"
        return picture["opening"] + uris.get(name, picture["address"])

    cell.source = _PICTURE.sub(embed, cell.source)
    return used


def _add_unpacking(notebook: NotebookNode, files: Files) -> None:
    """Adds the code that unpacks the files.

    It goes at the top of the set-up cell if that runs first, and else in a cell of its own.
    """
    has_data = not all(name.startswith("puzzlekit/") for name in files)
    code = unpacking_code(_base64(zipped(files)), has_data)
    cell_types = [cell.cell_type for cell in notebook.cells]
    place = cell_types.index("code") if "code" in cell_types else 0
    if not _is_set_up(notebook.cells[place]):
        notebook.cells.insert(place, nbformat.v4.new_code_cell(id="one-file-unpacking"))
    cell = notebook.cells[place]
    cell.source = (code + cell.source).rstrip("\n")
    cell.metadata.setdefault("jupyter", {})["source_hidden"] = True


def _is_set_up(cell: NotebookNode) -> bool:
    return is_supplied(cell) and grade_id(cell) == "setup" and not cell.source.startswith("%%")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def without_payload(source: str, is_code: bool = False) -> str:
    """A cell of a submission without what `one_file` put in, and its text without picture data."""
    if "puzzlekit" in source:
        source = UNPACKING_PATTERN.sub("", source)
        source = GUARD_PATTERN.sub(r"\1", source)
    for handing_in in dutch.in_both_languages(dutch.HANDING_IN):
        source = source.replace(handing_in, "")
    return source if is_code else _DATA_URI.sub("…", source)


def pictures_in(text: str) -> list[str]:
    """The address of each picture in a text cell."""
    if not _may_have_picture(text):
        return []
    addresses = [unquote(picture["address"].strip("<>")) for picture in _PICTURE.finditer(text)]
    return list(dict.fromkeys(addresses + _DATA_URI.findall(text)))


def in_both_handouts(source: str) -> str:
    """What a cell's text has in common between the zip and the one file."""
    return (_PICTURE.sub(r"\g<opening>", source) if _may_have_picture(source) else source).strip()


def _may_have_picture(text: str) -> bool:
    """Far quicker than the patterns, and most cells have none."""
    return "![" in text or "<img" in text or "data:image/" in text
