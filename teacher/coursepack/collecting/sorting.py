"""Tell from the names in a download which platform made it, and whose each file is."""

import re

from ..files import TOUR, Files, is_notebook
from ..platforms import DEFAULT_GROUP, PLAIN
from . import blackboard
from .archive import unused
from .attempts import RECEIPT, Attempt, gradable, read_time

# The loosest pattern comes last, as the first wins a tie.
PATTERNS = {
    "Moodle": r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_?/|_)(?P<file>.*)",
    "Blackboard": blackboard.PATTERN,
    "Brightspace": r"(?P<id>\d+-\d+) - ((?P<username>[^/ ]*[\d.@_][^/ ]*|[a-z]+) - )?"
    r"(?P<name>[^/]*?) ?- (?P<time>[^/-]*\d{4}[^/]*?)(/| - )(?P<file>.*)",
    "Canvas": r"((?P<name>[^/ ]*?)_)??((?P<late>LATE|late)_)?"
    r"(?P<id>(?<=_)\d+|anon_[A-Za-z\d]{5})_"
    r"((?P<upload>\d+)_|(?=(text|link)\.html$))(?P<file>[^/]+((?i:\.zip)/.*)?)",
}


def sort_out(files: Files, assignment: str) -> tuple[str, list[Attempt], list[str]]:
    """The platform, the attempts, and the paths that name no student."""
    files = blackboard.restore_names(_unwrap(files, assignment))
    platform = _recognise(files)
    if platform == PLAIN:
        return PLAIN, *_plain(files, assignment)
    found = {path: m for path in files if (m := re.fullmatch(PATTERNS[platform], path))}
    attempts: dict[tuple[str, str], Attempt] = {}
    for path, match in sorted(found.items(), key=lambda item: -_upload(item[1])):
        part = match.groupdict("")
        # Canvas and Moodle give no time, and only a student's current attempt.
        key = part["id"] or DEFAULT_GROUP, part.get("time", "")
        attempt = attempts.setdefault(key, Attempt(key[0], part.get("name", "").strip()))
        attempt.username, attempt.time = part.get("username", ""), read_time(key[1])
        if attempt.time:
            attempt.order = attempt.time.timestamp()
        else:
            attempt.order = max(attempt.order, _upload(match))
        attempt.late |= bool(part.get("late"))
        if not attempt.label or is_notebook(path):
            attempt.label = path[: match.start("file")]
        file = RECEIPT if part["file"] == ".txt" else part["file"]
        if platform == "Canvas" and "/" not in file:
            # Of a.ipynb and a-1.ipynb the later gets the plain name, and so wins a tie in grading.
            file = re.sub(r"(-\d+)+(?=\.ipynb$)", "", file)
        if file in attempt.files and not path.endswith("/"):
            file = unused(file, set(map(str.casefold, attempt.files)))
        attempt.files[file] = files[path]
    if platform == "Blackboard":
        blackboard.find_usernames(list(attempts.values()))
    own = {"index.html"} if platform == "Brightspace" else set()
    return platform, list(attempts.values()), sorted(files.keys() - found.keys() - own)


def _upload(match: re.Match[str]) -> int:
    """Canvas numbers all files in the order in which they arrive."""
    return int(match.groupdict().get("upload") or 0)


def _recognise(files: Files) -> str:
    def tops(pattern: str) -> int:
        return len({path.partition("/")[0] for path in files if re.fullmatch(pattern, path)})

    platform = max(PATTERNS, key=lambda name: tops(PATTERNS[name]))
    # A home-made name such as student_2025_10_final.ipynb looks like Canvas, so most must.
    needed = tops(r"(?i).*\.(ipynb|py)") / 2 if platform == "Canvas" else 0
    return platform if tops(PATTERNS[platform]) > needed else PLAIN


def _unwrap(files: Files, assignment: str) -> Files:
    """Step into a folder that holds the whole class, but not into one student's."""
    while len({path.partition("/")[0] for path in files}) == 1 and _recognise(files) == PLAIN:
        inner = {rest: files[path] for path in files if (rest := path.partition("/")[2])}
        is_plain = _recognise(blackboard.restore_names(inner)) == PLAIN
        if is_plain and not _is_class(inner, assignment):
            break
        files = inner
    return files


def _is_class(files: Files, assignment: str) -> bool:
    # A Python file beside a notebook is a helper, unless its name tells a student or the task.
    telling = [path for path in files if assignment in path or re.match(r"[^/]*\d", path)]
    work = {*gradable(files), *(path for path in telling if gradable([path]))}
    owners = {_owner(path) for path in work}
    return len(work) > 1 and assignment not in owners


def _owner(path: str) -> str:
    return re.sub(r"(?i)\.(zip|py|ipynb(\.txt|\.json)?)$", "", path.partition("/")[0])


def _plain(files: Files, assignment: str) -> tuple[list[Attempt], list[str]]:
    nobody = ("", assignment.lower(), TOUR.removesuffix(".ipynb"), "puzzlekit")
    attempts: dict[str, Attempt] = {}
    strays = []
    for path, content in files.items():
        top, in_folder, rest = path.partition("/")
        name = _owner(path)
        if name.lower() in nobody or name == path:
            strays.append(path)
        else:
            file = rest if in_folder and name == top else path
            attempts.setdefault(name, Attempt(name, name)).files[file] = content
    return list(attempts.values()), strays
