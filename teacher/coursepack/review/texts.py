"""The Dutch of a review's sheets, with the questions."""

from typing import NamedTuple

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
    "import": OpenQuestion(
        "Op regel {line} gebruik je {untaught}. Wat doet dat hier, en hoe kan het zonder?",
        "Wat erin gaat en wat eruit komt, met een voorbeeld, "
        "en een aanpak met alleen de stof van de opdracht.",
    ),
    "construct": OpenQuestion(
        "Op regel {line} schrijf je {untaught}. Wat betekent dat, en hoe kan het zonder?",
        "Wat Python er stap voor stap mee doet, "
        "en dezelfde regel met alleen de stof van de opdracht.",
    ),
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
