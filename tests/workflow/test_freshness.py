"""What is recomputed, and what is not."""

import json
import os
import shutil

import pytest
from support.project import SOLVER_RULES


def rewritten(before, after):
    return sorted(name.split(".")[0] for name in after if after[name] != before.get(name))


def test_nothing_is_solved_or_paid_for_twice(project, provider):
    gold = project.stored("gold")
    project.make("models=openai/fake")
    table = (project / "results/leaderboard.csv").read_bytes()
    assert len(provider.requests) == 8
    assert (project.row("openai/fake")["accuracy"], project.row("openai/fake")["rank"]) == (
        "1.0",
        "1",
    )
    assert project.make("models=openai/fake").rules == []

    shutil.rmtree(project / "results")
    shutil.rmtree(project / ".snakemake")
    for source in (project / "problems").rglob("*"):
        os.utime(source)
    # A run that the store serves must not even import LiteLLM.
    (project / "poison").mkdir()
    (project / "poison/litellm.py").write_text("raise SystemExit('LiteLLM was imported')")
    project.env["PYTHONPATH"] = str(project / "poison")
    assert not SOLVER_RULES & set(project.make("models=openai/fake").rules)
    assert (project / "results/leaderboard.csv").read_bytes() == table
    assert len(provider.requests) == 8
    assert project.stored("gold") == gold

    shutil.rmtree(project / ".snakemake")
    project.make("models=openai/fake", "runs=1")
    assert project.row("openai/fake")["attempts"] == "2"
    project.make()
    assert not project.table(entry="openai/fake")


@pytest.mark.slow
def test_an_edit_recomputes_that_family_alone(project):
    project.add_pendulum("second")
    (project / "problems/shared_mean.py").write_text(
        (project / "problems/second/mean.py").read_text()
    )
    project.edit("problems/second/reference.py", "from mean", "from shared_mean")
    first = project.stored("gold")
    project.make()
    both = project.stored("gold")
    assert first.items() <= both.items()

    # The same size and an older time, so that only the content tells.
    project.edit("problems/shared_mean.py", "range(30)", "range(31)")
    os.utime(project / "problems/shared_mean.py", (1, 1))
    project.make()
    after = project.stored("gold")
    stages = ("certificate", "reference", "traps")
    assert rewritten(both, after) == [f"private/gold/second/{stage}" for stage in stages]

    project.edit("problems/pendulum/check.py", "def solve", "# A remark.\ndef solve")
    project.make()
    changed = rewritten(after, project.stored("gold"))
    assert changed == ["private/gold/pendulum/certificate", "private/gold/pendulum/check"]


def test_another_variant_changes_no_other_and_is_the_only_one_solved(project):
    project.edit(
        "problems/pendulum/reference.py", "    frequency =", "    print('solving')\n    frequency ="
    )
    assert project.make(target="gold").err.count("solving\n") == 4
    before = project.certificate()["variants"]
    anchor = {
        "parameters": before["public-0"]["parameters"],
        "source": "the first run",
        "rtol": 1e-9,
    }
    anchor["values"] = {"period": before["public-0"]["parts"]["challenge"]["gold"][1]}
    project.edit(
        "problems/pendulum/problem.yaml", "anchors:\n", f"anchors:\n  - {json.dumps(anchor)}\n"
    )
    assert project.make("variants=3", target="gold").err.count("solving\n") == 1
    after = project.certificate()["variants"]
    assert list(after) == ["public-0", "public-1", "public-2"]
    assert {name: after[name] for name in before} == before


def test_damaged_gold_is_named_and_never_graded_against(project):
    for stage in ("certificate", "reference"):
        path = project.newest(stage)
        whole = path.read_text()
        digit = whole.index('"Float", "') + len('"Float", "')
        edited = f"{whole[:digit]}9{whole[digit:]}"
        for damaged, cause in ((whole[:-40], "truncated"), (edited, "edited")):
            path.write_text(damaged)
            done = project.make("runs=3", ok=False)
            assert f"{path.name}: {cause}" in done.error
            assert done.rules == []
        path.write_text(whole)


def test_verify_solves_again_and_reports_drift(project):
    # The environment stands for a library whose results change while the solver does not.
    shift = "frequency = math.sqrt(10 / length) * (1 + float(os.environ.get('DRIFT', 0)))"
    project.edit("problems/pendulum/reference.py", "import math", "import math, os")
    project.edit("problems/pendulum/reference.py", "frequency = math.sqrt(10 / length)", shift)
    project.make(target="verify")
    rows = project.table("verification")
    assert len(rows) == 6
    assert {(r["status"], r["reference_digits"], r["drift"]) for r in rows} == {
        ("ok", "exact", "0")
    }
    assert all(row["digits"] == "exact" or int(row["digits"]) >= 14 for row in rows)

    gold = project.stored("gold")
    project.env["DRIFT"] = "3e-8"
    assert (
        "4 of 6 parts have moved"
        in project.make("problems=pendulum", target="verify", ok=False).error
    )
    found = {(r["part"], r["status"], r["drift"]) for r in project.table("verification")}
    assert found == {
        ("frequency", "drifted", "1e-7"),
        ("stretch", "ok", "0"),
        ("challenge", "drifted", "1e-7"),
    }
    assert project.stored("gold") == gold


def test_forcing_reruns_and_deleted_results_come_back(project):
    for flags in (["-nF"], ["-n", "--forcerun", "reference"]):
        assert "reference" in project.run("snakemake", "results/leaderboard.csv", *flags).rules
    (project / "results/disputes.csv").unlink()
    (project / "results/statements/public/pendulum.md").unlink()
    assert not SOLVER_RULES & set(project.make().rules)
    assert project.table("disputes") == []
    assert "## public-1" in (project / "results/statements/public/pendulum.md").read_text()
