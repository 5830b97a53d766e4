"""Seeded properties: rewrites pass, mutations fail, and no text upsets the number parser."""

from fractions import Fraction

import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from physassay.grading import OUTCOMES, Question
from physassay.grading.kinds.expression import Expression
from physassay.values.encode import encode

x, y = sp.symbols("x y", real=True)
a = sp.Symbol("a", positive=True)
n = sp.Symbol("n", integer=True)
DOMAINS = {"a": {"assumptions": ["positive"]}, "n": {"assumptions": ["integer"]}}

# Each is real and finite for real arguments, so every rewrite below keeps the value.
UNARY = [
    *(sp.sin, sp.cos, sp.atan, sp.asinh, sp.Abs, lambda e: e**2, lambda e: sp.exp(sp.sin(e))),
    *(lambda e: 1 / (1 + e**2), lambda e: sp.sqrt(2 + e**2), lambda e: sp.log(1 + e**2)),
    lambda e: sp.erf(sp.cos(e)),
]
BINARY = [sp.Add, sp.Mul, lambda p, q: p - q, lambda p, q: p / (1 + q**2)]
leaves = st.sampled_from([x, y, a, n, sp.pi, sp.Integer(3), sp.Rational(-2, 7)])
expressions = st.recursive(
    leaves,
    lambda inner: (
        st.builds(lambda f, e: f(e), st.sampled_from(UNARY), inner)
        | st.builds(lambda f, p, q: f(p, q), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=5,
).filter(lambda e: e.free_symbols and sp.count_ops(e) < 25)
REWRITES = [
    sp.expand,
    sp.together,
    lambda e: e.rewrite([sp.sin, sp.cos], sp.exp),
    lambda e: e.rewrite([sp.asinh], sp.log),
    lambda e: e.rewrite([sp.Abs], sp.Piecewise),
    lambda e: e.replace(sp.sin, lambda t: 2 * sp.sin(t / 2) * sp.cos(t / 2)),
    lambda e: e * (sp.cosh(sp.sin(x)) ** 2 - sp.sinh(sp.sin(x)) ** 2),
    lambda e: sp.expand((e + 10**12 * y) * (1 + a)) / (1 + a) - 10**12 * y,
]
MUTATIONS = [
    lambda e: -e,
    lambda e: e + sp.Rational(1, 10**40),
    lambda e: e * (1 + sp.Rational(1, 10**25)),
    lambda e: e + sp.Max(0, x - 1000),
    lambda e: e + sp.KroneckerDelta(n, 0),
    lambda e: e.subs({s: s * sp.Rational(1000001, 1000000) for s in e.free_symbols}),
]


def compare(grader, gold, answer):
    return grader.compare(
        encode(answer), Question(Expression.traits, encode(gold), domains=DOMAINS)
    )


@settings(max_examples=120)
@given(expressions, st.sampled_from(REWRITES))
def test_a_rewrite_that_keeps_the_value_passes(grader, gold, rewrite):
    verdict = compare(grader, gold, rewrite(gold))
    assert verdict.correct, verdict.reason


@settings(max_examples=120)
@given(expressions, st.sampled_from(REWRITES[:4]), st.sampled_from(MUTATIONS))
def test_a_small_mutation_fails(grader, gold, rewrite, mutate):
    mutant = mutate(gold)
    # SymPy, not the grader, vouches that the mutation changed the value.
    points = [{x: sp.Rational(7003, 7), y: sp.Rational(-3, 5), a: 2, n: k} for k in (0, 3)]
    assume(any(abs(sp.N((mutant - gold).subs(p), 60)) > 1e-55 for p in points))
    assert compare(grader, gold, rewrite(mutant)).outcome == "wrong"


PIECES = [
    *"0123456789.,-+*/^()[]{}$=!%_&<>;: \neijx±−×π√²⁻½≈",
    *("Final Answer:", r"\boxed{", r"\frac", r"\sqrt", r"\times", r"\text{", r"\log", r"\Gamma("),
    *(r"\begin{pmatrix}", r"\end{pmatrix}", "\\\\", " or ", " is ", "**", "10", "e-", "inf", "nan"),
    *("```python\ndef answer():\n    return ", "\n```", "Rational(", "999999"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=60)


@settings(max_examples=3000)
@given(st.sampled_from(["", "Final Answer: ", r"\boxed{"]), texts, st.booleans())
def test_no_text_crashes_the_number_grader_or_passes_by_chance(grader, label, text, listed):
    gold = "[8.67530912, 4]" if listed else "8.67530912"
    verdict = grader.grade(label + text, grader.question(gold, rtol="1e-9"))
    assert verdict.outcome in OUTCOMES
    assert not verdict.correct
    assert "exceeded its time" not in verdict.reason


SPELLINGS = [
    "{m}e{e}",
    r"\boxed{{{m} \times 10^{{{e}}}}}",
    "**Final Answer:** ${m}\\cdot10^{{{e}}}$.",
]


@given(
    st.integers(-(10**12), 10**12),
    st.integers(-500, 500),
    st.integers(-3, 3),
    st.sampled_from(SPELLINGS),
)
def test_the_tolerance_is_exact_at_every_scale(grader, digits, exponent, offset, spelling):
    unit = Fraction(10) ** exponent
    question = grader.question(digits * unit, atol=f"2e{exponent}")
    verdict = grader.grade(spelling.format(m=digits + offset, e=exponent), question)
    assert verdict.correct == (abs(offset) <= 2)
