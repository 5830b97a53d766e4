"""Snakemake plans: its flags, a user's own rules and modules work as its users expect."""

import json
import re
import shutil

import pytest
from support.project import LEADERBOARD, SOLVER_RULES, Project

REFERENCE = "problems/pendulum/reference.py"
MODULE = """
from physassay.workspace import BUNDLED

module bench:
    snakefile: str(BUNDLED / "Snakefile")
    config: {"runs": 3}
    prefix: "sub"

use rule * from bench as bench_*
"""


def snakemake(project, *words, ok=True):
    return project.run("snakemake", "--cores", "2", *words, ok=ok)


def state(project):
    files = (path for top in ("results", "private") for path in (project / top).rglob("*"))
    return {path: path.stat().st_mtime_ns for path in files}


def shift_by_environment(project):
    """The environment stands for a library whose results change while the solvers do not."""
    for role in ("reference", "check"):
        factor = "float(__import__('os').environ.get('FACTOR', 1))"
        project.edit(f"problems/pendulum/{role}.py", '"frequency": ', f'"frequency": {factor} * ')


def test_a_plan_shows_all_gold_and_writes_nothing(project):
    before = state(project)
    dry = snakemake(project, "-n", LEADERBOARD, "--config", "variants=3")
    assert {"draw", *SOLVER_RULES, "certify", "grade", "tabulate"} <= set(dry.rules)
    summary = snakemake(project, "--summary", LEADERBOARD).out
    for stage in ("variants", *SOLVER_RULES, "certificate"):
        assert re.search(rf"private/gold/pendulum/{stage}\.\w+\.json\t.*\tok\tno update", summary)
    assert 'label = "reference' in snakemake(project, LEADERBOARD, "--dag").out
    assert state(project) == before


def test_a_forced_solver_solves_also_from_a_profile(project):
    project.edit(REFERENCE, "    frequency =", "    print('solving')\n    frequency =")
    project.make(target="gold")
    (project / "mine").mkdir()
    (project / "mine/config.yaml").write_text("forcerun: [reference]\n")
    done = snakemake(project, "gold", "--profile", "mine")
    assert done.err.count("solving\n") == 4  # two variants, the anchor and the source point
    assert set(done.rules) == {"reference", "traps", "certify", "answer_key", "gold"}


@pytest.mark.slow
def test_no_flag_changes_accepted_gold(project):
    shift_by_environment(project)
    project.make(target="gold")
    project.env["FACTOR"] = "2"
    assert "gold of pendulum has changed" in snakemake(project, "gold", "-F", ok=False).error
    assert "gold of pendulum has changed" in project.make(ok=False).error
    snakemake(project, "gold", "--delete-all-output")
    for certificate in (project / "private/gold").glob("*/certificate.*"):
        certificate.unlink()
    assert "gold of pendulum has changed" in project.make(ok=False).error
    project.assay("erratum", "pendulum", "--reason", "The library was wrong")
    project.make()
    assert project.row("control/check", "self-carryover")["accuracy"] == "1.0"


@pytest.mark.slow
def test_touching_cannot_pass_off_an_outdated_table(project):
    gold = project.certificate()
    snakemake(project, LEADERBOARD, "--touch", "--forceall")
    assert project.make().rules == []
    snakemake(project, LEADERBOARD, "--touch", "--config", "runs=3")
    assert not SOLVER_RULES & set(project.make("runs=3").rules)
    assert project.row("control/check")["attempts"] == "6"
    assert project.certificate() == gold


def test_a_deleted_certificate_is_made_again(project):
    expected = project.certificate()
    project.newest("certificate").unlink()
    assert "Run `snakemake" in project.assay("review", "pendulum", "public-0", ok=False).error
    assert not SOLVER_RULES & set(project.make().rules)
    assert project.certificate() == expected
    assert "Gold: " in project.assay("review", "pendulum", "public-0").out


def test_a_users_own_rule_has_its_own_wildcards_and_section(project):
    project.configure(paper={"width": 3})
    with (project / "Snakefile").open("a") as stream:
        stream.write(
            '\nrule mine:\n    output: "notes/{key}.{family}"\n'
            '    params: n=config["runs"] * config["paper"]["width"]\n'
            '    shell: "echo {params.n} > {output}"\n'
        )
    done = snakemake(project, "notes/x y.z+", "-n", "--config", "colour=red")
    assert "warning: `colour` is no setting" in done.err
    assert "warning" not in snakemake(project, "notes/xyz.txt").text
    assert (project / "notes/xyz.txt").read_text() == "6\n"
    assert "unknown key `temperature`" in project.make("temperature=0", ok=False).error


