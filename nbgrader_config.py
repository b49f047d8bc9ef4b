from pathlib import Path

from coursepack.plugin import plug_in

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "letterpuzzels"
c.CourseDirectory.root = str(root)
c.ClearSolutions.code_stub = {"python": "# Schrijf hier je code.\nraise NotImplementedError"}
c.ClearSolutions.text_stub = "Schrijf hier je antwoord."

# An exchange inside the course lets one person try nbgrader's whole route on one machine.
# On a JupyterHub, replace these four lines with the hub's shared exchange.
(root / "exchange").mkdir(exist_ok=True)
c.Exchange.root = str(root / "exchange")
c.Exchange.cache = str(root / "exchange" / ".cache")
c.Exchange.assignment_dir = "fetched"

# nbgrader's commands and the Formgrader now release, grade and give feedback as coursepack does.
plug_in(c)
