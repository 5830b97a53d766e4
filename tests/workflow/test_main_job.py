"""The main job on the bundled families, from a wheel, in a fresh workspace with no key or git."""

import json
import math
import os
import re
import shutil
import sys
import zipfile

import pytest
import sympy
import yaml
from support.project import REPOSITORY, SOLVER_RULES, Project, warm
from support.provider import Provider

pytestmark = pytest.mark.xdist_group("main job")
FAMILIES = sorted(path.parent.name for path in REPOSITORY.glob("problems/*/problem.yaml"))


def described(family):
    text = (REPOSITORY / "problems" / family / "problem.yaml").read_text()
    return yaml.load(text, yaml.BaseLoader)


@pytest.fixture(scope="module")
def built(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("main job")
    zipfile.ZipFile(wheel).extractall(folder / "installed")
    project = Project(folder, PYTHONPATH=str(folder / "installed"))
    project.run(sys.executable, "-m", "compileall", "-q", "installed")
    project.assay("init", "my bench")
    project.root = folder / "my bench"
    # CI has just run the solvers in its clone. Their results serve, if they are current.
    if gold := os.environ.get("PHYSASSAY_TEST_GOLD"):
        shutil.copytree(gold, project / "private/gold")
    project.env = warm(project.env, ["solver"])  # every other process starts from the wheel
    project.first_run = project.make()
    return project


def test_the_wheel_carries_the_workflow_and_nothing_private(wheel, built):
    names = zipfile.ZipFile(wheel).namelist()
    assert "physassay/bundled/rules/gold.smk" in names
    assert not [name for name in names if "bundled/private" in name or "/gold/" in name[10:]]
    where = built.run(sys.executable, "-c", "import physassay; print(physassay.__file__)")
    assert "installed" in where.out


def test_the_controls_have_their_known_scores(built):
    levels = [part["level"] for name in FAMILIES for part in described(name)["parts"].values()]
    attempts = str(levels.count("challenge") * 3 * 5)
    for control, accuracy in (("check", 1), ("unshifted", 0), ("guess", 0)):
        row = built.row(f"control/{control}")
        assert (float(row["accuracy"]), float(row["consistent"])) == (accuracy, accuracy)
        assert (row["attempts"], row["correct"]) == (attempts, attempts if accuracy else "0")
        assert row["undecided"] == row["timeout"] == "0"
        assert (row["control"], row["rank"], row["families"]) == ("true", "", str(len(FAMILIES)))
        assert row["gold_version"].startswith("public-")
    for protocol in ("self-carryover", "oracle-carryover"):
        row = built.row("control/check", protocol)
        assert (row["level"], row["accuracy"]) == ("checkpoint", "1.0")
    unshifted = built.table("attempts", entry="control/unshifted", level="challenge")
    # A comparison of curves has no value to match a trap with.
    assert {row["trap"] for row in unshifted if not row["overlay"]} == {"unshifted"}


def test_the_run_ends_by_printing_the_leaderboard(built):
    assert "control/check" in built.first_run.out
    assert "100.0%" in built.first_run.out


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_keeps_the_contract(built, family):
    problem, certificate = described(family), built.certificate(family)
    assert list(certificate["variants"]) == ["public-0", "public-1", "public-2"]
    assert len(certificate["anchors"]) >= len(problem["anchors"]) > 0
    assert problem["authorship"] == "model-written"
    assert not certificate["code"]["reference"].keys() & certificate["code"]["check"].keys()
    assert "python" in certificate["libraries"]["check"][0]
    for variant in certificate["variants"].values():
        parts = variant["parts"].values()
        assert 2 <= sum(part["level"] == "checkpoint" for part in parts) <= 4
        fewest = 2 if certificate["basis"] == "statistical" else 8
        assert all(part["digits"] == "exact" or part["digits"] >= fewest for part in parts)
        for challenge in (part for part in parts if part["level"] == "challenge"):
            assert len(challenge["failed_traps"]) >= 2
            assert len(challenge["failed_guesses"]) >= 2
    statements = (built / f"results/statements/public/{family}.md").read_text()
    assert "canary" in statements
    assert "\\VAR" not in statements
    (evidence,) = built.table("evidence", family=family)
    assert evidence["attestation"] == "current"
    terse = (REPOSITORY / "problems" / family / "terse.md").exists()
    assert evidence["terse"] == ("model-solved" if terse else "")
    assert [gap for gap in certificate["uncovered"] if "The author's reason: " not in gap] == []
    assert f"`{family}`" in (REPOSITORY / "docs/gallery.md").read_text()


def numbers(value):
    """Every number in a value, with any symbol set to 1/7."""
    if str(value).startswith('{"'):
        value = yaml.safe_load(value)
    if isinstance(value, list | dict):
        return [x for item in getattr(value, "values", value.__iter__)() for x in numbers(item)]
    if (truth := str(value).lower()) in ("true", "false"):
        return [complex(truth == "true")]
    names = re.findall(r"\b([a-z_]+|[A-Z]{2,})\b(?!\()", str(value))
    known = {name: sympy.Rational(1, 7) for name in names if name != "pi"}
    parsed = sympy.sympify(str(value), known, rational=True)
    return numbers(parsed) if isinstance(parsed, list | bool) else [complex(parsed)]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["reference", "check"])