@pytest.mark.parametrize("own_workspace", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_it_works_as_a_module_with_a_prefix(project, own_workspace):
    (project / "Snakefile").write_text(MODULE)
    shutil.rmtree(project / "results")
    if own_workspace:
        (project / "sub").mkdir()
        for name in ("config.yaml", "problems"):
            (project / name).rename(project / "sub" / name)
    done = snakemake(project, f"sub/{LEADERBOARD}")
    assert ("bench_reference" in done.rules) == (project / "sub/private").exists() == own_workspace
    assert not (project / "results").exists()
    row = Project(project / "sub").row("control/check")
    assert (row["attempts"], row["accuracy"]) == ("6", "1.0")
    assert snakemake(project, f"sub/{LEADERBOARD}").rules == []


def test_commands_take_config_as_snakemake_does(project):
    entries = "entries={m: {model: openai/m, prices: {input: 1, output: 1}}}"
    words = ("--json", "--config", entries, "models=[m]", "runs=3", "steps=1")
    (entry,) = json.loads(project.assay("estimate", *words).out)["entries"]
    assert (entry["entry"], entry["new_calls"]) == ("m", 6)
    project.assay("export", "statements", "--config", "variants=1", "runs=1", "s.jsonl")
    assert len((project / "s.jsonl").read_text().splitlines()) == 1


def test_commands_share_stored_gold_and_leave_a_finished_run_alone(project):
    before = {path: time for path, time in state(project).items() if "results" in path.parts}
    checked = json.loads(project.assay("check", "pendulum", "--json", "--config", "variants=3").out)
    assert [bool(row["seconds"]) for row in checked["variants"]] == [False, False, True]
    project.assay("show", "pendulum", "--variant", "public-4")
    # With no worker to start, the export can only use what `check` has solved.
    (project / "poison").mkdir()
    (project / "poison/sitecustomize.py").write_text(
        "import os, sys\nif 'physassay.gold.solvers.worker' in sys.orig_argv: os._exit(3)"
    )
    project.env["PYTHONPATH"] = str(project / "poison")
    project.assay("export", "statements", "s.jsonl", "--config", "variants=3")
    assert before.items() <= state(project).items()
    assert "Gold: " in project.assay("review", "pendulum", "public-1").out
    assert project.make().rules == []


def test_check_reports_gold_that_has_changed_without_an_erratum(project):
    for role in ("reference", "check"):
        project.edit(f"problems/pendulum/{role}.py", '"frequency": ', '"frequency": 2 * ')
    assert "gold of pendulum has changed" in project.assay("check", "pendulum", ok=False).error


@pytest.mark.slow
def test_a_run_names_the_entry_that_it_leaves_out(project, provider):
    project.make("models=openai/fake", "runs=1", "steps=1")
    warning = re.search("warning: .*", snakemake(project, "-n").err)[0]
    assert "replies of openai/fake" in warning
    assert "the last run had: --config models=openai/fake runs=1 steps=1" in warning
    assert "warning" not in snakemake(project, "-n", "--config", "models=openai/fake").err


@pytest.mark.slow
def test_a_forced_solve_that_stops_early_leaves_no_certificate_for_the_old_values(project):
    shift_by_environment(project)
    project.make(target="gold")
    project.env["FACTOR"] = "2"
    snakemake(project, "gold", "--forcerun", "reference", "check", "--until", "reference", "check")
    failed = project.make(target="verify", ok=False)
    assert "gold of pendulum has changed" in failed.error
    assert "traps" in failed.rules
    assert "--forcerun reference check" in failed.err
    del project.env["FACTOR"]
    snakemake(project, "gold", "--forcerun", "reference", "check")
    project.make(target="verify")


@pytest.mark.slow
def test_touching_cannot_pass_off_a_leaderboard_from_before_the_last_grading(project):
    project.make("runs=3", target="results/attempts.csv")
    snakemake(project, LEADERBOARD, "--touch", "--config", "runs=3")
    assert project.make("runs=3").rules == ["tabulate"]
    assert project.row("control/check")["attempts"] == "6"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["config.yaml", "other.yaml"])
def test_a_config_file_given_to_snakemake_is_read_as_ours_is(project, provider, name):
    entries = "entries:\n  4:\n    model: openai/m\n    options: {top_p: 1e-1}\n"
    for file in {name, "config.yaml"}:
        (project / file).write_text(f"variants: 2\nruns: 1\nsteps: 1\nmodels: [4]\n{entries}")
    project.make()
    assert len(provider.requests) == 2
    snakemake(project, LEADERBOARD, "--configfile", name)
    assert len(provider.requests) == 2
