"""All the Dutch that coursepack shows to a student. That of the checks is in puzzlekit.texts."""

import re
from typing import NamedTuple

from markupsafe import Markup

# Grading
ASSERT_FAILS = "Deze `assert` klopt niet voor jouw code."
PARTLY_RIGHT = "Je code verdient bij deze test niet alle punten."
HIDDEN_ASSERT_FAILS = "Je code slaagt niet voor een verborgen test."
NOT_SHOWN = "[Hier staat iets wat niet getoond kan worden: {what}.]"
PICTURE = "afbeelding"
CUT_OFF = "De rest van de uitvoer is weggelaten, want die is te lang."
NOT_RUN = "Deze cel is niet uitgevoerd, want de tijd voor het notebook was op."
CODE_FIRST = "Dit telt zoals het uitkomt als eerst al je code draait en pas daarna de tests."
NAME_TAKEN = (
    "In je notebook krijgt de naam `{name}` een andere waarde, waardoor de functie `{name}` "
    "wegvalt. Dat kost je hier geen punten. Kies voortaan een naam die nog vrij is."
)
GUARD_REFUSES = "Bij het nakijken mag je code dit niet"
IN_ANOTHER_CELL = "# {name} staat in een andere cel."

# The feedback page
FEEDBACK_TITLE = "Feedback op {assignment}"
FOR_STUDENT = "Voor {student}"
FOR_PARTNER = "Voor {student}, samen met {other}"
TOTAL = Markup("Je hebt <b>{points} van de {most} punten</b>.")
ABOVE_MAXIMUM = (
    "Dat is meer dan het maximum, doordat je docent je bonuspunten heeft gegeven. "
    "Voor het cijfer van deze opdracht telt hoogstens het maximum."
)
NO_TOTAL_YET = Markup("<b>Je hebt nog geen eindscore:</b> je docent moet er nog naar kijken.")
NOT_MARKED_YET = "nog niet nagekeken"
NOT_GRADED = "Niet beoordeeld."
NOT_GRADED_ADVICE = Markup(
    "Je inlevering kon niet worden nagekeken. Dat is geen nul. Neem contact op met je docent, "
    "en houd je notebook <code>{assignment}.ipynb</code> bij de hand."
)
NOT_GRADED_BECAUSE = {  # by a pattern in the reason that the teacher gets; the first match counts
    "contains none of the exercises": "In je notebook staat geen enkele opgave van deze opdracht.",
    "is a PDF|no notebook; found .*pdf": "Je hebt een pdf ingeleverd, en geen notebook.",
    "no notebook;": "Er zit geen notebook bij wat je hebt ingeleverd.",
    "damaged|is empty|is not a notebook": "Je notebook is leeg of beschadigd.",
}
LATE = "Je werk kwam {time} te laat binnen."
DECIDED_LATE = "Je docent heeft vastgesteld dat je werk {time} te laat was."
DECIDED = "Je docent heeft dit resultaat vastgesteld."
DECIDED_INSTEAD = "Het komt in de plaats van de punten hieronder."
DECIDED_TO_WITHHOLD = "Je docent heeft besloten je nog geen resultaat te geven."
TIME_UNITS = [("dag", "dagen"), ("uur", "uur"), ("minuut", "minuten")]
PENALTY = "Dat kost je {penalty} van je {earned} punten."
NO_PENALTY = "Dat kost je geen punten."
TIME_UNKNOWN = (
    "We weten niet hoe laat je hebt ingeleverd. "
    "Voor te laat inleveren is hier dus niets afgetrokken."
)
EXERCISE = "Opgave"
POINTS = "Punten"
YOUR_TEACHER = "Je docent:"
MANUAL_SCORE = "Je docent heeft de punten voor deze opgave met de hand aangepast."
YOUR_ANSWER = "Jouw antwoord"
YOUR_CODE = "Jouw code"
SHOWN_BY_OURS = "Een cel van de opdracht toont met jouw code:"

# A review's sheet
REVIEW_TITLE = "Gesprekken over {assignment}"
REVIEW_USE = (
    "Kies een student en draai het scherm: wat een goed antwoord bevat, is ingeklapt. "
    "Op papier krijgt elke student een eigen blad, en staat die toelichting achteraan. "
    "De code is niet uitgevoerd en kan fout zijn. "
    "Wie dat zelf ontdekt, geeft ook een goed antwoord."
)
SUBMITTED_BY = "Samen gemaakt. Dit is de code die {name} heeft ingeleverd."
ALL_YOUR_CODE = "Al je code"
GOOD_ANSWERS = "Wat een goed antwoord bevat, voor de docent"
UNREADABLE = "Deze inlevering is niet te lezen, dus er zijn geen vragen."
NO_OWN_CODE = "In deze inlevering staat geen eigen code om naar te vragen."