@pytest.mark.parametrize("family", FAMILIES)
def test_solve_reproduces_every_anchor(solve, family, method):
    for anchor in described(family)["anchors"]:
        found = solve(family, method, **anchor["parameters"])
        rtol, atol = (max(map(abs, numbers(anchor.get(key, "0")))) for key in ("rtol", "atol"))
        if (family, method) == ("lattice-monte-carlo", "check"):
            atol += 0.0025  # four standard errors of the simulation
        for quantity, value in anchor["values"].items():
            expected = pytest.approx(numbers(value), rel=rtol + 1e-14, abs=atol + 1e-300)
            assert numbers(found[quantity]) == expected, (anchor["parameters"], quantity)


def test_each_plotted_answer_has_an_overlay(built):
    drawn = {row["overlay"] for row in built.table("attempts", entry="control/check")} - {""}
    assert len(drawn) == 3
    assert all((built / "results" / name).read_bytes()[1:4] == b"PNG" for name in drawn)


@pytest.mark.slow
@pytest.mark.browser
def test_every_statement_and_solution_is_typeset_in_the_report(built, reader):
    built.make(target="results/report/index.html")
    for family in FAMILIES:
        reader.open(built, f"family.html#family={family}")
        reader.settled()
        assert reader.count(".statement .drawn") > 3
        left = reader.driver.execute_script(
            "return [...document.querySelectorAll('.prose')].map((e) => e.textContent).join()"
        )
        assert (reader.count(".source"), "$" in left) == (0, False), family


def test_the_pinned_variant_prints_what_its_solvers_got(built):
    variant = built.certificate("black-string-page-time")["variants"]["public-0"]
    assert math.isclose(
        float(variant["parts"]["challenge"]["gold"][1]), 5.49769294792, rel_tol=1e-10
    )
    statement = (built / "results/statements/public/black-string-page-time.md").read_text()
    assert r"\theta = \frac{\pi}{10}" in statement
    assert r"T = \frac{1}{2 \pi}" in statement


def test_list_describes_each_family(built):
    listed = json.loads(built.assay("list", "--json").out)
    assert [family["id"] for family in listed] == FAMILIES
    assert all(family["fields"] and family["visibility"] == "public" for family in listed)


def test_a_model_is_queried_over_http_and_its_sympy_answers_are_graded(built, tmp_path):
    shutil.copytree(built.root, tmp_path / "copy")
    provider = Provider()
    project = Project(tmp_path / "copy", OPENAI_BASE_URL=f"{provider.url}/v1")
    variant = built.certificate("error-detection")["variants"]["public-0"]
    settings = [w for pair in variant["parameters"].items() for w in ("--set", "=".join(pair))]
    right = json.loads(project.assay("solve", "error-detection", "--json", *settings).out)[
        "fidelity"
    ]
    provider.script = lambda request: f"```python\ndef answer(p):\n    return {right}\n```"
    done = project.make("models=openai/fake", "problems=error-detection", "runs=1")
    provider.close()
    assert not SOLVER_RULES & set(done.rules)
    assert len(provider.requests) == 6
    outcomes = [row["outcome"] for row in project.table("attempts", entry="openai/fake")]
    assert outcomes == ["correct", "wrong", "wrong"]
    assert project.row("openai/fake")["accuracy"] == "0.333333"
