"""Keeps the figures that Jupyter would show below a cell. It never imports matplotlib itself."""

import binascii
import io
import sys
from contextlib import suppress
from typing import Any

MOST_FIGURES = 6  # of one answer
FIGURE_PIXELS = 1200  # on either side
FIGURE_BYTES = 300_000
_DPI = 100


def _fits(png: bytes) -> bool:
    """Whether a PNG file is within the limits, going by its length and its header."""
    width = int.from_bytes(png[16:20])
    height = int.from_bytes(png[20:24])
    return len(png) <= FIGURE_BYTES and max(width, height) <= FIGURE_PIXELS


class Gallery:
    def __init__(self) -> None:
        self._is_open = False
        self.figures: list[str] = []  # PNG in base64; empty for one that is left out

    def begin_cell(self, is_open: bool) -> None:
        """Starts without figures, as each cell does in Jupyter. Only an open gallery keeps any."""
        self._is_open = is_open
        self.figures = []
        _close_all()

    def display(self, *items: object, **_: object) -> None:
        """Jupyter's `display`."""
        for item in items:
            if _is_figure(item):
                self.keep(item)
            else:
                sys.stdout.write(f"{item}\n")

    def show(self, *_: object, **__: object) -> None:
        """What `plt.show()` does, and the end of a cell."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if self._is_open and pyplot:
            for number in pyplot.get_fignums():
                self.keep(pyplot.figure(number))
            _close_all()

    def keep(self, item: Any) -> None:
        """Keeps a picture of a figure as it is now, unless it is blank or was kept already."""
        if not self._is_open or not _is_figure(item) or len(item.get_children()) < 2:
            return
        picture = _picture(item) if len(self.figures) < MOST_FIGURES else ""
        if picture not in self.figures:
            self.figures.append(picture)


def _is_figure(item: object) -> bool:
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(item, module.Figure)


def _close_all() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with suppress(Exception):  # the student's code may have changed pyplot
            pyplot.close("all")


def _picture(figure: Any) -> str:
    """The figure at the sharpest of a few resolutions that fits, or else an empty text."""
    dpi = min(_DPI, FIGURE_PIXELS / max(figure.get_size_inches()))
    for share in (1, 0.8, 0.5, 0.25):
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=share * dpi, bbox_inches="tight")
        if _fits(png.getvalue()):
            return binascii.b2a_base64(png.getvalue(), newline=False).decode()
    return ""


GALLERY = Gallery()
