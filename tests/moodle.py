"""A grading worksheet with the headings, statuses and dates of Moodle 4.5.6, in either language."""

HEADINGS = {
    "Identifier": "Identificatie",
    "Full name": "Volledige naam",
    "Email address": "E-mailadres",
    "Status": "Status",
    "Group": "Groep",
    "Due date": "Uiterste inleverdatum",
    "Grade": "Cijfer",
    "Maximum grade": "Maximaal cijfer",
    "Grade can be changed": "Het cijfer kan gewijzigd worden",
    "Last modified (submission)": "Laatst gewijzigd (inzending)",
    "Last modified (grade)": "Laatst gewijzigd (beoordeling)",
}
STATES = {
    "submitted": ("Submitted for grading", "Opdracht ingestuurd om te beoordelen"),
    "draft": ("Draft (not submitted)", "Concept (nog niet ingestuurd)"),
    "reopened": ("Reopened", "Heropend"),
    "none": (
        "No submission - Assignment is overdue by: 14 days 14 hours",
        "Geen ingestuurde opdracht - Opdracht te laat ingestuurd: 14 dagen 14 uren",
    ),
}
DAYS = "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag".split()
MONTHS = {10: "oktober", 12: "december"}


def written(time, is_dutch):
    if not time:
        return ""
    if is_dutch:
        return f"{DAYS[time.weekday()]}, {time.day} {MONTHS[time.month]} {time:%Y, %H:%M}"
    return f"{time:%A}, {time.day} {time:%B %Y}, {time.hour % 12 or 12}:{time:%M %p}"


def worksheet(students, maximum="10.00", is_dutch=False):
    """The rows. The status always says "1 day late" of late work, since only the times count."""
    rows = []
    for student in students:
        state = student.state if student.attempts or student.state != "submitted" else "none"
        status = [STATES[state][is_dutch]]
        if student.late:
            status.append("1 dag laat" if is_dutch else "1 day late")
        if student.extension:
            label = "Extra tijd gegeven tot" if is_dutch else "Extension granted until"
            status.append(f"{label}: {written(student.extension, is_dutch)}")
        cells = [
            f"Deelnemer{student.id}" if is_dutch else f"Participant {student.id}",
            f"{student.first} {student.last}",
            student.username,
            " - ".join([*status, "", ""]),
            student.group,
            written(student.due, is_dutch),
            "",
            maximum,
            "Ja" if is_dutch else "Yes",
            "-" if state == "none" else written(student.submitted, is_dutch),
            "-",
        ]
        rows.append(dict(zip(HEADINGS, cells, strict=True)))
    optional = [name for name in ("Group", "Due date") if not any(row[name] for row in rows)]
    names = [name for name in HEADINGS if name not in optional]
    header = [HEADINGS[name] if is_dutch else name for name in names]
    return [header, *([row[name] for name in names] for row in rows)]
