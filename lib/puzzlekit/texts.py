"""All the Dutch that puzzlekit shows to a student."""

from .outcome import Kind

# The result of a check
EXAMPLES = "voorbeelden"
PASSED = "geslaagd"
ALL_PASSED = "alle controles geslaagd"
HIDDEN = "verborgen test"
STOPPED = "Je hebt deze cel gestopt voordat hij klaar was."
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

# The progress overview
PROGRESS = "Geslaagd: {passed} van {total}"
PROGRESS_NOTE = (
    "Dit geldt voor de code die je het laatst hebt uitgevoerd. "
    "Bij het nakijken komen er verborgen tests bij."
)
PROGRESS_OF_RUN = "Hier staan alleen de controles die zijn uitgevoerd."
NOT_RUN = "nog niet gecontroleerd: voer de controle van deze opgave uit"
RULES_NOT_RUN = "spelregels nog niet gecontroleerd: voer ook die controle uit"

# Code that is not there to be tested
NOT_STARTED = "Schrijf je code voor `{name}`, voer die cel uit en daarna deze controle."
UNFINISHED = "Hiervoor is `{name}` nodig, en daar staat nog geen code in. Schrijf die eerst."
LEFTOVER_RAISE = "In `{name}` staat nog `raise NotImplementedError`. Haal die regel weg."
CELL_FAILED = (
    "Een cel met `{name}` gaf een foutmelding, dus je nieuwe code is niet ingelezen. "
    "Verbeter die fout en voer die cel opnieuw uit."
)
_REMEMBERED = (
    ", maar Python onthoudt de oude versie. Voer een cel met `{name}` uit, onder precies die naam. "
    "Hoort die naam er niet meer bij? Herstart dan de kernel."
)
NO_LONGER_WRITTEN = "`{name}` staat niet meer in de cel waar het stond" + _REMEMBERED
CELL_REMOVED = "De cel waarin `{name}` stond is weggehaald of leeggemaakt" + _REMEMBERED
TWICE = (
    "`{name}` staat er twee keer, en Python kent alleen de versie die het als laatste heeft "
    "gelezen. Haal er één weg of geef die een andere naam, en voer je cellen opnieuw uit. "
    "Al gedaan? Herstart dan de kernel."
)
OUTSIDE_CLASS = (
    "`{name}` staat buiten de klasse. Zet de methode in de cel met `class {owner}`, "
    "met vier spaties vóór `def`, en voer die cel opnieuw uit."
)
INSIDE_FUNCTION = (
    "`{name}` staat binnen `{other}`, en bestaat daardoor alleen daar. "
    "Laat beide regels met `def` even ver inspringen, en voer de cel opnieuw uit."
)
UNKNOWN_NAME = (
    "Python kent de naam `{name}` nog niet. Komt die uit een andere cel? Voer dan eerst alle "
    "cellen hierboven uit; na een herstart moet dat opnieuw."
)
UNKNOWN_AT = " Zo niet, kijk dan hoe je de naam hebt geschreven in `{function}`, op regel {number}."
FILE_CHANGED = (
    "Het bestand `{name}` is weg, leeg of veranderd. Zet het origineel weer naast dit notebook. "
    "Kreeg je alleen een notebook? Haal het bestand dan weg en voer alle cellen hierboven uit."
)
MISSING = "`{name}` bestaat niet. Voer de cel met je code uit en kijk of die een foutmelding geeft."
MISSPELT = "`{name}` bestaat niet, `{found}` wel. Gebruik precies de naam uit de opgave."
MISSPELT_BESIDE = "`{name}` is nog leeg, `{found}` niet. Gebruik precies de naam uit de opgave."
OVERWRITTEN = (
    "`{name}` is geen functie meer: een variabele heeft dezelfde naam gekregen. "
    "Hernoem die variabele en voer de cel met je code opnieuw uit."
)

# A wrong result
PRINTED = "Je code drukt iets af, maar geeft niets terug. Gebruik `return` in plaats van `print`."
NOTHING_RETURNED = "Je code geeft hier `None` terug. Heeft elk geval een `return` met een waarde?"
WRONG_TYPE = "Je code geeft {found} terug, maar hier hoort {wanted} uit te komen."
TYPES = {
    bool: "een `bool`",
    int: "een geheel getal (`int`)",
    float: "een kommagetal (`float`)",
    str: "een string",
    list: "een lijst",
    tuple: "een tuple",
    set: "een verzameling (`set`)",
    dict: "een dictionary",
}
OTHER_TYPE = "iets van het type `{name}`"
WRONG_INNER_TYPE = (
    "De waarden kloppen, maar hun type niet: `0`, `0.0` en `False` zijn verschillend."
)
WRONG_VALUE = "De uitkomst is niet wat de opgave vraagt."
FIRST_DIFFERENCES = "Je ziet alleen de eerste verschillen."
WRONG_OUTPUT = "Je code drukt iets anders af dan de opgave vraagt."
NOTHING_PRINTED = "Je code drukt niets af."
RETURNED_NOT_PRINTED = "Je code geeft iets terug, maar drukt niets af. Gebruik hier `print`."
NO_MORE_INPUT = "Je code vraagt met `input` om meer invoer dan er in dit geval is."
NOT_RAISED = "Je code gaat gewoon door, maar moet hier een `{error}` geven."
WRONG_MESSAGE = "Je code geeft een `{error}`, maar met een andere melding."