class OpenQuestion(NamedTuple):
    asked: str
    good_answer: str


QUESTIONS = {
    "base case": OpenQuestion(
        "Leg uit welk geval je op regel {line} afhandelt. Wat gaat er mis zonder die regel?",
        "Een invoer waarbij de recursie hier stopt, waarom de uitkomst dan meteen vaststaat, "
        "en wat er anders met die invoer gebeurt.",
    ),
    "recursion": OpenQuestion(
        "Leg de recursieve aanroep op regel {line} uit. Wat gaat er mis zonder die aanroep?",
        "Welk kleiner probleem de aanroep oplost, wat er met de uitkomst gebeurt, "
        "en waarom de recursie een keer stopt.",
    ),
    "condition": OpenQuestion(
        "Leg de voorwaarde op regel {line} uit. Wat gaat er mis zonder die voorwaarde?",
        "Een voorbeeld waarin de voorwaarde waar is, een waarin ze niet waar is, "
        "en welk van de twee anders verkeerd afloopt.",
    ),
    "loop": OpenQuestion(
        "Leg de herhaling op regel {line} uit. Wat gaat er mis als je één ronde overslaat?",
        "Wat er in één ronde gebeurt, wat er per ronde verandert, en wanneer het stopt.",
    ),
    "attribute": OpenQuestion(
        "Leg uit wat je op regel {line} in het object bewaart. Wat gaat er mis zonder die regel?",
        "Wat er in het attribuut staat, welke code het later gebruikt, "
        "en waarom een gewone variabele niet volstaat.",
    ),
    "purpose": OpenQuestion(
        "Leg regel {line} uit. Wat gaat er mis zonder die regel?",
        "Het doel van de regel in eigen woorden, dus meer dan voorlezen, "
        "en wat er anders ontbreekt of misgaat.",
    ),
    "example": OpenQuestion(
        "Leg regel {line} uit met een klein voorbeeld. Bij welke waarden gaat die regel mis?",
        "Een eigen voorbeeld met kloppende waarden en types, "
        "en een geval waarvoor de regel niet is gemaakt.",
    ),
    "alternative": OpenQuestion(
        "Leg uit waarom je regel {line} zo hebt geschreven. Hoe kan het ook?",
        "Wat elk deel van de regel bijdraagt, en een andere aanpak met hetzelfde resultaat.",
    ),
}

# Why a name can't be hidden in a puzzle, for the debriefing
CANNOT_HIDE = {
    "empty": "er staan geen letters in",
    "foreign": "{0!r} is geen letter van A tot Z",
    "long": "er zijn minstens {0} cirkels nodig, en de cijfers houden op bij 9",
    "elements": "geen splitsing komt voorbij {0}: {1} en {2} zijn allebei elementen",
    "double": "geen splitsing komt voorbij {0}: {1} is een element en {2} is geen positie",
    "last": "de laatste letter, {1}, blijft altijd over en is een element",
    "repeat": "elke splitsing gebruikt een positie dubbel, zoals {0}",
}

# The one-file handout
ONLY_CHECKS = "de controles (puzzlekit)"
CHECKS_AND_DATA = "de controles (puzzlekit) en de bestanden van de opdracht"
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
HANDING_IN = """\
## Downloaden en inleveren

Je levert alleen dit notebook in, als `.ipynb`-bestand. Voer eerst alles nog één keer uit.

| Je werkt in | Alles opnieuw uitvoeren | Het bestand om in te leveren |
|:--|:--|:--|
| Google Colab | **Runtime → Restart session and run all** | **File → Download → Download .ipynb** |
| VS Code | **Restart**, en dan **Run All** | Sla op; het staat waar je het opende. |
| JupyterLab | **Kernel → Restart Kernel and Run All Cells…** | Sla op; **File → Download**. |"""

# Finds UNPACKING_CODE in a submission, also that of an earlier release. It goes by lines and not
# by parsing, since a formatter or a slip of the hand may have been at it.
UNPACKING_PATTERN = re.compile(
    r"^# Voer deze cel als eerste uit: hij pakt .*\n?"
    r"|^def _pak_puzzlekit_uit\(.*\n(?:[ \t].*\n|\n)*"
    r"""|^(?:# *)?_pak_puzzlekit_uit\(\s*["'].*(?:\n\))?\n*""",
    re.M,
)
