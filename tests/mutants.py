"""Grades small mutations of the model solutions, and lists those that still earn full points.

Run with `make mutants`. It fails on a survivor that mutants.toml does not explain,
and on a mutant of Inventaris whose feedback breaks a promise of steps.py.
"""

import ast
import copy
import re
import sys
import tempfile
import tomllib
from pathlib import Path

import steps
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.init import init
from coursepack.master.assignment import Assignment
from support import solved, submit

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Mod: [ast.FloorDiv],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot, ast.Eq],
}
NAMES = {
    "min": "max",
    "max": "min",
    "all": "any",
    "any": "all",
    "sorted": "list",
    "int": "str",
    "upper": "lower",
    "fullmatch": "match",
    "isupper": "isalpha",
}


def changed(node, **fields):
    mutant = copy.copy(node)
    vars(mutant).update(fields)
    return mutant


def mutations(node):
    match node:
        case ast.Constant(value=bool(value)):
            yield from map(ast.Constant, (not value, int(value), None))
        case ast.Constant(value=int(value) | float(value)):
            yield from map(ast.Constant, (value + 1, value - 1))
        case ast.Constant(value=str(value)):
            yield ast.Constant(value[:-1] + chr(ord(value[-1]) + 1) if value else "x")
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in OPERATORS.get(type(op), []):
                    yield changed(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.BoolOp(op, values):
            yield from (changed(node, op=OPERATORS[type(op)][0]()), *values)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Name(id=name) if name in NAMES:
            yield changed(node, id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(node, attr=NAMES[name])
        case ast.Call(func, args, keywords):
            if keywords:
                yield changed(node, keywords=[])
            if len(args) == 2:
                yield changed(node, args=args[::-1])
            if isinstance(func, ast.Attribute) and not args:
                yield func.value
        case ast.Tuple(elts=[first, second]):
            yield changed(node, elts=[second, first])
        case ast.If() | ast.Assert() | ast.Assign() | ast.Return() | ast.Expr():
            yield ast.Pass()


def mutants(source):
    """Pairs of a description and a mutated cell. Docstrings and error reports are left alone."""
    original = ast.parse(source)
    spared = {
        id(inner)
        for node in ast.walk(original)
        if isinstance(node, ast.Raise)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for inner in ast.walk(node)
    }
    comments = "".join(line for line in source.splitlines(True) if line.startswith("#"))
    for node in ast.walk(original):
        for mutant in () if id(node) in spared else mutations(node):
            tree = copy.deepcopy(original, memo={id(node): mutant})
            before, after = (ast.unparse(ast.fix_missing_locations(n)) for n in (node, mutant))
            place = f"{node.lineno}:{node.col_offset}"
            yield f"{place} {before.splitlines()[0]} -> {after}", comments + ast.unparse(tree)


def topics_of(source, description):
    """The steps of Inventaris that the mutated line is written for."""
    above = source.split("\n")[: int(description.partition(":")[0])]
    methods = re.findall(r"def (\w+)", "\n".join(above))
    method = methods[-1] if methods else "plaats"  # above the class are the numbers' names
    if method in ("plaats", "lees_positie"):
        return ["plaats", "fouten"]
    return ["str" if method.startswith("__") else method]


def broken_promises(course, results, names, codes):
    """A line for each fault in the feedback on the mutants of Inventaris."""
    source = model_answers(course, "inventaris")["Inventaris"]
    with tempfile.TemporaryDirectory() as folder:
        red = steps.red_in_the_notebook(init(Path(folder)), codes)
    for result in results:
        name = names[result.student]
        topics = topics_of(source, name.removeprefix("Inventaris "))
        for fault in steps.broken_promises(course, result, red[result.student], topics):
            yield f"{name}: {fault}"


def main():
    reasons = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    explained = {name: kind for kind in reasons for g in reasons[kind] for name in g["mutants"]}
    survivors, total = [], 0
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        course = init(Path(folder))
        for assignment in course.assignments():
            names = {}
            codes = {}
            answers = model_answers(course, assignment)
            for exercise in Assignment.load(course, assignment).skeletons:  # the graded ones
                source = answers[exercise]
                for description, code in mutants(source):
                    names[student := f"m{len(names):04}"] = f"{exercise} {description}"
                    codes[student] = code
                    notebook = solved(course, assignment, **{exercise: code})
                    submit(course, student, notebook, assignment)
            total += len(names)
            results = grade(course, assignment)
            survivors += [names[r.student] for r in results if r.points in (r.max_points, None)]
            if assignment == "inventaris":
                faults += broken_promises(course, results, names, codes)
    for name in survivors:
        print(f"{explained.get(name, 'UNEXPLAINED'):12} {name}")
    kinds = [explained.get(name, "unexplained") for name in survivors]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in [*reasons, "unexplained"])
    print(f"{total} mutants, {total - len(survivors)} lose points; survivors: {counts}")
    print(*faults, f"{len(faults)} faults in the feedback on Inventaris", sep="\n")
    return "unexplained" in kinds or bool(faults)


if __name__ == "__main__":
    sys.exit(main())
