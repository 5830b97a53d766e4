import json
import os
import shutil
import sys

import pytest
from hypothesis import settings
from support.project import REPOSITORY, Project
from support.provider import Provider

from physassay import AssayError
from physassay.grading import Grader, Limits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NEEDS = {
    "bubblewrap": (lambda: shutil.which("bwrap"), "bwrap is not installed"),
    "codex": (
        lambda: shutil.which("npm") and os.environ.get("PHYSASSAY_TEST_ALL"),
        "it installs Codex with npm, so it runs only with PHYSASSAY_TEST_ALL=1",
    ),
    "slow": (
        lambda: os.environ.get("PHYSASSAY_TEST_ALL"),
        "a long test, which runs with PHYSASSAY_TEST_ALL=1 as in CI",
    ),
    "browser": (
        lambda: shutil.which("chromium") and shutil.which("chromedriver"),
        "chromium or chromedriver is not installed",
    ),
    "compiler": (lambda: shutil.which("cc"), "cc is not installed"),
    "conda": (
        lambda: shutil.which("conda") and os.environ.get("PHYSASSAY_TEST_ALL"),
        "it builds a conda environment, so it runs only with conda and PHYSASSAY_TEST_ALL=1",
    ),
    "harbor": (lambda: shutil.which("harbor"), "harbor is not installed"),
    "install": (
        lambda: os.environ.get("PHYSASSAY_TEST_ALL"),
        "it installs packages, so it runs only with PHYSASSAY_TEST_ALL=1",
    ),
    "slurm": (
        lambda: (
            shutil.which("slurmctld") and not os.getuid() and os.environ.get("PHYSASSAY_TEST_ALL")
        ),
        "it starts Slurm, so it runs only as root, with Slurm and PHYSASSAY_TEST_ALL=1",
    ),
    "git": (lambda: shutil.which("git"), "git is not installed"),
    "s3": (lambda: shutil.which("moto_server"), "moto_server is not installed"),
    "local_model": (
        lambda: shutil.which("llama-server") and os.environ.get("PHYSASSAY_TEST_MODEL"),
        "llama-server is not installed, or PHYSASSAY_TEST_MODEL names no GGUF file",
    ),
}


def pytest_runtest_setup(item):
    for marker, (present, reason) in NEEDS.items():
        if item.get_closest_marker(marker) and not present():
            # .ci/run installs everything, so there a missing program is a failure.
            (pytest.fail if os.environ.get("PHYSASSAY_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def grader():
    with Grader(Limits(cpu_seconds=10)) as grader:
        yield grader


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    Project(REPOSITORY).run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def solve(tmp_path):
    """Runs `physassay solve` outside any workspace, so on the bundled families."""

    def solve(family, method, **values):
        settings = [word for pair in values.items() for word in ("--set", "{}={}".format(*pair))]
        command = ("solve", family, "--method", method, "--json", *settings)
        done = Project(tmp_path).assay(*command, ok=None)
        if done.status:
            raise AssayError(done.error)
        return json.loads(done.out)

    return solve


@pytest.fixture(scope="session")
def certified_pendulum(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pendulum"))
    project.assay("init", ".")
    shutil.rmtree(project / "problems")
    project.add_pendulum()
    project.configure(variants=2, runs=2)
    project.make("variants=1", target="gold")
    project.make()
    return project


@pytest.fixture
def project(certified_pendulum, tmp_path):
    """A workspace with one quick family, already certified, under a path with a space."""
    shutil.copytree(certified_pendulum.root, tmp_path / "work space")
    return Project(tmp_path / "work space")


@pytest.fixture
def provider(project):
    """A loopback provider, which all of the project's models reach."""
    provider = Provider()
    project.env |= {
        "OPENAI_BASE_URL": f"{provider.url}/v1",
        "ANTHROPIC_API_BASE": provider.url,
        "GEMINI_API_BASE": provider.url,
        **{
            f"{name}_API_KEY": f"dummy-{name.lower()}-key"
            for name in ("OPENAI", "ANTHROPIC", "GEMINI")
        },
    }
    yield provider
    provider.close()
