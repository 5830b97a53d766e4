"""The main job on the bundled families, from a wheel, in a fresh workspace with no key or git."""

import json
import math
import shutil
import sys
import zipfile

import pytest
from support.project import REPOSITORY, SOLVER_RULES, Project
from support.provider import Provider

pytestmark = pytest.mark.xdist_group("main job")
FAMILIES = sorted(path.parent.name for path in REPOSITORY.glob("problems/*/problem.yaml"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    Project(REPOSITORY).run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def built(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("main job")
    zipfile.ZipFile(wheel).extractall(folder / "installed")
    project = Project(folder, PYTHONPATH=str(folder / "installed"))
    project.run(sys.executable, "-m", "compileall", "-q", "installed")
    project.assay("init", "my bench")
    project.root = folder / "my bench"
    project.first_run = project.make()
    return project


def test_the_wheel_carries_the_workflow_and_nothing_private(wheel, built):
    names = zipfile.ZipFile(wheel).namelist()
    assert "physassay/bundled/rules/gold.smk" in names
    assert not [name for name in names if "bundled/private" in name or name.endswith(".json")]
    where = built.run(sys.executable, "-c", "import physassay; print(physassay.__file__)")
    assert "installed" in where.out


def test_the_controls_have_their_known_scores(built):
    attempts = str(len(FAMILIES) * 3 * 5)
    for control, accuracy in (("check", 1), ("unshifted", 0), ("guess", 0)):
        row = built.row(f"control/{control}")
        assert (float(row["accuracy"]), float(row["consistent"])) == (accuracy, accuracy)
        assert (row["attempts"], row["correct" if accuracy else "wrong"]) == (attempts, attempts)
        assert (row["control"], row["rank"], row["families"]) == ("true", "", str(len(FAMILIES)))
        assert row["gold_version"].startswith("public-")
    for protocol in ("self-carryover", "oracle-carryover"):
        row = built.row("control/check", protocol)
        assert (row["level"], row["accuracy"]) == ("checkpoint", "1.0")
    traps = {
        r["trap"] for r in built.table("attempts", entry="control/unshifted", level="challenge")
    }
    assert traps == {"unshifted"}


def test_the_run_ends_by_printing_the_leaderboard(built):
    assert "control/check" in built.first_run.out
    assert "100.0%" in built.first_run.out


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_certified_in_full(built, family):
    certificate = built.certificate(family)
    assert list(certificate["variants"]) == ["public-0", "public-1", "public-2"]
    assert certificate["anchors"]
    assert {"reference.py"} <= certificate["code"]["reference"].keys()
    assert not certificate["code"]["reference"].keys() & certificate["code"]["check"].keys()
    assert "python" in certificate["libraries"]["check"][0]
    for variant in certificate["variants"].values():
        assert 3 <= len(variant["parts"]) <= 5
        assert all(p["digits"] == "exact" or p["digits"] >= 8 for p in variant["parts"].values())
        challenge = variant["parts"]["challenge"]
        assert len(challenge["failed_traps"]) >= 2
        assert {"0", "1", "-1", "1/2", "2", "pi"} <= set(challenge["failed_guesses"])
    statements = (built / f"results/statements/public/{family}.md").read_text()
    assert "canary" in statements
    assert "\\VAR" not in statements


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
