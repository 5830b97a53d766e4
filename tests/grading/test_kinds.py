"""An answer kind is one module and one row of the table."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.project import REPOSITORY, Project

import physassay
from physassay.corpus.schema import Part

MODULE = """\
import re

from physassay.grading.kinds.kind import Kind
from physassay.grading.question import Traits
from physassay.grading.verdict import Verdict


def _set(text):
    return ["Set", *(["Rational", n] for n in re.findall(r"-?[0-9]+", text))]


class Integers(Kind):
    traits = Traits("integers")
    blank = "<whole numbers, with semicolons between them>"
    solved = "a set of integers"
    exact = "every member"

    def read(self, gold, question, helpers):
        return _set(gold), question.unit

    def filled(self, value, declared):
        return "Final Answer: " + "; ".join(member[1] for member in value[1:])

    def guesses(self, gold, symbols):
        return {"the first two": _set("1 2")}

    def judge(self, reply, question, helpers):
        _, label, stated = reply.rpartition("Final Answer:")
        if not label:
            return Verdict("no_answer", "there is no label")
        return helpers.compare(_set(stated), question)
"""
FAMILY = {
    "problem.yaml": """\
format: 1
title: Adding angular momenta
fields: [quantum]
research_type: theory
origin: omitted-step
methods: {reference: the triangle rule, check: counting states}
parameters: {l: {type: integer, draw: {min: 5, max: 60, step: 1}}}
source_point: {l: 4}
parts: {challenge: {level: challenge, kind: integers, quantity: j}}
anchors: [{parameters: {l: 1}, values: {j: "{0, 1, 2}"}, source: two vectors}]
""",
    "statement.md": "## setup\nAdd spin 1 to $l = \\VAR{l}$.\n## challenge\nWhich $j$ occur?\n",
    "reference.py": "def solve(l):\n    return {'j': {l - 1, l, l + 1}}\n",
    "check.py": """\
def solve(l):
    totals = [m + s for m in range(-l, l + 1) for s in (-1, 0, 1)]
    return {"j": {j for j in totals if j >= 0 and totals.count(j) > totals.count(j + 1)}}
""",
}


def test_a_new_kind_is_a_module_and_a_row(tmp_path):
    package = tmp_path / "src/physassay"
    shutil.copytree(Path(physassay.__file__).parent, package)
    (package / "grading/kinds/integers.py").write_text(MODULE)
    table = Project(package / "grading/kinds")
    table.edit("__init__.py", "items, number\n", "integers, items, number\n")
    table.edit("__init__.py", "Choice(),\n", "Choice(),\n    integers.Integers(),\n")

    shutil.copy(REPOSITORY / "config.yaml", tmp_path)
    project = Project(tmp_path, PYTHONPATH=str(package.parent))
    (project / "problems/adding").mkdir(parents=True)
    for name, text in FAMILY.items():
        (project / "problems/adding" / name).write_text(text)
    checked = project.check("adding")
    assert (checked["certified"], checked["digits"], checked["anchors"]) == (True, "exact", 1)
    shown = " ".join(project.assay("show", "adding").out.split())
    assert "Give every member, not a decimal approximation." in shown
    assert "Final Answer: <whole numbers, with semicolons between them>" in shown

    replies = ["Final Answer: 8; 6; 7", "Final Answer: 6; 7", "Final Answer: 5; 6; 7", "6; 7; 8"]
    case = {"id": 0, "kind": "integers", "gold": "6 7 8", "traps": {"shifted": "5 6 7"}}
    cases = "".join(json.dumps(case | {"response": reply}) + "\n" for reply in replies)
    (project / "cases.jsonl").write_text(cases)
    graded = map(json.loads, project.assay("grade", "cases.jsonl").out.splitlines())
    assert [(line["verdict"], line.get("trap")) for line in graded] == [
        ("correct", None),
        ("wrong", None),
        ("wrong", "shifted"),
        ("wrong", None),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "essay"}, "'number', 'expression', 'function', 'formula', 'choice' or 'items'"),
        ({"symbols": {"x": {}}}, "`symbols` needs kind: expression or kind: formula"),
        ({"template": "pass"}, "`template` needs kind: expression or kind: function"),
        ({"kind": "choice", "significant_figures": 3}, "`significant_figures` needs kind: number"),
        ({"kind": "function"}, "kind: function needs arguments and tests"),
        ({"kind": "expression", "symbols": {"x'": {}}}, "a name must be a Python identifier"),
    ],
)
def test_a_key_of_another_kind_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        Part.model_validate({"level": "challenge", **keys})


def test_loading_a_family_loads_no_reader(tmp_path):
    code = "import sys, physassay.corpus.family; print(*sys.modules)"
    loaded = set(Project(tmp_path).run(sys.executable, "-c", code).out.split())
    readers = {f"physassay.grading.{name}" for name in ("grader", "locate", "matching", "algebra")}
    assert "physassay.grading.kinds" in loaded
    assert not loaded & {"sympy", "flint", "pint", "physassay.sandbox", *readers}
