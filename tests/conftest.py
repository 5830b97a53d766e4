import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile

import pytest
from hypothesis import settings
from selenium import webdriver
from support.agents import HARNESSES
from support.browser import Reader
from support.project import REPOSITORY, USUAL_SERVERS, WARM, Project, environment
from support.provider import Provider
from support.strict import KEY, Strict

from physassay import AssayError
from physassay.grading import Grader, Limits
from physassay.storage.locks import exclusive

# In a background job SIGINT is ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Only a test that asks for it meets a container engine, and then one that can reach no registry.
os.environ["PHYSASSAY_ENGINE"] = "none"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NEEDS = {
    "bubblewrap": (lambda: shutil.which("bwrap"), "bwrap is not installed"),
    "harness": (
        lambda: shutil.which("npm") and os.environ.get("PHYSASSAY_TEST_ALL"),
        "it installs agents with npm, so it runs only with PHYSASSAY_TEST_ALL=1",
    ),
    "slow": (
        lambda: os.environ.get("PHYSASSAY_TEST_ALL"),
        "a long test, which runs with PHYSASSAY_TEST_ALL=1 as in CI",
    ),
    "browser": (
        lambda: shutil.which("chromium") and shutil.which("chromedriver"),
        "chromium or chromedriver is not installed",
    ),
    "podman": (
        lambda: shutil.which("podman") and os.environ.get("PHYSASSAY_TEST_PODMAN"),
        "podman is not installed, or PHYSASSAY_TEST_PODMAN names no folder of .ci/containers",
    ),
    "compiler": (lambda: shutil.which("cc"), "cc is not installed"),
    "make": (lambda: shutil.which("make"), "make is not installed"),
    "fortran": (lambda: shutil.which("gfortran"), "gfortran is not installed"),
    "conda": (
        lambda: shutil.which("conda") and os.environ.get("PHYSASSAY_TEST_ALL"),
        "it builds a conda environment, so it runs only with conda and PHYSASSAY_TEST_ALL=1",
    ),
    "harbor": (lambda: shutil.which("harbor"), "harbor is not installed"),
    "inspect": (lambda: shutil.which("inspect"), "Inspect AI is not installed"),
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


def pytest_configure(config):
    """Starts the servers that spare each command its imports, once for all workers."""
    if "PYTEST_XDIST_WORKER" in os.environ or os.environ.get("PHYSASSAY_TEST_COLD"):
        return
    folder = tempfile.TemporaryDirectory(prefix="warm-")
    config.add_cleanup(folder.cleanup)
    os.environ["WARM_SERVERS"] = folder.name
    for name in (*USUAL_SERVERS, "solver"):
        seed = {"PYTHONHASHSEED": "0"} if name in ("algebra", "solver") else {}  # as for a user
        with socket.create_server(f"{folder.name}/{name}", family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, "-P", WARM / "server.py", name, str(listener.fileno())],
                cwd=folder.name,
                env=environment(OMP_NUM_THREADS="1", PYDANTIC_DISABLE_PLUGINS="__all__", **seed),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
        config.add_cleanup(server.communicate)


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
    project = Project(tmp_path)
    project.servers += ("solver",)

    def solve(family, method, **values):
        settings = [word for pair in values.items() for word in ("--set", "{}={}".format(*pair))]
        command = ("solve", family, "--method", method, "--json", *settings)
        done = project.assay(*command, ok=None)
        if done.status:
            raise AssayError(done.error)
        return json.loads(done.out)

    return solve


@pytest.fixture(scope="session")
def certified_pendulum(tmp_path_factory):
    """It is built once for all workers, and for the pytest that a Slurm test starts."""
    if built := os.environ.get("PHYSASSAY_TEST_CERTIFIED"):
        return Project(built)
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "certified"
    project = Project(folder / "pendulum")
    with exclusive(folder / "lock"):
        if not (project / "results/leaderboard.csv").exists():
            project.root.mkdir()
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


@pytest.fixture
def strict(project):
    """A strict provider that knows the one variant's answer, for entries made by `strict.entry`."""
    project.configure(variants=1, runs=1, steps=1, budget_usd="unlimited")
    gold = project.certificate()["variants"]["public-0"]["parts"]["challenge"]["gold"][1]
    project.env["STRICT_KEY"] = KEY
    with Strict(f"Final Answer: {gold}") as server:
        yield server


@pytest.fixture(scope="session")
def harnesses(tmp_path_factory):
    """Copies of the presets' programs that are installed for the tests, with an empty home."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "harnesses"
    passed = {k: v for k, v in os.environ.items() if "CERT" in k or "npm_config" in k.lower()}
    with exclusive(folder / "lock"):
        if not (folder / "package.json").exists():
            packages = [f"{name}@{version}" for name, version in HARNESSES.values()]
            subprocess.run(
                ["npm", "install", "--silent", "--no-audit", "--prefix", folder, *packages],
                env={"PATH": os.environ["PATH"], "HOME": folder / "home", **passed},
                check=True,
            )
    return {name: str(folder / "node_modules/.bin" / name.split("-")[0]) for name in HARNESSES}


@pytest.fixture(scope="session")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless=new",
        "no-sandbox",
        "disable-background-networking",
        "host-resolver-rules=MAP * ~NOTFOUND",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def reader(driver):
    """Fails the test on any console message, and on any request that is not for a local file."""
    driver.set_window_size(1280, 900)
    yield Reader(driver)
    assert driver.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    asked = {
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    }
    assert {url.partition(":")[0] for url in asked} - {"data", "chrome", "about"} == {"file"}
