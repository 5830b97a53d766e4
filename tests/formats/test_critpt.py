"""Importing, running, exporting and submitting challenges in CritPt's formats."""

import json
import re
import shutil

import pytest
import yaml
from support.critpt import SETUP, SYMBOLIC, Server, problem, template, write
from support.provider import Reply
from sympy import sympify

ONLY = "problems=critpt-*", "models=openai/fake"
ANSWERS = {"disc": "r**2/2", "shell": "2*r**2/3", "rod": "r**2/3", "edge": "7*r**2/5"}


def code(expression, arguments="r"):
    return f"```python\ndef answer({arguments}):\n    value = {expression}\n    return value\n```"


def last_question(request):
    return " ".join(text for role, text in request.turns if role == "user").split("Question: ")[-1]


def imported(project, name):
    return yaml.safe_load((project / f"private/problems/critpt-{name}/problem.yaml").read_text())


def solved(folder):
    edge, *steps = (
        problem(f"Find it for the {k}.", ANSWERS[k]) for k in ("edge", "disc", "shell", "rod")
    )
    write(folder, "inertia", edge, *steps)


def test_a_checkpoint_is_never_paired_with_another_answer(project):
    solved(project / "data")
    done = project.assay("import", "critpt", "data/json")
    assert "checkpoint 3 is left out" in done.err
    parts = imported(project, "inertia")["parts"]
    assert list(parts) == ["checkpoint-1", "checkpoint-2", "challenge"]
    for part in parts.values():
        assert f"value = {ANSWERS[part['question'][16:-1]]}\n" in part["answer"]
    assert "--replace" in project.assay("import", "critpt", "data", ok=False).error
    project.assay("import", "critpt", "data", "--replace")
    whole = imported(project, "inertia")["parts"]
    assert (len(whole), {name: whole[name] for name in parts}) == (4, parts)


@pytest.mark.slow
def test_answers_test_cases_and_tolerances_grade_under_every_protocol(project, provider):
    solved(project / "data")
    tests = 'testcases = [{"n": 2, "x": 0.5}, {"x": math.pi, "n": 3}]'
    form = {"arguments": "n, x", "head": "import math"}
    write(project / "data", "loose", problem("Find it loosely.", "n * x", tests, 0.01, **form))
    write(project / "data", "tight", problem("Find it tightly.", "n * x", tests, **form))
    project.assay("import", "critpt", "data/ipynb")

    def script(request):
        shape = last_question(request).split(".")[0].split()[-1]
        return code(ANSWERS[shape]) if shape in ANSWERS else code("1.005 * n * x", "n, x")

    provider.script = script
    project.make(*ONLY, "runs=1", "protocols=challenge,self-carryover,oracle-carryover")
    rows = project.table("attempts", entry="openai/fake")
    assert len(rows) == 9
    assert [row["family"] for row in rows if row["outcome"] != "correct"] == ["critpt-tight"]
    quoted = {re.search(r"question is: (.*)|$", r.turns[-1][1])[1] for r in provider.requests}
    assert set(map(sympify, quoted - {None})) == {sympify(ANSWERS[k]) for k in ("disc", "shell")}


@pytest.fixture
def held_back(project):
    derived = {"arguments": "r, area", "head": f"{SYMBOLIC}\narea = sp.pi * r**2"}
    write(
        project / "data", "Challenge_1", problem("Find the first.", body="value = [...]", **derived)
    )
    write(project / "data", "Challenge_2", problem("Find the second.", arguments="a, b", head=""))
    for number, word in ((3, "third"), (4, "fourth"), (5, "fifth")):
        write(project / "data", f"Challenge_{number}", problem(f"Find the {word}."))
    project.assay("import", "critpt", "data/json")
    return project


def test_importing_again_in_either_form_changes_nothing(held_back):
    before = held_back.stored("problems")
    assert "Imported 0 problems" in held_back.assay("import", "critpt", "data/ipynb").out
    assert held_back.stored("problems") == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not valid JSON"), ("{}", "'problems' is missing"), ('{"cells": []}', "no question")],
)
def test_a_broken_file_is_named_and_nothing_is_imported(project, content, cause):
    solved(project / "data")
    (project / "data/ipynb/bad.ipynb").write_text(content)
    message = project.assay("import", "critpt", "data/ipynb", ok=False).error
    assert "bad.ipynb" in message
    assert cause in message
    assert not list(project.root.glob("private/problems/*"))


def test_an_answer_that_cannot_run_leaves_no_half_imported_problem(project):
    solved(project / "data")
    write(project / "data", "zero", problem("Divide.", "1/0"))
    assert "zero.ipynb" in project.assay("import", "critpt", "data/ipynb", ok=False).error
    assert not list(project.root.glob("private/*/critpt*"))


