"""The Dutch of the checks. Figures have their own, and a short phrase stands where it is used.

`tr` gives each text in the student's language.
"""

import re

from .causes import Cause, Kind
from .language import tr

# The result of a check
LINE = "regel {number}:  {code}"
NO_ERROR = "geen foutmelding"
CONTAINING = "uitvoer met daarin: {parts}"
LABELS = {  # for the fields of a Failure, in the order in which they are shown
    "note": "Dit geval",
    "call": "Aanroep",
    "typed": "Invoer",
    "expected": "Verwacht",
    "result": "Resultaat",
    "line": "Jouw code",
    "printed": "Afgedrukt",
    "hint": "Tip",
}
KINDS = {
    Kind.NOT_STARTED: "nog niet begonnen",
    Kind.MISSING: "niet gevonden",
    Kind.MISSPELT: "naam verkeerd gespeld",
    Kind.OLD_CODE: "Python kent alleen je oude code",
    Kind.PRINTED: "print in plaats van return",
    Kind.WRONG_TYPE: "verkeerd type",
    Kind.WRONG_VALUE: "verkeerde uitkomst",
    Kind.EXCEPTION: "foutmelding",
    Kind.RECURSION: "eindeloze recursie",
    Kind.TIMEOUT: "tijdslimiet",
    Kind.MEMORY: "geheugen vol",
    Kind.EXIT: "programma gestopt",
    Kind.RULE: "spelregel overtreden",
    Kind.BLOCKED: "nog niet te controleren",
    Kind.GRADER_FAULT: "fout in de controle zelf",
}
PROGRESS_NOTE = (
    "Dit geldt voor de code die je het laatst hebt uitgevoerd. "
    "Bij het nakijken komen er verborgen tests bij."
)

