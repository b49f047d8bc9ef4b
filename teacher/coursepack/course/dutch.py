"""The Dutch of grading, the feedback page and the handouts. The checks' is in puzzlekit.texts.

`tr` gives each of these texts in the student's language.
"""

from dataclasses import replace

from puzzlekit.causes import Cause, Kind
from puzzlekit.language import Translator
from puzzlekit.outcome import Failure

from .findings import Why

tr = Translator(__file__)

# Grading
NOT_SHOWN = "[Hier staat iets wat niet getoond kan worden: {what}.]"
PICTURE = "afbeelding"
CUT_OFF = "De rest van de uitvoer is weggelaten, want die is te lang."
NOT_RUN = "Deze cel is niet uitgevoerd, want de tijd voor het notebook was op."
CODE_FIRST = "We hebben hier eerst al je code uitgevoerd en toen de tests: dat gaf meer punten."
NAME_TAKEN = (
    "In je notebook krijgt de naam `{name}` een andere waarde, waardoor de functie `{name}` "
    "verdwijnt. Dat kost je hier geen punten. Kies voortaan een naam die nog vrij is."
)
GUARD_REFUSES = "Bij het nakijken mag je code dit niet"
IN_ANOTHER_CELL = "# {name} staat in een andere cel."

# The feedback page
FEEDBACK_TITLE = "Feedback op {assignment}"
FOR_STUDENT = "Voor {student}"
FOR_PARTNER = "Voor {student}, samen met {other}"
TOTAL = "Je hebt <b>{points} van de {most} punten</b>."
ABOVE_MAXIMUM = (
    "Dat is meer dan het maximum, doordat je docent je bonuspunten heeft gegeven. "
    "Voor het cijfer van deze opdracht telt hoogstens het maximum."
)
NOT_GRADED = "Niet beoordeeld."
NOT_GRADED_ADVICE = (
    "Je inlevering kon niet worden nagekeken. Dat is geen nul. Neem contact op met je docent, "
    "en houd je notebook bij de hand."
)
NOT_GRADED_BECAUSE = {
    Why.OTHER_ASSIGNMENT: "In je notebook staat geen enkele opgave van deze opdracht.",
    Why.PDF: "Je hebt een pdf ingeleverd, en geen notebook.",
    Why.NO_NOTEBOOK: "Er zit geen notebook bij wat je hebt ingeleverd.",
    Why.EMPTY: "Je notebook is leeg.",
    **dict.fromkeys([Why.DAMAGED, Why.NO_CELLS], "Je notebook is beschadigd."),
}
DATE = "%d-%m-%Y"
IN_TIME = "Je hebt op tijd ingeleverd, op {date} om {clock}."
LATE = "Je werk kwam {time} te laat binnen."
DECIDED_LATE = "Je docent heeft vastgesteld dat je werk {time} te laat was."
DECIDED = "Je docent heeft dit resultaat vastgesteld."
DECIDED_INSTEAD = "Het komt in de plaats van de punten hieronder."
TIME_UNITS = [
    ("1 dag", "{number} dagen"),
    ("1 uur", "{number} uur"),
    ("1 minuut", "{number} minuten"),
]
PENALTY = "Dat kost je {penalty} van je {earned} punten."
NO_PENALTY = "Dat kost je geen punten."
TIME_UNKNOWN = (
    "We weten niet hoe laat je hebt ingeleverd. "
    "Voor te laat inleveren is hier dus niets afgetrokken."
)
COST_NOTHING = "Deze foutmelding kost je bij deze opgave geen punten."
KINDS_AFTER_HANDING_IN = {
    Kind.NOT_STARTED: "niet gemaakt",
    Kind.BLOCKED: "niet te controleren",
}
# The causes whose words in the notebook are for someone who can still run a cell.
AFTER_HANDING_IN = {
    Cause.NOT_STARTED: "In `{name}` staat geen code van jou.",
    Cause.UNFINISHED: "Hiervoor is `{name}` nodig, en daar staat geen code van jou in.",
    Cause.MISSING: "`{name}` staat niet in je notebook, of de cel ermee gaf een foutmelding.",
    Cause.TWICE: "`{name}` staat er twee keer, en Python kent alleen de laatste versie.",
    Cause.OUTSIDE_CLASS: "`{name}` staat buiten de klasse `{owner}`, en is dus geen methode.",
    Cause.INSIDE_FUNCTION: "`{name}` staat binnen `{other}`, en bestaat daardoor alleen daar.",
    Cause.FILE_CHANGED: "Het bestand `{name}` was leeg of veranderd toen deze test begon.",
    Cause.FILE_MISSING: "Het bestand `{name}` was niet te vinden toen deze test begon.",
    Cause.NAME_TAKEN: "`{name}` is geen functie meer: een variabele heeft die naam gekregen.",
    Cause.BUILT_IN_REPLACED: (
        "Je hebt zelf een functie `{name}` gemaakt, en daardoor kan deze regel die van Python niet "
        "meer gebruiken."
    ),
    Cause.NAME_FROM_ABOVE: "Python kent de naam `{name}` niet op het moment dat die nodig is.",
    Cause.NAME_WITHOUT_VALUE: "Python kent de naam `{name}` niet: die heeft hier nog geen waarde.",
    Cause.RUN_TEST_FIRST: "De spelregels tellen alleen mee voor de `{name}` die is getest.",
    Cause.EXAMPLES_FIRST: "De spelregels tellen alleen mee als `{name}` de controle doorstaat.",
}
EXERCISE = "Opgave"
POINTS = "Punten"
YOUR_TEACHER = "Je docent:"
MANUAL_SCORE = "Je docent heeft de punten voor deze opgave met de hand aangepast."
YOUR_ANSWER = "Jouw antwoord"
YOUR_CODE = "Jouw code"
SHOWN_BY_OURS = "Een cel van de opdracht toont met jouw code:"

