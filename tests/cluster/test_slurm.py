"""A real Slurm. The first test starts one in a namespace, and runs the others inside it."""

import os
import shutil
import subprocess
import sys
import threading
from collections import Counter

import pytest
from support.project import LEADERBOARD, REPOSITORY, Project
from support.provider import solver

# They mostly wait, so they go one after another, beside tests that compute.
pytestmark = [pytest.mark.slurm, pytest.mark.xdist_group("slurm")]
INSIDE = "PHYSASSAY_TEST_IN_SLURM"
AGENT = "echo Final Answer: 2 > /output/final_answer.txt"


def in_slurm(test):
    """Outside the namespace, the test runs itself again inside one."""

    def outside(certified_pendulum):
        namespace = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
        again = [sys.executable, "-m", "pytest", "-n0", "-q", f"{__file__}::{test.__name__}"]
        command = [*namespace, "sh", REPOSITORY / "tests/support/slurm.sh", *again]
        variables = os.environ | {INSIDE: "1", "PHYSASSAY_TEST_COLD": "1"}
        variables["PHYSASSAY_TEST_CERTIFIED"] = str(certified_pendulum.root)
        variables.pop("WARM_SERVERS", None)  # they would run a command outside the namespace
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=900)
        assert "1 passed" in done.stdout, done.stdout[-6000:] + done.stderr[-2000:]

    return test if INSIDE in os.environ else outside


def jobs(project):
    form = "JobID:|,Partition:|,Account:|,MinMemory:|,State:|,Name:|,Comment:|"
    lines = project.run("squeue", "--noheader", "--states=all", "--sort=i", f"--Format={form}").out
    found = [line.split("|") for line in lines.splitlines()]
    keys = ("id", "partition", "account", "memory", "state")
    return [dict(zip(keys, job, strict=False)) | {"what": job[5] + job[6]} for job in found]


def from_nothing(project, provider, tmp_path, profile):
    """The leaderboard of a local run, and a copy of its workspace from before anything was made."""
    for folder in ("private", "results", ".snakemake"):
        shutil.rmtree(project / folder)
    local = Project(shutil.copytree(project.root, tmp_path / "local"))
    local.env = project.env
    local.make()
    provider.requests.clear()
    return local, ("snakemake", "--profile", f"profiles/{profile}", LEADERBOARD)


def cancel_half_way(project, provider, tmp_path, profile):
    cluster = {"partition": "compute", "query_partition": "online"}
    project.configure(
        models=["openai/gpt-5"], cluster=cluster, providers={"openai": {"connections": 1}}
    )
    local, command = from_nothing(project, provider, tmp_path, profile)
    scripts = []

    def script(request):
        if len(provider.requests) == 5:
            (job,) = (job for job in jobs(project) if job["state"] == "RUNNING")
            scripts.append(project.run("scontrol", "write", "batch_script", job["id"], "-").out)
            project.run("scancel", job["id"])
            threading.Event().wait(3)
        return solver(request)

    provider.script = script
    project.run(*command)
    # The provider may have billed the call that was cut off.
    assert float(project.row("openai/gpt-5")["assumed_cost_usd"]) > 0
    assert [row | {"assumed_cost_usd": "0"} for row in project.table()] == local.table()
    assert project.row("openai/gpt-5")["correct"] == "4"
    assert len(provider.requests) == 8 + 1  # only the call in flight is sent again
    assert "snakemake" in scripts[0]
    assert "dummy-openai-key" not in scripts[0] + project.everything_written()
    first, second = (job for job in jobs(project) if job["partition"] == "online")
    assert (first["state"], second["state"]) == ("CANCELLED", "COMPLETED")
    assert int(second["memory"][:-1]) == 2 * int(first["memory"][:-1])
    # Both solvers, the traps, grading and the tables. The cheap rules stay on the submit host.
    assert Counter(job["partition"] for job in jobs(project)) == {"compute": 5, "online": 2}


@in_slurm
def test_the_plugin_gives_the_local_leaderboard_despite_a_cancelled_job(
    project, provider, tmp_path
):
    cancel_half_way(project, provider, tmp_path, "slurm")


@in_slurm
def test_cluster_generic_gives_the_local_leaderboard_despite_a_cancelled_job(
    project, provider, tmp_path
):
    cancel_half_way(project, provider, tmp_path, "slurm-generic")


@pytest.mark.bubblewrap
@in_slurm
def test_agents_run_in_shards_and_queries_stay_on_the_submit_host(project, provider):
    agent = {"model": "openai/gpt-5", "harness": "command", "command": ["sh", "-c", AGENT]}
    agent |= {"parallel": 1, "limits": {"cpus": 1, "memory_mb": 500, "hours": 8}}
    cluster = {"partition": "compute", "account": "physics", "job_hours": 20}
    project.configure(entries={"agent": agent}, models=["agent", "openai/gpt-5"], cluster=cluster)
    project.run("snakemake", "--profile", "profiles/slurm-generic", LEADERBOARD)
    assert (project.row("agent")["wrong"], project.row("openai/gpt-5")["correct"]) == ("4", "4")
    ran = Counter(job["what"].removesuffix("(null)") for job in jobs(project))
    assert ran == {"agent_shard": 2, "grade": 1, "tabulate": 1}
    assert {job["account"] for job in jobs(project)} == {"physics"}
    assert "Slurm answers" in project.assay("doctor").out
    project.configure(cluster={"partition": "compuet"})
    assert "no partition `compuet`" in project.assay("doctor", ok=False).out
    stores = project.root.glob("private/responses/*/*.jsonl")
    assert sorted(path.read_text().count('"kind": "result"') for path in stores)[-2:] == [2, 2]


@in_slurm
def test_five_slow_points_are_five_jobs_and_only_a_cancelled_one_is_repeated(project, tmp_path):
    log, solve = tmp_path / "solved", "def solve(length, amplitude):\n"
    slow = f"""    import os, time
    print(length, amplitude, file=open('{log}', 'a'), flush=True)
    if len(open('{log}').readlines()) >= 3 and not os.path.isdir('{log}.cancelled'):
        os.mkdir('{log}.cancelled')
        os.system('scancel ' + os.environ['SLURM_JOB_ID'])
        time.sleep(50)
    time.sleep(1)
"""
    project.edit("problems/pendulum/reference.py", solve, solve + slow)
    spread = "solvers: {reference: {job_per_point: true, mem_mb: 500}}\nanchors:"
    project.edit("problems/pendulum/problem.yaml", "anchors:", spread)
    project.configure(variants=3, cluster={"partition": "compute"})
    project.run("snakemake", "--profile", "profiles/slurm-generic", "gold")
    assert sorted(Counter(log.read_text().splitlines()).values()) == [1, 1, 1, 1, 2]
    states = Counter(job["state"] for job in jobs(project) if "solve_point" in job["what"])
    assert states == {"COMPLETED": 5, "CANCELLED": 1}
    assert len(project.certificate()["variants"]) == 3