_REMEMBERED = (
    ", maar Python onthoudt de oude versie. Voer een cel met `{name}` uit, onder precies die naam. "
    "Hoort die naam er niet meer bij? Herstart dan de kernel."
)
MESSAGES = {
    # Code that is not there to be tested
    Cause.NOT_STARTED: "Schrijf `{name}`. Voer dan eerst die cel uit, en daarna deze controle.",
    Cause.UNFINISHED: (
        "Hiervoor is `{name}` nodig, en daar staat nog geen code in. Schrijf die eerst."
    ),
    Cause.LEFTOVER_RAISE: "In `{name}` staat nog `raise NotImplementedError`. Haal die regel weg.",
    Cause.CELL_FAILED: (
        "Een cel met `{name}` gaf een foutmelding, dus je nieuwe code is niet ingelezen. "
        "Verbeter die fout en voer die cel opnieuw uit."
    ),
    Cause.NO_LONGER_WRITTEN: "`{name}` staat niet meer in de cel waar het stond" + _REMEMBERED,
    Cause.CELL_REMOVED: "De cel waarin `{name}` stond is weggehaald of leeggemaakt" + _REMEMBERED,
    Cause.TWICE: (
        "`{name}` staat er twee keer, en Python kent alleen de versie die het als laatste heeft "
        "gelezen. Haal er één weg of geef die een andere naam, en voer je cellen opnieuw uit. "
        "Al gedaan? Herstart dan de kernel."
    ),
    Cause.OUTSIDE_CLASS: (
        "`{name}` staat buiten de klasse. Zet de methode in de cel met `class {owner}`, "
        "met vier spaties vóór `def`, en voer die cel opnieuw uit."
    ),
    Cause.INSIDE_FUNCTION: (
        "`{name}` staat binnen `{other}`, en bestaat daardoor alleen daar. "
        "Laat beide regels met `def` even ver inspringen, en voer de cel opnieuw uit."
    ),
    Cause.FILE_CHANGED: (
        "Het bestand `{name}` is leeg of veranderd. Zet het origineel weer naast dit notebook. "
        "Kreeg je alleen een notebook? Haal het bestand dan weg en voer alle cellen hierboven uit."
    ),
    Cause.FILE_MISSING: (
        "Python zoekt `{name}` in de map `{folder}`, en daar staat het niet. "
        "Is dat de map van dit notebook? Zet het bestand er dan weer in. "
        "Ga anders met `%cd` naar de goede map. Voer daarna de bovenste cel met code opnieuw uit."
    ),
    Cause.SYNTAX_ERROR: "Python kan de cel met `{name}` niet lezen, en meldt: `{complaint}`.",
    Cause.MISSING: (
        "`{name}` bestaat niet. Voer de cel met je code uit en kijk of die een foutmelding geeft."
    ),
    Cause.MISSPELT: "`{name}` bestaat niet, `{found}` wel. Gebruik precies de naam uit de opgave.",
    Cause.MISSPELT_BESIDE: (
        "`{name}` is nog leeg, `{found}` niet. Gebruik precies de naam uit de opgave."
    ),
    # A mistake with a name
    Cause.NAME_TAKEN: (
        "`{name}` is geen functie meer: een variabele heeft die naam gekregen. "
        "Hernoem die variabele. "
        "Voer dan één keer `del {name}` uit. "
        "Staat de functie in dit notebook? Voer die cel dan ook opnieuw uit."
    ),
    Cause.LOCAL_NAME: (
        "Je gebruikt `{name}` in deze functie ook als variabele, en dan kan Python er de functie "
        "`{name}` niet aanroepen. Geef de variabele een andere naam."
    ),
    Cause.BUILT_IN_REPLACED: (
        "Je hebt zelf een functie `{name}` gemaakt, en daardoor kan deze regel die van Python niet "
        "meer gebruiken. Hernoem jouw functie, en voer één keer `del {name}` uit."
    ),
    Cause.NOT_A_FUNCTION: "Er staan ronde haakjes achter `{name}`, maar dat is geen functie.",
    Cause.ROUND_BRACKETS: (
        "`{name}` is geen functie. Een element haal je eruit met vierkante haken: `{name}[…]`."
    ),
    Cause.NO_SELF_PARAMETER: (
        "De methode `{name}` mist `self`. Dat hoort de eerste parameter van elke methode te zijn."
    ),
    Cause.NO_SELF_ATTRIBUTE: (
        "Zonder `self.` ervoor is `{name}` een gewone variabele, die na `__init__` verdwijnt. "
        "Schrijf `self.{name}`, dan onthoudt het object de waarde."
    ),
    Cause.METHOD_HIDDEN: (
        "Het attribuut `self.{name}` heet net zo als een methode, en komt daarvoor in de plaats. "
        "Geef het attribuut een andere naam."
    ),
    Cause.NOT_CALLED: (
        "Zonder haakjes roep je de methode `{name}` niet aan. Schrijf `self.{name}(…)`."
    ),
    Cause.NAME_MISSPELT: "Python kent de naam `{name}` niet.",
    Cause.NAME_FROM_ABOVE: (
        "Python kent de naam `{name}` niet. Komt die uit een andere cel? Voer dan eerst alle "
        "cellen hierboven uit; na een herstart moet dat opnieuw. "
        "Zo niet, kijk dan hoe je de naam hebt geschreven."
    ),
    Cause.NAME_WITHOUT_VALUE: (
        "Python kent de naam `{name}` niet. "
        "Geef die naam eerst een waarde. Gebeurt dat in een andere cel? Voer die dan eerst uit."
    ),
    # A wrong result
    Cause.PRINTED: (
        "Je code drukt iets af, maar geeft niets terug. Gebruik `return` in plaats van `print`."
    ),
    Cause.BASE_CASE_PRINTS: (
        "Na deze `print` gaat `{name}` gewoon door, dus de recursie stopt hier niet. "
        "Gebruik `return` in plaats van `print`."
    ),
    Cause.RETURN_IN_LOOP: (
        "Deze `return` staat binnen een lus, en stopt `{name}` al in de eerste ronde."
    ),
    Cause.NOTHING_RETURNED: (
        "Je code geeft hier `None` terug. Heeft elk geval een `return` met een waarde?"
    ),
    Cause.WRONG_TYPE: "Je code geeft een {found} terug, maar hier hoort een {wanted} uit te komen.",
    Cause.WRONG_INNER_TYPE: (
        "De waarden kloppen, maar hun type niet: `0` is geen `0.0` en geen `False`."
    ),
    Cause.WRONG_VALUE: "De uitkomst is niet wat de opgave vraagt.",
    Cause.WRONG_OUTPUT: "Je code drukt iets anders af dan de opgave vraagt.",
    Cause.NOTHING_PRINTED: "Je code drukt niets af.",
    Cause.RETURNED_NOT_PRINTED: (
        "Je code geeft iets terug, maar drukt niets af. Gebruik hier `print`."
    ),
    Cause.NO_MORE_INPUT: "Je code vraagt met `input` om meer invoer dan er in dit geval is.",
    Cause.NOT_RAISED: "Je code gaat gewoon door, maar moet hier een `{error}` geven.",
    Cause.ERROR_RETURNED: "Je code geeft een `{error}` terug. Gebruik `raise` en geen `return`.",
    Cause.REFUSED: "Je code weigert een geldige aanroep. Kijk de voorwaarden van je `assert`s na.",
    Cause.WRONG_MESSAGE: "Je code geeft een `{error}`, maar met een andere melding.",
    # Code that does not run to its end
    Cause.EXCEPTION: "Je code stopt met een `{error}`.",
    Cause.RECURSION: (
        "Je functie roept zichzelf duizenden keren aan. Is er een basisgeval, "
        "en komt elke aanroep daar dichterbij? Zo ja, dan is de invoer te lang voor recursie."
    ),
    Cause.TIMEOUT: (
        "Je code was te lang bezig en is gestopt. Is er een lus die nooit eindigt? "
        "Of doe je dezelfde recursieve aanroep vaker? Bewaar de uitkomst dan in een variabele."
    ),
    Cause.MEMORY: "Je code gebruikt te veel geheugen. Blijft er een lijst of string groeien?",
    Cause.EXIT: "Je code stopt heel Python, bijvoorbeeld met `exit()`. Gebruik `return`.",
    Cause.TOO_SLOW: (
        "De uitkomsten kloppen, maar je code is waarschijnlijk te traag voor de verborgen tests. "
        "Reken niets dubbel uit, en haal elke `print` weg die je niet meer nodig hebt."
    ),
    Cause.NOT_TRIED: "Niet meer geprobeerd, omdat je code al eerder vastliep.",
    Cause.GRADER_FAULT: "Dit ligt niet aan jou: de controle zelf ging mis. Meld het aan je docent.",
    # Rules
    Cause.RUN_TEST_FIRST: "Voer eerst de controle van `{name}` hierboven uit.",
    Cause.EXAMPLES_FIRST: (
        "De spelregels tellen pas mee als `{name}` de zichtbare controle doorstaat."
    ),
    Cause.NO_SOURCE: (
        "De code van `{name}` is niet te lezen. Schrijf een gewone `def` in een gewone cel."
    ),
    Cause.LOOP: (
        "Een `for`- of `while`-lus mag hier niet. Gebruik recursie of een list comprehension."
    ),
    Cause.FORBIDDEN: "`{used}` mag je in deze opgave niet gebruiken, ook niet in een hulpfunctie.",
    Cause.NOT_RECURSIVE: (
        "`{name}` moet recursief zijn: de functie roept zichzelf aan, "
        "of gebruikt een eigen hulpfunctie die dat doet."
    ),
    Cause.NO_DOCSTRING: (
        'Geef `{name}` een docstring: een zin tussen `"""` direct onder de regel met `def`.'
    ),
    Cause.NO_COMMENT: (
        "Beschrijf je strategie in een commentaar (`# ...`) boven `{name}`, in dezelfde cel."
    ),
    # A test cell with plain asserts
    Cause.ASSERT_FAILS: "Deze `assert` klopt niet voor jouw code.",
    Cause.HIDDEN_ASSERT_FAILS: "Je code slaagt niet voor een verborgen test.",
    Cause.PARTLY_RIGHT: "Je code verdient bij deze test niet alle punten.",
    # Figures
    Cause.CANNOT_DRAW: "{message}",
    Cause.FIGURE_MISFIT: "De invoer van de figuur en de functie passen niet bij elkaar.",
    Cause.STORED: "{message}",
}
TYPES = {"str": "string", "list": "lijst", "dict": "dictionary", "set": "verzameling"}
FIRST_DIFFERENCES = "Je ziet alleen de eerste verschillen."
MEANT = "Bedoel je `{name}`?"
# What Python's commonest complaints mean, by a pattern in their English text. The first match
# counts. Each says only what the complaint proves, and guesses at no cause.
ERRORS = {
    r"\(\) takes no arguments|object.__init__\(\) takes": "Je klasse heeft geen `__init__`. "
    "Die naam heeft twee liggende streepjes ervoor en twee erachter.",
    "__str__ returned non-string": "`__str__` moet één string teruggeven, met `return`.",
    "__init__.. should return None": "`__init__` mag niets teruggeven.",
    "NoneType": "Er is iets `None`. Dat krijg je bijvoorbeeld van een functie zonder `return`.",
    "positional argument": "Het aantal argumenten past niet bij de parameters van de functie.",
    "^(NameError|UnboundLocal)": "Die naam is hier onbekend, of heeft nog geen waarde.",
    "^IndexError": "Je vraagt om een plaats die in die lijst of string niet bestaat.",
    "^KeyError": "Die sleutel staat niet in de dictionary of verzameling.",
    "'str' object does not support item": "Een string kun je niet veranderen, een lijst wel.",
    "'dict' object has no attribute 'add'": "Een lege verzameling maak je met `set()`.",
    "has no attribute": "Dat attribuut of die methode bestaat niet. Kijk de naam en het type na.",
    "not callable": "Er wordt iets aangeroepen wat geen functie is.",
    "not subscriptable": "Er staan vierkante haken achter iets wat geen elementen heeft.",
    "not iterable": "Python moet elementen langslopen van iets wat er geen heeft, zoals een getal.",
    "unhashable type": "Een lijst, verzameling of dictionary kan geen sleutel zijn, en kan ook "
    "niet in een verzameling. Een tuple kan dat wel.",
    "concatenate|unsupported operand|not supported between": "Deze twee types gaan niet samen.",
    "indices must be": "Tussen de vierkante haken hoort een geheel getal.",
    "invalid literal for int": "`int` krijgt een tekst die geen geheel getal is.",
    r"(min|max)\(\).*empty": "Een lege lijst heeft geen kleinste of grootste element.",
    "^EOFError": "Bij een controle en bij het nakijken typt niemand iets in voor `input`.",
    "^FileNotFound": "In de map waarin Python werkt, staat geen bestand met die naam.",
}

