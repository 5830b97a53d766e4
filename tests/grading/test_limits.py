"""Each documented limit is refused by name. benchmarks/grading.py shows how quickly."""

import pytest

from physassay.grading import Grader, Limits

GOLD = "import sympy as sp\nx = sp.Symbol('x')\ndef answer(x):\n    return sp.sin(x)"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        pytest.param("1" * 1_000_001, "longer than 1000000 characters", id="reply"),
        pytest.param("1" * 300_000, "more than 100000 digits", id="digits"),
        pytest.param("1e100001", "beyond ±100000", id="power of ten"),
        pytest.param("1e" + "9" * 5000, "beyond ±100000", id="long power of ten"),
        pytest.param(r"\boxed{2^{400001}}", "beyond ±400000", id="exponent"),
        pytest.param("Final Answer: " + "(" * 5000, "more than 30 deep", id="brackets"),
        pytest.param("Final Answer: " + r"\sqrt" * 5000 + "2", "more than 30 deep", id="roots"),
        pytest.param("Final Answer: " + "-" * 5000 + "2", "more than 30 deep", id="signs"),
        pytest.param("Final Answer: " + "1+" * 20_000 + "1", "more than 10000 terms", id="sum"),
        pytest.param("Final Answer: " + "e " * 20_000, "more than 10000 terms", id="product"),
    ],
)
def test_numbers_beyond_a_limit_are_wrong(grader, reply, reason):
    verdict = grader.grade(reply, grader.question(1))
    assert verdict.outcome == "wrong"
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        pytest.param("return 9**9**9", "more than 100000 digits", id="tower"),
        pytest.param("return 10**200000", "more than 100000 digits", id="digits"),
        pytest.param("return 1" + " " * 200_000 + "+ 1", "longer than 200000", id="code"),
        pytest.param("v = []\n    v.append(v)\n    return v", "more than 150 deep", id="cycle"),
        pytest.param("return [[0] * 1000] * 1000", "more than 100000 nodes", id="nodes"),
        pytest.param("return 'x' * 10**7", "exceeds 8 MB", id="bytes"),
        pytest.param("return bytearray(1 << 32)", "MemoryError", id="memory"),
    ],
)
def test_code_beyond_a_limit_is_wrong(grader, body, reason):
    verdict = grader.grade(f"def answer(x):\n    {body}", grader.question(GOLD, "expression"))
    assert verdict.outcome == "wrong"
    assert reason in verdict.reason


def test_comparing_a_hostile_expression_is_bounded_and_harms_no_later_answer():
    hostile = (
        "def answer(x):\n"
        "    i, j, k = sp.symbols('i j k', real=True)\n"
        "    return sp.Integral(sp.Function('f')(x*i*j*k), (i, 1, 2), (j, 1, 2), (k, 1, 2))"
    )
    with Grader(Limits(cpu_seconds=1)) as grader:
        question = grader.question(GOLD, "expression")
        verdict = grader.grade(hostile, question)
        assert verdict[:2] == ("undecided", "the comparison exceeded its time or memory")
        assert grader.grade("def answer(x):\n    return 2*sp.sin(x/2)*sp.cos(x/2)", question)
