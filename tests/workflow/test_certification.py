"""Each thing that a certificate claims can fail, and then no model is called."""

import re

import pytest

FAMILY = "problems/pendulum"


def refused(project):
    """The certifier's message, by the command that certifies without the workflow."""
    return project.assay("erratum", "pendulum", "--reason", "none", ok=False).error


def test_a_flipped_sign_stops_the_run_before_any_call(project, provider):
    project.edit(f"{FAMILY}/reference.py", '"period": math.tau', '"period": -math.tau')
    message = project.make("models=openai/fake", ok=False).error
    assert "pendulum" in message
    assert "variant public-0" in message
    first, second = re.search(
        r"reference.py gives (\S+) and check.py gives ([\d.]+\d)", message
    ).groups()
    assert float(first) == pytest.approx(-float(second))
    assert provider.requests == []


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("check.py", "2 * pi * time", "2.0000001 * pi * time", "100 times more closely"),
        ("problem.yaml", "period: 2*pi", "period: 6.2832", "misses its `period` at anchor 1"),
        ("check.py", "from math", "import mean\nfrom math", "mean.py: both solvers"),
        (
            "check.py",
            "def solve",
            "import math\ndef f(x, y):\n    for _ in range(30):\n        x, y = (x + y) / 2, "
            "math.sqrt(x * y)\n"
            "    return x\n\ndef solve",
            "this function is a copy of problems/pendulum/mean.py",
        ),
        (
            "check.py",
            "    k =",
            "    "
            "open(next(__import__('pathlib').Path('../../private').rglob('reference.*')))\n    k =",
            "check.py: reads private/gold/pendulum/reference.",
        ),
        (
            "check.py",
            "    k =",
            "    __import__('reference')\n    k =",
            "check.py: reads problems/",
        ),
        ("traps.py", 'gold["period"] / gold["stretch"]', 'gold["period"]', "a trap passes"),
        (
            "problem.yaml",
            "quantity: period, rtol: 1e-6",
            "quantity: period",
            "disagree|no tolerance",
        ),
        ("problem.yaml", "quantity: period", "quantity: perod", "returns no `perod`"),
        (
            "reference.py",
            '"stretch": stretch',
            '"stretch": __import__("physassay").Estimate(stretch, 1e-7)',
            "too unsure of `stretch`",
        ),
    ],
)
def test_a_false_claim_is_refused(project, file, old, new, message):
    project.edit(f"{FAMILY}/{file}", old, new)
    assert re.search(message, refused(project))


def test_a_challenge_that_the_source_point_or_a_guess_answers_is_refused(project):
    (project / FAMILY / "traps.py").unlink()
    original = (project / FAMILY / "problem.yaml").read_text()
    pins = {
        "{length: 1.0000001, amplitude: 0.1}": "`unshifted` gives",
        "{length: 2.5, amplitude: 0}": "`pi` gives",
    }
    for pin, cause in pins.items():
        (project / FAMILY / "problem.yaml").write_text(f"{original}pinned: {{0: {pin}}}\n")
        assert cause in refused(project)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("raise ValueError('no root')", r"reference.py:7: ValueError raised at .*: no root"),
        ("while True: pass", r"reference.py: no result after 1 s at .*timeout_seconds"),
        ("length = math.nan", r"reference.py: `frequency` is NaN or infinite at"),
        ("__import__('os').abort()", r"reference.py: the process ended with signal SIGABRT"),
    ],
)
def test_a_broken_solver_gives_one_message(project, statement, message):
    project.edit(f"{FAMILY}/reference.py", "    frequency =", f"    {statement}\n    frequency =")
    project.edit(
        f"{FAMILY}/problem.yaml",
        "parts:",
        f"timeout_seconds: {1 if 'while' in statement else 60}\nparts:",
    )
    before = project.stored("gold")
    assert re.search(message, project.make(ok=False).error)
    assert project.stored("gold") == before
