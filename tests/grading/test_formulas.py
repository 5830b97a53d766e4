"""Seeded properties of TeX formulas, and fuzzing of the readers of formulas, units and lists."""

import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from physassay.grading import OUTCOMES, grade

SYMBOLS = sp.symbols("m_1 m_2 M omega_0 k_B T x", positive=True)
UNARY = [
    sp.sin,
    sp.cos,
    sp.tanh,
    sp.atan,
    lambda e: e**2,
    lambda e: e**3,
    lambda e: sp.exp(sp.cos(e)),
    lambda e: sp.sqrt(1 + e**2),
    lambda e: sp.log(2 + e**2),
    lambda e: (3 + e**2) ** sp.Rational(-2, 3),
]
BINARY = [sp.Add, sp.Mul, lambda p, q: p - q, lambda p, q: p / (1 + q**2)]
expressions = st.recursive(
    st.sampled_from([*SYMBOLS, sp.pi, sp.Integer(3), sp.Rational(-2, 7)]),
    lambda inner: (
        st.builds(lambda f, e: f(e), st.sampled_from(UNARY), inner)
        | st.builds(lambda f, p, q: f(p, q), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=6,
).filter(lambda e: e.free_symbols and sp.count_ops(e) < 25)
styles = st.fixed_dictionaries(
    {
        "mul_symbol": st.sampled_from([None, "dot", "times"]),
        "ln_notation": st.booleans(),
        "inv_trig_style": st.sampled_from(["full", "power"]),
        "root_notation": st.booleans(),
    }
)
MUTATIONS = [
    lambda e: -e,
    lambda e: 2 * e,
    lambda e: e + sp.Rational(1, 10**12),
    lambda e: e.replace(sp.sin, sp.cos),
    lambda e: e.subs({s: s**2 for s in e.free_symbols}, simultaneous=True),
]


def boxed(grader, gold, answer, style):
    question = grader.question(sp.latex(gold, inv_trig_style="full"), "formula")
    return grader.grade(rf"So $\boxed{{{sp.latex(answer, **style)}}}$", question)


@settings(max_examples=200)
@given(expressions, st.sampled_from([lambda e: e, sp.expand, sp.together]), styles)
def test_an_expression_printed_as_tex_equals_itself(grader, gold, rewrite, style):
    verdict = boxed(grader, gold, rewrite(gold), style)
    assert verdict.correct, verdict.reason


@settings(max_examples=200)
@given(expressions, st.sampled_from(MUTATIONS), styles)
def test_it_does_not_equal_its_mutations(grader, gold, mutate, style):
    mutant = mutate(gold)
    point = {symbol: sp.Rational(7 + 3 * n, 11) for n, symbol in enumerate(SYMBOLS)}
    assume(abs(sp.N((mutant - gold).subs(point), 40)) > 1e-30)
    assert boxed(grader, gold, mutant, style).verdict == "wrong"


def test_two_formulas_are_undecided_whichever_is_the_gold():
    reply = "$\\boxed{2 m g}$\n\n$\\boxed{m g / 3}$"
    outcomes = [grade(reply, gold, kind="formula").outcome for gold in ("2mg", "mg/3", "mg")]
    assert outcomes == ["undecided", "undecided", "wrong"]


@pytest.mark.parametrize(("label", "product"), [("(2)", "2 m g h"), ("(i)", "i m g h")])
def test_a_bracket_that_may_be_a_label_or_a_factor_is_undecided(label, product):
    reply = rf"\boxed{{{label}\ m g h}}"
    assert {grade(reply, gold, "formula").outcome for gold in ("m g h", product)} == {"undecided"}


def test_a_difference_comes_with_its_counterexample():
    verdict = grade(r"\boxed{\sin x}", r"\tan x", "formula")
    assert verdict.verdict == "wrong"
    assert "x = " in verdict.reason


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (r"\ddot{x} = -\frac{k}{m} x", "correct"),
        (r"m\ddot{x} - kx = 0", "wrong"),
        (r"m\ddot{x} + Kx = 0", "undecided"),
    ],
)
def test_an_equation_is_not_its_right_side(reply, verdict):
    gold = r"m\ddot{x} + kx = 0"
    assert grade(rf"\boxed{{{reply}}}", gold, "formula").verdict == verdict
    assert not grade(r"\boxed{0}", gold, "formula").correct


PIECES = [
    *"0123456789.,-+*/^()[]{}$=!%_&<>|';: \neixmMT±−×π√²≈°",
    *(r"\frac", r"\sqrt", r"\text{", r"\sin", r"\left(", r"\right)", r"\dot", r"\vec", r"\le"),
    *(r"\begin{pmatrix}", r"\end{pmatrix}", "\\\\", r"\in", r"\infty", r"\boxed{", r"\int", r"\pm"),
    *(" eV", " km/s", " °C", " per ", "^{-1}", " or ", "<think>", "</think>", "\n- a: ", "|---|"),
    *("Final Answer:", "Wait, ", "(B)", r"\mathrm{", r"\partial", "999999", '{"answer": '),
]
texts = st.lists(st.sampled_from(PIECES), max_size=24).map("".join) | st.text(max_size=40)
QUESTIONS = [
    (r"\frac{8675 m x^3}{309 T}", "formula", {}),
    (r"x < \frac{8675}{309} T", "formula", {}),
    ("8.67530912", "number", {"unit": "eV"}),
    ("[8.67530912, 4]", "number", {"unit": "m/s"}),
    ("G", "choice", {}),
]


@settings(max_examples=2500)
@given(st.sampled_from(["", "Final Answer: ", r"\boxed{"]), texts, st.sampled_from(QUESTIONS))
def test_no_reply_crashes_a_reader_or_passes_by_chance(grader, label, text, asked):
    gold, kind, options = asked
    verdict = grader.grade(label + text, grader.question(gold, kind, **options))
    assert verdict.outcome in OUTCOMES
    assert not verdict.correct or (kind == "choice" and "g" in text.lower())
    assert "exceeded its time" not in verdict.reason


@settings(max_examples=1500)
@given(texts, st.sampled_from(["formula", "number", "choice"]))
def test_any_gold_is_taken_or_refused_with_a_cause(grader, text, kind):
    try:
        assert grader.question(text, kind).kind.name == kind
    except ValueError as error:
        assert str(error)