# Code that does not run to its end
EXCEPTION = "Je code stopt met een `{error}`."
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
    "concatenate|unsupported operand|not supported between": "Deze twee types gaan niet samen.",
    "indices must be": "Tussen de vierkante haken hoort een geheel getal.",
    "invalid literal for int": "`int` krijgt een tekst die geen geheel getal is.",
    r"(min|max)\(\).*empty": "Een lege lijst heeft geen kleinste of grootste element.",
    "^FileNotFound": "Er is geen bestand met die naam in de map van het notebook.",
}
NO_INPUT = "gebruik de parameters van je functie in plaats van input()"
LIMIT_REACHED = {
    Kind.RECURSION: "Je functie roept zichzelf duizenden keren aan. Is er een basisgeval, "
    "en komt elke aanroep daar dichterbij? Zo ja, dan is de invoer te lang voor recursie.",
    Kind.TIMEOUT: "Je code was te lang bezig en is gestopt. Zoek een lus die nooit eindigt, "
    "of een recursieve aanroep die je herhaalt in plaats van de uitkomst te bewaren.",
    Kind.MEMORY: "Je code gebruikt te veel geheugen. Blijft er een lijst of string groeien?",
    Kind.EXIT: "Je code stopt heel Python, bijvoorbeeld met `exit()`. Gebruik `return`.",
}
TOO_SLOW = (
    "De uitkomsten kloppen, maar je code is waarschijnlijk te traag voor de verborgen tests. "
    "Reken niets dubbel uit, en haal elke `print` weg die je niet meer nodig hebt."
)
COMPUTED_AGAIN = (
    "`{caller}` rekent `{call}` minstens {count} keer uit. "
    "Doe dat één keer, en bewaar de uitkomst in een variabele of een lijst."
)
NOT_TRIED = "Niet meer geprobeerd, omdat je code al eerder vastliep."
GRADER_FAULT = "Dit ligt niet aan jou: de controle zelf ging mis. Meld het aan je docent."

# Lines and values in a report of a failure
LINE = "regel {number}:  {code}"
ONE_OF = "{first}  (of: {others})"
ANY_ORDER = "{value}  (in willekeurige volgorde)"
ABOUT = "{value}  (ongeveer)"
WITHIN = "{value}  (hoogstens {within:g} ernaast)"
IN_TOTAL = "{value}  ({count} in totaal)"
MORE_CHARACTERS = "{start} …  (nog {count} tekens)"
MORE_LINES = "… en nog {count} regels"
ONE_MORE_LINE = "… en nog 1 regel"
NO_ERROR = "geen foutmelding"

# Remarks, which cost no points
CHANGED_ARGUMENT = (
    "Je functie verandert een van de argumenten. Dat kost geen punten, "
    "maar wie de functie aanroept, rekent daar niet op. Werk liever met een kopie."
)
BUILDS_ON = "Dit bouwt voort op `{name}`, en de controle daarvan slaagt nog niet. Begin daar."
STAND_IN = "Hier is een goede versie van `{name}` gebruikt, zodat die fout je maar één keer kost."

# Rules
RULES = "spelregels"
RULES_TITLE = "spelregels van {name}"
RUN_TEST_FIRST = "Voer eerst de controle van `{name}` hierboven uit."
EXAMPLES_FIRST = "De spelregels tellen pas mee als `{name}` de zichtbare controle doorstaat."
NO_SOURCE = "De code van `{name}` is niet te lezen. Schrijf een gewone `def` in een gewone cel."
LOOP = "Een `for`- of `while`-lus mag hier niet. Gebruik recursie of een list comprehension."
LOOP_ELSEWHERE = (
    "De lus staat in `{name}`. Is dat een andere opgave? Voer dan eerst die controle uit."
)
FORBIDDEN = "`{used}` mag je in deze opgave niet gebruiken, ook niet in een hulpfunctie."
NOT_RECURSIVE = "`{name}` moet recursief zijn: de functie of een hulpfunctie roept zichzelf aan."
NO_DOCSTRING = 'Geef `{name}` een docstring: een zin tussen `"""` direct onder de regel met `def`.'
HELPER_DOCSTRING = "Geef ook je hulpfunctie `{name}` een docstring. Dat kost geen punten."
NO_COMMENT = "Beschrijf je strategie in een commentaar (`# ...`) boven `{name}`, in dezelfde cel."
CODE_STUB = "Schrijf hier je code"  # how the comment in a skeleton starts