# The handouts
CODE_STUB = "# Schrijf hier je code."
TEXT_STUB = "Schrijf hier je antwoord."
OPTIONAL_SECTION = "## Verder"
UNPACKS = "# Voer deze cel als eerste uit: hij pakt {contents} uit."
FILE_KEPT = (
    "Je hebt al een andere {name}; die blijft staan. "
    "Wil je die van de opdracht? Hernoem de jouwe en voer deze cel opnieuw uit."
)
FILE_REFUSED = "{name} kan hier niet worden neergezet. Open dit notebook in een eigen map."
RUN_TOP_CELL = "Voer eerst de bovenste cel met code uit, en daarna deze."
ONLY_CHECKS = "de controles (puzzlekit)"
CHECKS_AND_DATA = "de controles (puzzlekit) en de bestanden van de opdracht"
HANDING_IN = """\
## Downloaden en inleveren

Je levert alleen dit notebook in, als `.ipynb`-bestand. Voer eerst alles nog één keer uit.

| Je werkt in | Alles opnieuw uitvoeren | Het bestand om in te leveren |
|:--|:--|:--|
| Google Colab | **Runtime → Restart session and run all** | **File → Download → Download .ipynb** |
| VS Code | **Restart**, en dan **Run All** | Sla op; het staat waar je het opende. |
| JupyterLab | **Kernel → Restart Kernel and Run All Cells…** | Sla op; **File → Download**. |"""


def in_both_languages(text: str) -> tuple[str, str]:
    return text, tr.english(text)


def after_handing_in(failure: Failure) -> Failure:
    """The same failure, in words for a student who has handed in."""
    if failure.cause not in AFTER_HANDING_IN:
        return failure
    message = tr(AFTER_HANDING_IN[failure.cause], **failure.about)
    return replace(failure, cause=Cause.STORED, about={"message": message})
