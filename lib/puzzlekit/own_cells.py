"""What a student reads under an error in a cell of their own."""

import re
import traceback
from typing import Any

from .causes import SETTLED, Cause
from .diagnosis import from_error
from .slips import refined
from .syntax import places_of, quoted_line


def explain_errors(shell: Any) -> None:
    shell.set_custom_exc((RecursionError,), _show_briefly)
    shell.events.register("post_run_cell", _explain)


def _show_briefly(shell: Any, kind: type, error: BaseException, *_: object, **__: object) -> None:
    """Each line of an endless recursion once, and not thousands of times."""
    quoted = [str(quoted_line(frame.f_code, number)) for frame, number in places_of(error)]
    lines = [*dict.fromkeys(quoted), traceback.format_exception_only(error)[-1].strip()]
    vars(error)["_render_traceback_"] = lambda: lines  # which IPython shows instead
    shell.showtraceback((kind, error, error.__traceback__))


def _explain(result: Any) -> None:
    error = result and result.error_in_exec
    if not isinstance(error, Exception) or not (places := places_of(error)):
        return
    failure = from_error(error)
    if len(places) > 1:  # the cell called a function
        failure = refined(failure, places[1][0].f_code.co_qualname)
    if failure.cause in SETTLED | {Cause.RECURSION, Cause.NAME_FROM_ABOVE}:
        sentences = re.split(r"(?<=[.?]) ", failure.message.replace("`", "'"))
        print("\n".join(sentences))  # Jupyter would break a long line in the middle of a word
    if failure.cause in SETTLED and failure.line:  # which may not be the traceback's last
        print(failure.line)
