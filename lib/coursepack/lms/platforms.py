"""Tell from the names in a download which platform made it, and whose each file is."""

import os
import re
from dataclasses import dataclass, field
from datetime import datetime

from .archive import Files

TOUR = "rondleiding"
RECEIPT = "blackboard-receipt.txt"
PLAIN = "plain folder"
# The loosest pattern comes last, as the first wins a tie.
PATTERNS = {
    "Moodle": r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(_?/|_)(?P<file>.*)",
    "Blackboard": r"(?P<id>[^/]+?)_(attempt|poging)_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))"
    r"(?P<file>.*)",
    "Brightspace": r"(?P<id>\d+-\d+) - (?P<name>[^/]*?) ?- (?P<time>[^/-]*\d{4}[^/]*?)(/| - )"
    r"(?P<file>.*)",
    "Canvas": r"(?P<name>[^/ ]*?)_((?P<late>LATE|late)_)?(?P<id>\d+)_"
    r"((?P<upload>\d+)_|(?=(text|link)\.html$))(?P<file>[^/]+((?i:\.zip)/.*)?)",
}
MONTHS = "jan feb mar|mrt|maa apr may|mei jun jul aug sep oct|okt nov dec"


@dataclass
class Attempt:
    id: str
    name: str
    # The platform's own start of the path, by which it knows a returned feedback file.
    label: str = ""
    time: datetime | None = None
    # Higher is later; 0 if the download doesn't tell.
    order: float = 0
    late: bool = False
    files: Files = field(default_factory=dict)


def is_notebook(path: str) -> bool:
    """Browsers may add .txt or .json. The tour comes with each handout and is nobody's work."""
    name = path.rpartition("/")[2].lower()
    return bool(re.search(r"\.ipynb(\.txt|\.json)?$", name)) and name != f"{TOUR}.ipynb"


def sort_out(files: Files, assignment: str) -> tuple[str, list[Attempt], list[str]]:
    """The platform, the attempts, and the paths that name no student."""
    files = _unwrap(files, assignment)
    platform = _recognise(files)
    if platform == PLAIN:
        return PLAIN, *_plain(files, assignment)
    found = {path: m for path in files if (m := re.fullmatch(PATTERNS[platform], path))}
    attempts: dict[tuple[str, str], Attempt] = {}
    uploads = _canvas_uploads(list(found.values())) if platform == "Canvas" else {}
    for path, match in found.items():
        part = match.groupdict("")
        time = _time(part.get("time", ""))
        upload = uploads.get(path, 0)
        attempt = attempts.setdefault(
            (part["id"], part.get("time", str(upload))),
            Attempt(part["id"], part.get("name", "").strip(), time=time),
        )
        attempt.order = time.timestamp() if time else upload
        attempt.late |= bool(part.get("late"))
        if not attempt.label or is_notebook(path):
            attempt.label = path[: match.start("file")]
        file = RECEIPT if part["file"] == ".txt" else part["file"]
        attempt.files[file] = files[path]
    if platform == "Blackboard":
        _find_usernames(list(attempts.values()))
    own = {"index.html"} if platform == "Brightspace" else set()
    return platform, list(attempts.values()), sorted(files.keys() - found.keys() - own)


def _recognise(files: Files) -> str:
    def tops(pattern: str) -> int:
        return len({path.partition("/")[0] for path in files if re.fullmatch(pattern, path)})

    platform = max(PATTERNS, key=lambda name: tops(PATTERNS[name]))
    # A home-made name such as student_2025_10_final.ipynb looks like Canvas, so most must.
    needed = tops(r"(?i).*\.ipynb") / 2 if platform == "Canvas" else 0
    return platform if tops(PATTERNS[platform]) > needed else PLAIN


def _unwrap(files: Files, assignment: str) -> Files:
    """Step into a folder that holds the whole class, but not into one student's."""
    while len({path.partition("/")[0] for path in files}) == 1 and _recognise(files) == PLAIN:
        inner = {rest: files[path] for path in files if (rest := path.partition("/")[2])}
        tops = {path.partition("/")[0] for path in inner if is_notebook(path)}
        own_work = tops & {assignment, f"{assignment}.ipynb", f"{assignment}.zip"}
        if _recognise(inner) == PLAIN and (own_work or sum(map(is_notebook, inner)) < 2):
            break
        files = inner
    return files


def _plain(files: Files, assignment: str) -> tuple[list[Attempt], list[str]]:
    attempts: dict[str, Attempt] = {}
    strays = []
    for path, content in files.items():
        top, in_folder, rest = path.partition("/")
        name = re.sub(r"(?i)\.(zip|ipynb(\.txt|\.json)?)$", "", top)
        if name.lower() in ("", assignment.lower(), TOUR, "puzzlekit") or name == path:
            strays.append(path)
        else:
            file = rest if in_folder and name == top else path
            attempts.setdefault(name, Attempt(name, name)).files[file] = content
    return list(attempts.values()), strays


def _canvas_uploads(matches: list[re.Match[str]]) -> dict[str, int]:
    """Number each file's attempt. Canvas marks only a file sent again: a.ipynb, a-1.ipynb."""
    versions: dict[tuple[str, str], int] = {}
    newest: dict[str, int] = {}
    numbers = {}
    for match in sorted(matches, key=lambda match: -int(match["upload"] or 0)):
        student, upload = match["id"], int(match["upload"] or 0)
        name = re.sub(r"(-\d+)+(?=\.\w+$)", "", match["file"].partition("/")[0])
        newest.setdefault(student, upload)
        is_latest = versions.setdefault((student, name), upload) == upload
        numbers[match.string] = newest[student] if is_latest else upload
    return numbers


def _find_usernames(attempts: list[Attempt]) -> None:
    """Split <title>_<username>, though both may hold underscores. A receipt settles it."""
    title = os.path.commonprefix([attempt.id for attempt in attempts]).rpartition("_")[0]
    for attempt in attempts:
        receipt = attempt.files.get(RECEIPT, b"").decode("utf-8-sig", errors="replace")
        line = re.match(r"\w+: *(.*?) *\(([^()]+)\)\s*$", receipt.partition("\n")[0])
        if line and attempt.id.endswith(f"_{line[2]}"):
            attempt.name, title = line[1], attempt.id.removesuffix(f"_{line[2]}")
    for attempt in attempts:
        attempt.id, attempt.label = attempt.id.removeprefix(f"{title}_"), ""


def _time(text: str) -> datetime | None:
    """Read 2025-10-10-10-22-00, Oct 10, 2025 1022 AM or 10 okt. 2025 1022, as local time."""
    text = text.lower()
    month = next((n for n, name in enumerate(MONTHS.split(), 1) if re.search(name, text)), 0)
    clock = re.search(r"(\d\d?)\D+(\d{4})\D+(\d\d?)\D?(\d\d)\s*([ap])?", text)
    try:
        if not (month and clock):
            return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S").astimezone()
        day, year, hour, minute = map(int, clock.groups()[:4])
        if clock[5]:
            hour = hour % 12 + (12 if clock[5] == "p" else 0)
        return datetime(year, month, day, hour, minute).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
