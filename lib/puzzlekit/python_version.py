"""Refuses a Python that is too old to import any other module here."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036

    class TooOld(ImportError):
        def _render_traceback_(self):  # IPython shows this in place of the traceback
            return [str(self)]

    raise TooOld(
        "Deze opdracht heeft Python 3.11 of nieuwer nodig, en dit is "
        f"{sys.version.split()[0]}. Installeer een nieuwere Python en open het notebook daarmee.\n"
        "This assignment needs Python 3.11 or newer. Install that, and open the notebook with it."
    )
