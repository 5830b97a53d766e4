"""The profiles for schedulers that are not here, and what each job asks for."""

import re
import shutil

import pytest
from support.project import LEADERBOARD


@pytest.mark.parametrize("profile", ["lsf", "pbs", "sge", "slurm"])
def test_each_profile_parses_and_every_job_declares_its_needs(project, profile):
    project.add_pendulum("heavy")
    own = "solvers: {check: {threads: 3, mem_mb: 7000, runtime: 90}}\nparts:"
    project.edit("problems/heavy/problem.yaml", "parts:", own)
    plan = project.run("snakemake", "--profile", f"profiles/{profile}", "--dry-run", "--cores", "8")
    jobs = dict(re.findall(r"(?ms)^(?:local)?rule (\w+):\n(.*?)^(?! )", plan.text))
    assert len(jobs) > 12
    assert all("mem_mb=" in job and "runtime=" in job for job in jobs.values() if "log:" in job)
    assert all(asked in jobs["check"] for asked in ("threads: 3", "mem_mb=7000", "runtime=90"))


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        (
            "pbs",
            ["select=1:ncpus=4:mem=8000mb:ngpus=2", "walltime=5400", "-A physics -q gpu job.sh"],
        ),
        ("sge", ["h_rt=5400,h_vmem=2000M", "-pe smp 4", "gpu=2", "-P physics -q gpu job.sh"]),
    ],
)
def test_a_submission_passes_on_what_the_job_needs(project, profile, expected):
    (project / "bin").mkdir()
    (project / "bin/qsub").symlink_to(shutil.which("echo"))
    project.env["PATH"] = f"{project / 'bin'}:{project.env['PATH']}"
    submit = "sh", f"profiles/{profile}/submit.sh", "query", 4, 8000, 90
    line = project.run(*submit, 2, "physics", "gpu", "job.sh").out
    assert all(words in line for words in expected), line
    assert not re.search("default|gpu", project.run(*submit, 0, "default", "default", "job.sh").out)


@pytest.mark.slow
@pytest.mark.bubblewrap
@pytest.mark.parametrize(("track", "rule"), [("no-tools", "query"), ("isolated", "agent_shard")])
def test_a_served_entry_asks_for_gpus_in_their_partition(project, track, rule):
    entry = {"model": "openai/local", "serve": ["serve", "{port}"], "gpus": 2, "tracks": [track]}
    project.configure(
        entries={"local": entry},
        models=["local"],
        cluster={"gpu_partition": "big", "agent_partition": "submit-host"},
    )
    refuse = (
        "--cluster-generic-submit-cmd",
        "echo {rule} {resources.gpu} {resources.partition} >> asked; false",
    )
    project.run(
        "snakemake", "--profile", "profiles/pbs", *refuse, "--retries", "0", LEADERBOARD, ok=False
    )
    assert (project / "asked").read_text() == f"{rule}_served 2 big\n"


@pytest.mark.slow
def test_blas_threads_follow_the_job(project):
    note = 'import os, sys; print("BLAS", os.environ["OPENBLAS_NUM_THREADS"], file=sys.stderr)\n'
    project.edit("problems/pendulum/check.py", "def solve", f"{note}def solve")
    project.edit(
        "problems/pendulum/problem.yaml", "parts:", "solvers: {check: {threads: 64}}\nparts:"
    )
    assert "BLAS 4" in project.make(target="gold").err
