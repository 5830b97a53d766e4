# Validates the config and the families, and names every file, before the DAG is built.

import json
import shlex
import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from physassay.files import shown
from physassay.report.terminal import print_leaderboard
from physassay.workflow.job import reported
from physassay.workflow.plan import Plan
from physassay.workspace import BUNDLED, Workspace

WORKSPACE = Workspace(Path.cwd())
LEADERBOARD = Path("results/leaderboard.csv")

with reported(WORKSPACE):
    PLAN = Plan(WORKSPACE, dict(config))
    if workflow.is_main_process:
        PLAN.prepare()

PYTHON = [sys.executable]
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    PYTHON = ["env", f"PYTHONPATH={PLAN.lent_package()}", "python"]
STARTED = time.time_ns()
LEADERBOARD_BEFORE = LEADERBOARD.exists() and LEADERBOARD.stat().st_mtime_ns


wildcard_constraints:
    family=r"[\w-]+",
    entry=r"[\w.-]+",
    key="[0-9a-f]+",


def get_script(name, solver=None):
    """The start of a job's command, which can be pasted into a shell to rerun it by hand."""
    overrides = json.dumps(dict(config), default=str)
    words = ["-P", str(BUNDLED / "scripts" / name), "--config", overrides]

    # Snakemake does not track a parameter that takes `output`. If it tracked this one, another
    # --config or another Python would recompute all gold.
    def command(wildcards, output):
        # A solver's own environment need not hold what physassay needs.
        own = solver and PLAN.corpus[wildcards.family].problem.program(solver).conda
        return shlex.join([*([sys.executable] if own else PYTHON), *words])

    return command


def get_solver_environment(role):
    def environment(wildcards):
        family = PLAN.corpus[wildcards.family]
        own = family.problem.program(role).conda
        return str(family.folder / own if own else BUNDLED / "envs" / "physassay.yaml")

    return environment


# A name that holds a hash is current if it exists, so its time is never looked at.
def get_gold(stage):
    return lambda wildcards: ancient(shown(PLAN.gold(wildcards.family).path(stage)))


def get_gold_inputs(stage):
    return lambda wildcards: [ancient(shown(p)) for p in PLAN.gold(wildcards.family).inputs(stage)]


def get_certificates(wildcards):
    return [ancient(shown(PLAN.gold(name).path("certificate"))) for name in PLAN.families]


def get_statements(wildcards):
    return [ancient(shown(PLAN.statements(name))) for name in PLAN.families]


def get_replies(wildcards):
    return [shown(path) for path in PLAN.all_replies]


def get_preflight(wildcards):
    return [ancient(shown(PLAN.preflight))] if PLAN.agents else []


def get_agent_resource(name):
    return lambda wildcards: PLAN.agent_resources(wildcards.entry)[name]


def get_verifications(wildcards):
    return [f"results/work/verify/{name}.{STARTED:x}.jsonl" for name in PLAN.families]


def show_leaderboard():
    if LEADERBOARD.exists() and LEADERBOARD.stat().st_mtime_ns != LEADERBOARD_BEFORE:
        print_leaderboard(LEADERBOARD)