# Around any figure
FIGURE = "<Figuur: {title}>"
FIGURE_WAITS = "Deze figuur wacht op {names}. Voer deze cel opnieuw uit als je zover bent."
FIGURE_FAILS = "Deze figuur is nog niet te tekenen."
FIGURE_DOUBT = "Deze figuur kan fout zijn: de controle van `{name}` slaagt nog niet."
DRAW_THIS_CASE = "Teken de boom eens met de invoer van deze aanroep, en zoek waar het misgaat."
FIGURE_CALL_FAILS = "De invoer van de figuur en de functie passen niet bij elkaar."
CHECK_INPUT = "Heb je de invoer veranderd? Kijk die dan eerst na."
AND = " en "

# The figures of Caesar
LETTERS_TITLE = "Hoe vaak komt elke letter voor?"
LETTERS_HEADING = "{title} ({count} letters)"
ONE_LETTER_HEADING = "{title} (1 letter)"
IN_DUTCH = "Nederlands"
IN_THIS_TEXT = "deze tekst"
NO_TEXTS = "Er is geen tekst om te tekenen."
BAD_TEXTS = "Elke tekst moet een string zijn."
BAD_FREQUENCIES = "De letterfrequenties moeten een dictionary met getallen zijn."
ROTATIONS_TITLE = "De score van elke rotatie"
SCORE_AXIS = "score"
LOG_SCORE_AXIS = "score (logaritmische as)"
CHOSEN = "★ gekozen: rotatie {rotation}"
NONE_CHOSEN = "De gekozen tekst is geen van deze rotaties."
BAD_ROTATIONS = "De rotaties moeten een lijst van strings zijn."
BAD_SCORES = "Geef één score per rotatie."
BAD_SCORE = "Elke score moet één getal zijn."

# The figures of Inventaris
GRID_TITLE = "Rooster van {rows} × {columns}"
BAD_STEPS = "Geef het rooster na elke stap, als lijst van strings."
EMPTY_GRID = "Het rooster heeft geen vakjes."
GRID_TOO_LARGE = "Dit rooster is te groot om te tekenen."
COUNTS_TITLE = "Opgelijst en waargenomen: {verdict}"
NO_DIFFERENCE = "alles klopt"
ONE_DIFFERENCE = "1 verschil"
DIFFERENCES = "{count} verschillen"
LISTED = "opgelijst"
OBSERVED = "waargenomen"
BAD_COUNTS = "De voorkomens moeten dictionaries zijn met een aantal per letter."
NO_LETTERS = "Er zijn nog geen letters om te tellen."
TOO_MANY_LETTERS = "Dit zijn te veel verschillende letters om te tekenen."

# The figures of Mendeleev
PUZZLE_TITLE = "Wie zit er in de cirkels verborgen?"
NUMBERED_TITLE = "De puzzel in cijfers"
SOLVED_TITLE = "De oplossing"
DECOY = "element: telt niet mee"
PART_OF_NAME = "deel van de naam"
OUTSIDE_GRID = "Buiten het rooster, dus niet getekend: {count}"
BAD_CIRCLES = "De cirkels moeten een dictionary zijn van (rij, kolom) naar een cijfer."

# The call tree
TREE_TITLE = "De aanroepen van {name}"
NO_TREE = "Bij `{call}` roept geen van je functies zichzelf aan, dus er is geen boom om te tekenen."
NO_TREE_NOTE = " Is je oplossing wel recursief? Probeer dan een grotere of een nieuwe invoer."
NAMELESS_FUNCTION = "functie"
REPEATED = "al eerder"
ERROR_HERE = "← hier: {error}"
ENDED_BY = "stopt door {error}"
NOT_RETURNED = "niet klaar"
ONE_CALL = "1 aanroep"
CALLS = "{count} aanroepen"
WITH_REPEATS = "{calls}, waarvan {count} al eerder gedaan, met dezelfde argumenten"
UNTIL_STOPPED = "Tot het stoppen: {calls}"
TREE_SHORTENED = "De boom is ingekort: je ziet er {count}. Bij … gaat hij verder."
TOO_DEEP = (
    "De recursie gaat te diep (RecursionError). Komt elke aanroep dichter bij een basisgeval?"
)
ENDLESS = "Gestopt: je code eindigt niet, of deze invoer is te groot."
ERROR_ORIGIN = "De fout ontstaat in {call}, op"