# Tips
COMPUTED_AGAIN = (
    "`{caller}` rekent `{call}` meer dan eens uit. "
    "Doe dat één keer, en bewaar de uitkomst in een variabele of een lijst."
)
LOOP_ELSEWHERE = "De lus staat in `{name}`. Is dat een opgave? Voer dan eerst die controle uit."

# Remarks, which cost no points
CHANGED_ARGUMENT = (
    "Je functie verandert een van de argumenten. Dat kost geen punten, "
    "maar wie de functie aanroept, rekent daar niet op. Werk liever met een kopie."
)
BUILDS_ON = "Dit bouwt voort op `{name}`, en de controle daarvan slaagt nog niet. Begin daar."
STAND_IN = "Dit is getest met een goede versie van `{name}`: een fout daarin telt hier niet mee."

# Figures
FIGURE_WAITS = "Deze figuur wacht op {names}. Voer deze cel opnieuw uit als je zover bent."
NO_FIGURE_YET = "Deze figuur is nog niet te tekenen."
CHECK_INPUT = "Heb je de invoer veranderd? Kijk die dan eerst na."
BAD_COUNTS = "De voorkomens moeten dictionaries zijn met een aantal per letter."
BAD_CIRCLES = "De cirkels moeten een dictionary zijn van (rij, kolom) naar een cijfer."

# Rules
RULES = "spelregels"


def message(cause: Cause, about: dict[str, str], complaint: str = "") -> str:
    """A failure in words. `complaint` is Python's own text, if there was an exception."""
    if cause == Cause.WRONG_TYPE:
        about = {role: tr(TYPES[name]) if name in TYPES else name for role, name in about.items()}
    sentences = [tr(MESSAGES[cause]).format_map(about)]
    if cause == Cause.EXCEPTION:
        sentences += [
            tr(text) for pattern, text in ERRORS.items() if re.search(pattern, complaint)
        ][:1]
    if "meant" in about:
        sentences.append(tr(MEANT, name=about["meant"]))
    return " ".join(sentences)
