"""The program with which a one-file handout unpacks itself."""

import re

from ..course import dutch
from ..course.dutch import tr

_UNPACKING = """\
{opening}
def _unpack_puzzlekit(packed):
    import atexit, base64, io, pathlib, shutil, sys, tempfile, zipfile

    temporary = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    archive.extractall(temporary)
    sys.path.insert(0, temporary)
    for name in archive.namelist():
        if name.startswith("puzzlekit/"):
            continue
        path, content = pathlib.Path(name), archive.read(name)
        try:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            elif path.read_bytes() != content:
                print(f{kept!r})
        except OSError:
            print(f{refused!r})


_unpack_puzzlekit("{payload}")

"""
_GUARD = """\
try:
    {line}
except ModuleNotFoundError as _error:
    _error._render_traceback_ = lambda: [{advice!r}]
    raise"""
GUARD_PATTERN = re.compile(
    r"^try:\n +(from puzzlekit import .*)\nexcept ModuleNotFoundError.*\n(?: .*\n)*? +raise$", re.M
)

# Finds the program in a submission, also that of an earlier release. It goes by lines and not
# by parsing, since a formatter or a slip of the hand may have been at it.
_OPENINGS = [text.partition("{")[0] for text in dutch.in_both_languages(dutch.UNPACKS)]
_NAME = "(?:_unpack_puzzlekit|_pak_puzzlekit_uit)"
UNPACKING_PATTERN = re.compile(
    rf"^(?:{'|'.join(map(re.escape, _OPENINGS))}).*\n?"
    rf"|^def {_NAME}\(.*\n(?:[ \t].*\n|\n)*"
    rf"""|^(?:# *)?{_NAME}\(\s*["'].*(?:\n\))?\n*""",
    re.M,
)


def unpacking_code(payload: str, has_data: bool) -> str:
    """Puts puzzlekit in a temporary folder, and the rest in the student's. Overwrites nothing."""
    contents = tr(dutch.CHECKS_AND_DATA if has_data else dutch.ONLY_CHECKS)
    return _UNPACKING.format(
        opening=tr(dutch.UNPACKS, contents=contents),
        kept=tr(dutch.FILE_KEPT),
        refused=tr(dutch.FILE_REFUSED),
        payload=payload,
    )


def guarded(line: str) -> str:
    """For each later import. A kernel that has restarted no longer knows where puzzlekit is."""
    return _GUARD.format(line=line, advice=tr(dutch.RUN_TOP_CELL))
