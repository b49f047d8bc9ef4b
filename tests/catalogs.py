"""Updates the English catalogs of puzzlekit and coursepack, and compiles them: `make catalogs`."""

import ast
import importlib
import io
import re
import sys
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from coursepack.master.edition import updated

ROOT = Path(__file__).parents[1]
# Each catalog has the texts in these modules' constants, and in its package's calls of `tr`.
CATALOGS = {
    ROOT / "lib/puzzlekit/en.po": ["puzzlekit.texts"],
    ROOT / "teacher/coursepack/course/en.po": [
        "coursepack.course.dutch",
        "coursepack.review.texts",
        "coursepack.new",
    ],
}


def read(path):
    with path.open("rb") as file:
        return read_po(file, locale="en")


def texts_for(path):
    modules = list(map(importlib.import_module, CATALOGS[path]))
    package = Path(sys.modules[modules[0].__package__.partition(".")[0]].__file__).parent
    texts = [text for module in modules for text in strings_in(constants_of(module))]
    calls = extract_from_dir(package, keywords={"tr": None})
    texts += [text for _, _, text, _, _ in calls]
    return [text for text in dict.fromkeys(texts) if not re.fullmatch(r"\{\w+\}", text)]


def constants_of(module):
    statements = ast.parse(Path(module.__file__).read_bytes()).body
    names = [node.targets[0].id for node in statements if isinstance(node, ast.Assign)]
    return [getattr(module, name) for name in names if name[0].isupper()]


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def compiled(path):
    file = io.BytesIO()
    write_mo(file, read(path))
    return file.getvalue()


def untranslated(path):
    return [entry.id for entry in read(path) if entry.id and (entry.fuzzy or not entry.string)]


if __name__ == "__main__":
    for path in CATALOGS:
        path.write_bytes(updated(read(path), texts_for(path)))
        path.with_suffix(".mo").write_bytes(compiled(path))
        for text in untranslated(path):
            print(f"{path.relative_to(ROOT)}: translate {text!r}")
