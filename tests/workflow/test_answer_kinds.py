"""A family whose parts are a function, a mixed tuple and a vector known only up to a scale."""

import re

import pytest
from support.provider import physics

FILES = {
    "problem.yaml": """\
format: 1
title: Kinds of answer
fields: [mechanics]
research_type: theory
origin: omitted-step
methods: {reference: closed forms, check: sums}
parameters:
  n: {type: integer, draw: {min: 5, max: 60, step: 1}}
  w: {type: real, default: -1/3}
source_point: {n: 4}
parts:
  function:
    {level: checkpoint, kind: function, quantity: f, arguments: [x], tests: [[3], [2]], rtol: 1e-9}
  mode: {level: checkpoint, quantity: mode, comparison: scale.py}
  signed: {level: checkpoint, quantity: plus, alternatives: [minus]}
  challenge: {level: challenge, kind: expression, quantity: mixed, symbols: {x: {above: 0}}}
anchors: [{parameters: {n: 3}, values: {plus: 6}, source: 1 + 2 + 3}]
""",
    "statement.md": r"""## setup
Take $n = \VAR{n}$, $\frac{{a}}{#}$ and $\VAR{-w} \VAR{w | signed}$.
## function
Find the function.
## mode
Find the mode.
## signed
Find the sum.
## challenge
Find the tuple.
""",
    "reference.py": """\
import sympy as sp
def solve(n, w):
    x, total = sp.Symbol("x"), n * (n + 1) // 2
    mixed = ("even" if n % 2 == 0 else "odd", n > 4, {total * sp.sqrt(x), sp.exp(-x / n)})
    return dict(f=lambda x: total * x, mode=[1, n], plus=total, minus=-total, mixed=mixed)
""",
    "check.py": """\
import sympy as sp
def solve(n, w):
    x, s = sp.Symbol("x"), sum(range(n + 1))
    roots = {sp.sqrt(s * s * x), sp.cosh(x / n) - sp.sinh(x / n)}
    values = {"plus": s, "minus": -s, "mixed": [["even", "odd"][n % 2], n >= 5, roots]}
    return values | {"f": lambda x: sum(k * x for k in range(n + 1)), "mode": [1, n]}
""",
    "scale.py": """\
def compare(answer, gold, parameters):
    return answer[0] != 0 and answer[1] == parameters["n"] * answer[0]
""",
}


def script(request):
    asked = " ".join(text for role, text in request.turns if role == "user")
    n = int(re.search(r"n = (\d+)", asked)[1])
    s = n * (n + 1) // 2
    return {
        "function": f"```python\ndef answer(x):\n    return x * {s}\n```",
        "mode": f"Final Answer: [-2, {-2 * n}]",
        "sum": f"Final Answer: {-s}",
        "tuple": "```python\ndef answer(x):\n    return "
        f"{['even', 'odd'][n % 2]!r}, True, {{1 / sp.exp(x / {n}), {s} * x / sp.sqrt(x)}}\n```",
    }[re.findall(r"Find the (\w+)", asked)[-1]]


@pytest.mark.slow
def test_every_kind_is_certified_asked_and_graded(project, provider):
    (project / "problems/kinds").mkdir()
    for name, text in FILES.items():
        (project / "problems/kinds" / name).write_text(text)
    provider.script = script
    project.make("models=openai/fake", "problems=kinds", "protocols=challenge,oracle-carryover")
    for entry in ("openai/fake", "control/check"):
        assert {row["outcome"] for row in project.table("attempts", entry=entry)} == {"correct"}
    assert project.row("openai/fake", "oracle-carryover")["attempts"] == "12"
    assert project.row("control/guess")["wrong"] == "4"
    assert r"$\frac{{a}}{#}$ and $\frac{1}{3} - \frac{1}{3}$" in provider.requests[0].turns[1][1]

    # With no sandbox, numbers and controls still grade, and the model's code is not run.
    project.env |= {
        "PHYSASSAY_SANDBOX": "bubblewrap",
        "PATH": project.env["PATH"].partition(":")[0],
    }
    (project / "bin").mkdir()
    (project / "bin/bwrap").write_text("#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n")
    (project / "bin/bwrap").chmod(0o755)
    project.env["PATH"] += f":{project / 'bin'}:/usr/bin:/bin"
    (project / "results/work/grade_cache.jsonl").unlink()
    done = project.make(
        "models=openai/fake", "problems=kinds", "protocols=challenge,oracle-carryover"
    )
    assert "PHYSASSAY_SANDBOX=off" in done.err
    row = project.row("openai/fake", "oracle-carryover")
    assert (row["correct"], row["undecided"], row["complete"]) == ("8", "4", "false")
    assert project.row("control/check")["accuracy"] == "1.0"


@pytest.mark.slow
def test_formulas_units_and_significant_figures_in_a_family(project, provider):
    project.edit(
        "problems/pendulum/problem.yaml",
        "quantity: period, rtol: 1e-6",
        "quantity: period, significant_figures: 5, unit: s",
    )
    (project / "problems/spring").mkdir()
    files = {
        "problem.yaml": "format: 1\ntitle: Spring\nfields: [mechanics]\nfixed: true\nparts:\n"
        "  challenge:\n    level: challenge\n    kind: formula\n"
        r"    answer: 'm\ddot{x} + k_1 x = 0'",
        "statement.md": "## setup\nA mass hangs on a spring.\n## challenge\nGive its equation.\n",
    }
    for name, text in files.items():
        (project / "problems/spring" / name).write_text(text)

    def reply(request):
        if "spring" in str(request.turns):
            return rf"\boxed{{\ddot x = {'-' if request.model == 'right' else ''}k_1 x/m}}"
        return (
            f"Final Answer: {1000 * physics(request):.{5 if request.model == 'right' else 3}g} ms"
        )

    provider.script = reply
    project.make("models=openai/right,openai/rough", "problems=pendulum,spring", "variants=1")
    for entry, outcome in (("openai/right", "correct"), ("openai/rough", "wrong")):
        rows = project.table("attempts", entry=entry, protocol="challenge")
        assert {(row["family"], row["outcome"]) for row in rows} == {
            ("pendulum", outcome),
            ("spring", outcome),
        }
    assert any("5 significant digits" in str(request.turns) for request in provider.requests)
