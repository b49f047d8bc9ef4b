"""The figures of manually graded answers: which cells may show any, and what is stored of them."""

import base64
import io
import warnings
from collections.abc import Sequence

from nbformat import NotebookNode

from ..master.cells import grade_id, is_graded_manually, is_own_code
from .sandbox.inside.gallery import FIGURE_BYTES, FIGURE_PIXELS


def drawing_cells(cells: Sequence[NotebookNode]) -> dict[int, int]:
    """For each cell whose figures are kept, the manually graded cell that it belongs to.

    Those are a manually graded answer, and the student's code straight below it or below a task.
    """
    owners = {}
    owner = None
    for index, cell in enumerate(cells):
        if is_graded_manually(cell):
            owner = index
        elif grade_id(cell) or not is_own_code(cell):
            owner = None
        if owner is not None and is_own_code(cell):
            owners[index] = owner
    return owners


def redrawn(picture: str) -> str:
    """A new PNG with only the pixels of this one, both in base64. Empty if it is no fit PNG.

    The student's process can send any bytes, and a browser must get none of them.
    """
    from PIL import Image  # only an assignment with figures needs it

    try:
        with warnings.catch_warnings(action="error"):  # such as one about a huge image
            image = Image.open(io.BytesIO(base64.b64decode(picture)), formats=["PNG"])
        if max(image.size) > FIGURE_PIXELS:
            return ""
        pixels = image.convert("RGBA")
    except Exception:  # Pillow fails in many ways
        return ""
    paper = Image.new("RGB", pixels.size, "white")
    paper.paste(pixels, mask=pixels)
    png = io.BytesIO()
    paper.save(png, format="PNG")
    return base64.b64encode(png.getvalue()).decode() if png.tell() <= FIGURE_BYTES else ""
