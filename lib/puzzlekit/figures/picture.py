"""A figure that shows itself in a notebook. Importing this module loads matplotlib."""

from io import BytesIO

from matplotlib.figure import Figure


class Picture(Figure):
    """Unknown to pyplot, so it appears only where it is displayed, and only once."""

    def _repr_png_(self) -> tuple[bytes, dict[str, object]]:
        png = BytesIO()
        # More pixels than the width that is shown keeps the text sharp on a laptop screen.
        self.savefig(png, format="png", dpi=135, metadata={"Software": None})
        return png.getvalue(), {"width": round(90 * self.get_figwidth()), "alt": self.get_label()}

    def __repr__(self) -> str:
        return f"<Figuur: {self.get_label()}>"
