import sys
from pathlib import Path

from coursepack.plugin import plug_in

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "letterpuzzels"
c.CourseDirectory.root = str(root)
c.ClearSolutions.code_stub = {"python": "# Schrijf hier je code.\nraise NotImplementedError"}
c.ClearSolutions.text_stub = "Schrijf hier je antwoord."

# An exchange inside the course lets you be both teacher and student on one machine.
# On a JupyterHub, replace this block with the hub's shared exchange.
exchange, fetched = root / "exchange", root / "fetched"
c.Exchange.root = str(exchange)
c.Exchange.cache = str(exchange / ".cache")
c.Exchange.assignment_dir = str(fetched)
if sys.argv[1:2] != ["status"]:  # `coursepack status` must change nothing
    exchange.mkdir(exist_ok=True)
    fetched.mkdir(exist_ok=True)
    # The Assignment List reads its settings from the folder that it fetches into.
    if not (pointer := fetched / "nbgrader_config.py").exists():
        pointer.write_text('load_subconfig("../nbgrader_config.py")\n')

# This makes nbgrader's commands and the Formgrader release, grade and give feedback via coursepack.
plug_in(c)