@pytest.mark.slow
def test_held_back_challenges_await_grading_and_are_sent_once(held_back, provider):
    project = held_back
    replies = {
        "first": code("area / r", "r, area"),
        "second": code("a / b", "a, b"),
        "third": code("..."),
    }
    replies |= {"fourth": code("undefined"), "fifth": Reply("", "length")}
    provider.script = lambda request: replies[last_question(request).split(".")[0].split()[-1]]
    settings = *ONLY, "runs=11"
    done = project.make(*settings)
    assert "awaiting grading" in done.out
    assert "not comparable with the published ones" in done.err
    assert project.table()[0]["comparable"] == "false"
    (row,) = project.table()
    figures = ("status", "accuracy", "correct", "rank", "undecided", "no_answer", "truncated")
    assert [row[name] for name in figures] == ["awaiting grading", "", "", "", "22", "22", "11"]
    reasons = {r["family"][-1]: r["reason"] for r in project.table("attempts")}
    assert "placeholder" in reasons["3"]
    assert "NameError" in reasons["4"]

    project.assay("export", "critpt", "batches")
    batches = [json.loads(path.read_text()) for path in (project / "batches").iterdir()]
    assert sorted(batch["batch_metadata"]["run"] for batch in batches) == list(range(1, 12))
    for batch in batches:
        sent = {item["problem_id"]: item["generated_code"] for item in batch["submissions"]}
        assert list(sent) == [f"Challenge_{n}_main" for n in range(1, 6)]
        assert sent["Challenge_2_main"] == replies["second"]
        assert "def answer" in sent["Challenge_5_main"]

    with Server(401, 500) as server:
        submit = "submit", "critpt", "--url", server.url
        assert "takes 70 challenges" in project.assay(*submit, ok=False).error
        submit += ("--challenges", "5")
        assert "CRITPT_API_KEY" in project.assay(*submit, ok=False).error
        project.env["CRITPT_API_KEY"] = "dummy-critpt-key"
        assert project.assay(*submit, "--dry-run").out.count("would be sent") == 11
        assert server.batches == []
        assert "Nothing was counted" in project.assay(*submit, ok=False).error
        assert "only --again" in project.assay(*submit, ok=False).error
        assert "run 11: held back by the limit of 10" in project.assay(*submit).out
        project.assay(*submit, "--again")
    assert [body["batch_metadata"]["run"] for _, body in server.batches] == [1, *range(1, 11)]
    assert all(key == "dummy-critpt-key" and body in batches for key, body in server.batches)
    shutil.rmtree(project / "results")
    project.make(*settings)
    (row,) = project.table()
    assert [row[name] for name in figures] == ["external", "0.06", "", "", "22", "22", "11"]
    assert row["note"].startswith("9 of 11 runs")
    assert "dummy-critpt-key" not in project.everything_written()


@pytest.mark.slow
def test_many_problems_take_no_more_jobs_than_one(project, tmp_path):
    for n in range(12):
        write(tmp_path, f"power{n}", problem(f"Find power {n}.", f"r**{n + 2} / 7"))
    project.assay("import", "critpt", tmp_path / "json")
    done = project.make("problems=critpt-*")
    assert sorted(done.rules) == ["answer_key", "grade", "render", "tabulate"]
    assert (project.row("control/guess", split="private")["families"]) == "12"
    project.newest("certificate", "critpt-power3").unlink()
    project.make("problems=critpt-*")
    assert project.certificate("critpt-power3")["family"] == "critpt-power3"


@pytest.mark.slow
def test_a_run_with_no_attempt_still_has_its_reports(project, tmp_path):
    write(tmp_path, "open", problem("Find the moment of a ring."))
    project.assay("import", "critpt", tmp_path / "json")
    project.make("problems=critpt-*", target="all")
    assert project.table() == project.table("tables/cost") == []
    assert "Leaderboard" in (project / "results/public/index.html").read_text()


PROMPTS = r"""
SYSTEM_PROMPT: >
  {{SYSTEM_PROMPT_A}} {% if PROMPT_SPECS_STYLE == "two-step" %}Later.{% else %}Now.{% endif %}
SYSTEM_PROMPT_A: Keep {{PROMPT_SPECS_DIGITS}} digits of \frac{a}{ {b} }.
PROMPT_SPECS_DIGITS: 9
PARSE_PROMPT: "Fill: <{{PROMPT_SPECS_ANSWER_CODE_TEMPLATE}}>"
"""


def test_the_prompts_of_a_checkout_are_used_for_its_challenges_alone(project, provider, tmp_path):
    write(tmp_path / "checkout/data", "Challenge_1", problem("Find the first."))
    (tmp_path / "checkout/settings.json").write_text("{}")
    file = tmp_path / "checkout/templates/prompt_template_default.yaml"
    file.parent.mkdir()
    file.write_text("SYSTEM_PROMPT: '{{SYSTEM_PROMPT}}'")
    assert "part of itself" in project.assay("import", "critpt", file.parents[1], ok=False).error
    file.write_text(PROMPTS)
    assert "Took CritPt's prompts" in project.assay("import", "critpt", file.parents[1]).out
    provider.script = lambda request: code("r")
    assert "comparable" not in project.make("models=openai/fake", "runs=1", "variants=1").text
    assert project.row("openai/fake", split="private")["comparable"] == "true"
    ours, theirs = sorted((r.turns for r in provider.requests if len(r.turns) == 4), reverse=True)
    assert ours[0][1].startswith("You are working")
    assert [text for _, text in theirs] == [
        r"Keep 9 digits of \frac{a}{ {b} }. Later.",
        f"{SETUP}\n\n# Main problem:\n\nFind the first.",
        code("r"),
        f"Fill: <{template()}>",
    ]
    project.assay("export", "critpt", "batches")
    (sent,) = json.loads(next((project / "batches").iterdir()).read_text())["submissions"]
    assert list(sent) == ["problem_id", "generated_code", "model", "generation_config", "messages"]
    assert [(m["role"], m["content"]) for m in sent["messages"][:4]] == theirs

    file.write_text(PROMPTS.replace("9", "8"))
    assert "paid for again" in project.assay("import", "critpt", file.parents[1] / "data").err
