"""Installing as a user would, each time into a clean environment outside the checkout."""

import os
import shutil
import sys

import pytest
from support.project import REPOSITORY, online

# A group starts before the single tests, so that these long ones do not end the run alone.
pytestmark = [pytest.mark.install, pytest.mark.git, pytest.mark.xdist_group("installation")]
QUICK = "problems=pi-series,open-asep", "variants=1"


@pytest.mark.parametrize(("source", "version"), [("wheel", "3.13"), ("git", "3.11")])
def test_an_installed_physassay_makes_a_working_workspace(tmp_path, wheel, source, version):
    project = online(tmp_path)
    python = shutil.which(f"python{version}")
    assert python, f"python{version} is not on PATH"
    project.run(python, "-m", "venv", "--without-pip", "clean")
    what = wheel if source == "wheel" else f"git+{REPOSITORY.as_uri()}"
    project.run(sys.executable, "-m", "uv", "pip", "install", "--python", "clean/bin/python", what)
    project.env["PATH"] = f"{tmp_path / 'clean/bin'}{os.pathsep}{project.env['PATH']}"
    project.assay("init", "bench")
    project.root = tmp_path / "bench"
    assert str(tmp_path / "clean") in project.run("snakemake", "-np").text
    project.make(*QUICK, target="everything")
    assert [project.row(f"control/{name}")["correct"] for name in ("check", "guess")] == ["10", "0"]
    assert "100.0%" in (project / "results/report/index.html").read_text()


@pytest.mark.conda
@pytest.mark.compiler
def test_jobs_run_in_their_conda_environments(project, tmp_path):
    project.env = online(project.root).env | {"PATH": project.env["PATH"]}
    project.env["PIP_COMPILE"] = "false"  # the jobs import little of what pip installs
    project.assay("new", "well", "--like", "compiled")
    prefix = tmp_path / "conda"  # conda's compilers fail under a path with a space
    done = project.run(
        "snakemake",
        "--cores",
        "2",
        "--sdm",
        "conda",
        "--conda-prefix",
        prefix,
        "--config",
        "variants=1",
    )
    assert (
        len({line.split()[-1] for line in done.log.splitlines() if "Activating conda" in line}) == 2
    )
    assert (project.row("control/check")["families"], project.row("control/check")["accuracy"]) == (
        "2",
        "1.0",
    )
