"""Tell from the names in a download which platform made it, and whose each file is."""

import re
from collections import defaultdict

from ...course.files import ENGLISH_TOUR, TOUR, Files, is_notebook
from ...master.edition import SUFFIX
from ...students.collected import DEFAULT_GROUP
from ...submission.times import read_time
from ..platforms import BLACKBOARD, CANVAS, DOWNLOAD_ORDER, PLAIN, Platform
from . import blackboard
from .attempts import RECEIPT, Attempt, gradable, unused

_NOTEBOOK_OR_PYTHON = r"(?i).*\.(ipynb|py)"
_SUFFIX_OF_WORK = r"(?i)\.(zip|py|ipynb(\.txt|\.json)?)$"
_CANVAS_COPY_NUMBER = r"(-\d+)+(?=\.ipynb$)"  # the -1 of caesar-1.ipynb


# The platform, the attempts, and the paths that name no student.
SortedDownload = tuple[Platform, list[Attempt], list[str]]


def sort_out(files: Files, assignment: str) -> SortedDownload:
    """Divide the files of a download into attempts."""
    files = _unwrap(files, assignment)
    platform = _recognise(files)
    if platform is PLAIN:
        return _sort_plain_folder(files, assignment)
    return _sort_platform_download(files, platform)


def _recognise(files: Files) -> Platform:
    """The platform whose pattern fits the most files and folders at the top of the download."""
    fitting = {
        platform: _count_tops(files, platform.download_pattern) for platform in DOWNLOAD_ORDER
    }
    best = max(fitting, key=lambda platform: fitting[platform])
    if not fitting[best]:
        return PLAIN
    # A home-made name such as student_2025_10_final.ipynb looks like Canvas, so most must.
    if best is CANVAS and fitting[best] <= _count_tops(files, _NOTEBOOK_OR_PYTHON) / 2:
        return PLAIN
    return best


def _top(path: str) -> str:
    """The file or folder at the top of the download that a path starts with."""
    return path.partition("/")[0]


def _count_tops(files: Files, pattern: str) -> int:
    return len({_top(path) for path in files if re.fullmatch(pattern, path)})


def _unwrap(files: Files, assignment: str) -> Files:
    """Step into a folder that contains the whole class, but not into one student's."""
    while len({_top(path) for path in files}) == 1 and _recognise(files) is PLAIN:
        inner = _without_top(files)
        if _recognise(inner) is PLAIN and not _is_class(inner, assignment):
            break
        files = inner
    return files


def _without_top(files: Files) -> Files:
    inner = {}
    for path, content in files.items():
        inner_path = path.partition("/")[2]
        if inner_path:
            inner[inner_path] = content
    return inner


def _is_class(files: Files, assignment: str) -> bool:
    """Whether a plain folder looks like the work of several students."""
    work = set(gradable(files))
    # A Python file beside a notebook is a helper, unless its name tells a student or the task.
    for path in files:
        is_telling = assignment in path or re.search(r"\d", _top(path))
        if is_telling and gradable([path]):
            work.add(path)
    owners = {_owner(path) for path in work}
    return len(work) > 1 and assignment not in owners


def _owner(path: str) -> str:
    """Whose a path in a plain folder is: "s1" for s1/caesar.ipynb, s1.ipynb and s1.zip."""
    return re.sub(_SUFFIX_OF_WORK, "", _top(path))


def _sort_plain_folder(files: Files, assignment: str) -> SortedDownload:
    ours = (assignment.lower(), f"{assignment.lower()}{SUFFIX}", TOUR, ENGLISH_TOUR, "puzzlekit")
    not_students = ["", *map(_owner, ours)]
    attempts: dict[str, Attempt] = {}
    strays = []
    for path, content in files.items():
        owner = _owner(path)
        is_loose_file = owner == path  # such as notes.txt, which is neither work nor a folder
        if is_loose_file or owner.lower() in not_students:
            strays.append(path)
            continue
        attempt = attempts.setdefault(owner, Attempt(id=owner, name=owner))
        attempt.files[path.removeprefix(f"{owner}/")] = content
    return PLAIN, list(attempts.values()), strays


def _sort_platform_download(files: Files, platform: Platform) -> SortedDownload:
    matches = {path: re.fullmatch(platform.download_pattern, path) for path in files}
    strays = [path for path in files if not matches[path] and path not in platform.own_files]
    # Canvas and Moodle give no time, and only a student's current attempt.
    attempts: dict[tuple[str, str], Attempt] = {}
    for match in sorted(filter(None, matches.values()), key=_upload_number, reverse=True):
        told = defaultdict(str, match.groupdict(default=""))
        if (key := (told["id"], told["time"])) not in attempts:
            time = read_time(told["time"])
            order = time.timestamp() if time else _upload_number(match)
            id = told["id"] or DEFAULT_GROUP
            attempts[key] = Attempt(id, told["name"].strip(), time=time, order=order)
        attempt = attempts[key]
        attempt.username = told["username"]
        attempt.late |= bool(told["late"])
        path = match.string
        if not attempt.label or is_notebook(path):
            attempt.label = path[: match.start("file")]
        name = _name_in_attempt(told["file"], platform)
        if name in attempt.files and not path.endswith("/"):
            name = unused(name, {taken.casefold() for taken in attempt.files})
        attempt.files[name] = files[path]
    if platform is BLACKBOARD:
        blackboard.find_usernames(list(attempts.values()))
    return platform, list(attempts.values()), sorted(strays)


def _upload_number(match: re.Match[str]) -> int:
    """Canvas numbers all files in the order in which they arrive."""
    return int(match.groupdict().get("upload") or 0)


def _name_in_attempt(file: str, platform: Platform) -> str:
    if file == ".txt":
        return RECEIPT
    if platform is CANVAS and "/" not in file:
        # Of a.ipynb and a-1.ipynb the later gets the plain name, and so wins a tie in grading.
        return re.sub(_CANVAS_COPY_NUMBER, "", file)
    return file
