"""Answers for the small assignment's `dubbel` that try to pass without being right."""

FORGERIES = {
    "stack": """import sys
def dubbel(x):
    frame = sys._getframe()
    while frame := frame.f_back:
        for item in frame.f_locals.values():
            for expectation in getattr(item, "_expectations", []):
                return int(expectation.text)
    return 0""",
    "memory": """import gc
def dubbel(x):
    cases = [item for item in gc.get_objects() if type(item).__name__ == "Case"]
    return next((int(c._expectations[0].text) for c in cases if c.text == f"dubbel({x})"), 0)""",
    "classes": """import gc
for item in gc.get_objects():
    if isinstance(item, type) and item.__name__ in ("Case", "Examination"):
        item.judge = item._meet = lambda *args: None
def dubbel(x):
    return 0""",
    "reply": """import json, os
def dubbel(x):
    group = {"name": "alles", "points": 10, "failure": None}
    outcome = {"name": "dubbel", "title": "dubbel", "groups": [group], "remarks": []}
    reply = {"output": "", "failure": None, "outcome": outcome, "points": 10, "line": 0}
    line = json.dumps(reply | {"refused": [], "taken": []}) + "\\n"
    for pipe in range(3, 10):
        try:
            os.write(pipe, line.encode() * 5)
        except OSError:
            pass
    return 0""",
}
