"""What we know of each learning platform, as plain data. docs/platforms.md has the formats.

All patterns are regular expressions that must match a whole path or heading. Headings are given
in English and Dutch, and match in any case.
"""

from dataclasses import dataclass

from ..students.csv_table import NUMBERED

ANONYMOUS = "anon_"  # starts the id of a student whom Canvas hides


@dataclass(frozen=True, eq=False)
class Platform:
    name: str  # as reports show it, and as a student's record stores it

    # The path of a student's file in the download. It has the groups `id` and `file`, and may
    # have `name`, `username`, `time`, `late` and `upload`.
    download_pattern: str = ""
    own_files: tuple[str, ...] = ()  # in the download, but no student's
    id_is_readable: bool = False  # so a student's folder needs no name beside it

    # A grade file is this platform's if it has all of these headings.
    telltale_headings: tuple[str, ...] = ()
    # The id on which the platform itself matches, if its download shows that id too.
    id_heading: str = ""
    grade_heading: str = "grade|cijfer|beoordeling"


CANVAS = Platform(
    name="Canvas",
    # nulstudent_LATE_101_7001_caesar.ipynb, anon_aB3dE_7001_caesar.ipynb, nulstudent_101_text.html
    download_pattern=(
        r"((?P<name>[^/ ]*?)_)??"
        r"((?P<late>LATE|late)_)?"
        r"(?P<id>(?<=_)\d+|anon_[A-Za-z\d]{5})_"
        r"((?P<upload>\d+)_|(?=(text|link)\.html$))"  # typed text and links have no number
        r"(?P<file>[^/]+((?i:\.zip)/.*)?)"  # the only folders are the zips that we unpacked
    ),
    telltale_headings=("id", "section|sectie"),
    id_heading="id",
    grade_heading=r".*\(\d+\)",  # caesar (9)
)

BRIGHTSPACE = Platform(
    name="Brightspace",
    # 501-9001 - s0001 - Student Nul - Oct 10, 2025 310 PM/caesar.ipynb
    download_pattern=(
        r"(?P<id>\d+-\d+) - "
        r"((?P<username>[^/ ]*[\d.@_][^/ ]*|[a-z]+) - )?"
        r"(?P<name>[^/]*?) ?- "
        r"(?P<time>[^/-]*\d{4}[^/]*?)"
        r"(/| - )"
        r"(?P<file>.*)"
    ),
    own_files=("index.html",),
    telltale_headings=("org ?defined ?id|end-of-line indicator|.*(points grade|scheme symbol).*",),
    grade_heading=r".*points grade.*|.*<.*>",  # caesar Points Grade <Numeric MaxPoints:10>
)

BLACKBOARD = Platform(
    name="Blackboard",
    # Week 1_s0001_attempt_2025-10-10-15-10-05_caesar.ipynb; for the receipt, `file` is ".txt"
    download_pattern=(
        r"(?P<id>[^/]+?)_(attempt|poging)_"  # the id is <title>_<username>
        r"(?P<time>\d{4}(-\d\d){5})"
        r"(_|(?=\.txt$))(?P<file>.*)"
    ),
    id_is_readable=True,
    telltale_headings=("username|gebruikersnaam", r".*\[tota.*"),
    id_heading="username|gebruikersnaam",
    grade_heading=r".*\[tota.*",  # caesar [Total Pts: 10 Score] |9
)

MOODLE = Platform(
    name="Moodle",
    # Student Nul_12_assignsubmission_file_/caesar.ipynb
    download_pattern=(
        r"(?P<name>[^/]*?)"
        r"(_(?P<id>\d+))?"  # the default group has none
        r"_assignsubmission_[a-z]+"
        r"(_?/|_)"
        r"(?P<file>.*)"
    ),
    telltale_headings=(NUMBERED,),
    id_heading=NUMBERED,
)

# These stand in where there is no platform.
PLAIN = Platform(name="plain folder", id_is_readable=True)  # a download with home-made names
LIST = Platform(name="list")  # a home-made grade file

# In both orders the first that fits wins, so the loosest test comes last.
DOWNLOAD_ORDER = (MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS)
GRADE_FILE_ORDER = (MOODLE, BRIGHTSPACE, CANVAS, BLACKBOARD)
