"""The program with which a one-file handout unpacks itself. Students see it, so it is Dutch."""

import re

UNPACKING_CODE = '''\
# Voer deze cel als eerste uit: hij pakt {contents} uit.
def _pak_puzzlekit_uit(pakket):
    """Zet puzzlekit in een tijdelijke map, en de rest in je werkmap. Overschrijft niets."""
    import atexit, base64, io, pathlib, shutil, sys, tempfile, zipfile

    tijdelijk = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, tijdelijk, ignore_errors=True)
    archief = zipfile.ZipFile(io.BytesIO(base64.b64decode(pakket)))
    archief.extractall(tijdelijk)
    sys.path.insert(0, tijdelijk)
    for naam in archief.namelist():
        if naam.startswith("puzzlekit/"):
            continue
        pad, inhoud = pathlib.Path(naam), archief.read(naam)
        try:
            if not pad.exists():
                pad.parent.mkdir(parents=True, exist_ok=True)
                pad.write_bytes(inhoud)
            elif pad.read_bytes() != inhoud:
                print(f"Je hebt al een andere {{naam}}; die blijft staan.")
                print("Wil je die van de opdracht? Hernoem de jouwe en voer deze cel opnieuw uit.")
        except OSError:
            print(f"{{naam}} kan hier niet worden neergezet. Open dit notebook in een eigen map.")


_pak_puzzlekit_uit("{payload}")

'''

# Goes round each later import. A kernel that has restarted no longer knows where puzzlekit is.
GUARDED_IMPORT = """\
try:
    {line}
except ModuleNotFoundError as fout:
    fout._render_traceback_ = lambda: ["Voer eerst de bovenste cel met code uit, en daarna deze."]
    raise"""
GUARD_PATTERN = re.compile(
    r"^try:\n +(from puzzlekit import .*)\nexcept ModuleNotFoundError.*\n(?: .*\n)*? +raise$", re.M
)

# Finds UNPACKING_CODE in a submission, also that of an earlier release. It goes by lines and not
# by parsing, since a formatter or a slip of the hand may have been at it.
UNPACKING_PATTERN = re.compile(
    r"^# Voer deze cel als eerste uit: hij pakt .*\n?"
    r"|^def _pak_puzzlekit_uit\(.*\n(?:[ \t].*\n|\n)*"
    r"""|^(?:# *)?_pak_puzzlekit_uit\(\s*["'].*(?:\n\))?\n*""",
    re.M,
)
