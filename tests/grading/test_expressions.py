"""SymPy answers of every sort that a template can return. The cases are model-labelled."""

import pytest
import sympy

from physassay.grading.algebra.functions import ELEMENTARY, SPECIAL

PREAMBLE = """\
import math
import numpy as np
import sympy as sp
from sympy import *
from sympy.physics import units
from sympy.physics.quantum import Bra, Commutator, Dagger, Ket, Operator
from sympy.physics.quantum.constants import hbar
x, y = symbols("x y")
a, b = symbols("a b", positive=True)
n, k = symbols("n k", integer=True)
m = Symbol("m", integer=True, positive=True)
l = Symbol("l", integer=True, nonnegative=True)
j = Symbol("j", integer=True)
t = Symbol("t", real=True)
z = Symbol("z", complex=True)
A, B = symbols("A B", commutative=False)
f, g = symbols("f g", cls=Function)
u, v = Ket("u"), Ket("v")
M, P = MatrixSymbol("M", 3, 3), MatrixSymbol("P", 3, 3)
"""
EQUAL = [
    ("tan(x/2)", "sin(x)/(1 + cos(x))"),
    ("1/(exp(a) - 1)", "(coth(a/2) - 1)/2"),
    ("atanh(a/(1 + a))", "log(1 + 2*a)/2"),
    ("acosh(1 + a)", "log(1 + a + sqrt(a*(2 + a)))"),
    ("atan(a) + atan(1/a)", "pi/2"),
    ("atan2(y, x)", "arg(x + I*y)"),
    ("atan2(y, x)", "2*atan(y/(sqrt(x**2 + y**2) + x))"),
    ("log(a*b)", "log(a) + log(b)"),
    ("sqrt(x**2)*sign(x)", "x"),
    ("sqrt(exp(I*x)*cos(x) - I*exp(I*x)*sin(x) - 2)", "I"),
    ("0", "sin(x)**2 + cos(x)**2 - 1"),
    ("0", "gamma(a + 1) - a*gamma(a)"),
    ("erfc(x)", "1 - erf(x)"),
    ("erfi(x)", "-I*erf(I*x)"),
    ("beta(a, b)", "gamma(a)*gamma(b)/gamma(a + b)"),
    ("digamma(1 + a)", "digamma(a) + 1/a"),
    ("polygamma(1, a)", "zeta(2, a)"),
    ("harmonic(m)", "Sum(1/j, (j, 1, m))"),
    ("binomial(2*l, l)", "4**l*gamma(l + S.Half)/(sqrt(pi)*factorial(l))"),
    ("binomial(m, l)", "factorial(m)/(factorial(l)*factorial(m - l))"),
    ("factorial2(2*m - 1)", "factorial(2*m)/(2**m*factorial(m))"),
    ("factorial(m)", "Product(j, (j, 1, m))"),
    ("fibonacci(m)", "(GoldenRatio**m - (1 - GoldenRatio)**m)/sqrt(5)"),
    ("besselj(S.Half, a)", "sqrt(2/(pi*a))*sin(a)"),
    ("besselj(n - 1, a) + besselj(n + 1, a)", "2*n*besselj(n, a)/a"),
    ("besselk(0, a)", "Integral(exp(-a*cosh(t)), (t, 0, oo))"),
    ("hyper((1, 1), (2,), -a)", "log(1 + a)/a"),
    ("hyper((), (S(3)/2,), -x**2/4)", "sin(x)/x"),
    ("elliptic_k(-a)", "elliptic_k(a/(1 + a))/sqrt(1 + a)"),
    ("elliptic_e(-a)", "Integral(sqrt(1 + a*sin(t)**2), (t, 0, pi/2))"),
    ("polylog(2, a/(1 + a))", "-polylog(2, -a) - log(1 + a)**2/2"),
    ("expint(1, a)", "-Ei(-a)"),
    ("LambertW(a*exp(a))", "a"),
    ("chebyshevt(l, cos(x))", "cos(l*x)"),
    ("sqrt(5 + 2*sqrt(6))", "sqrt(2) + sqrt(3)"),
    ("m*(m + 1)*(2*m + 1)/6", "Sum(j**2, (j, 1, m))"),
    ("exp(x)", "Sum(x**j/factorial(j), (j, 0, oo))"),
    ("1/(1 - exp(-a))", "Sum(exp(-a*j), (j, 0, oo))"),
    ("log(2)", "Sum((-1)**(j + 1)/j, (j, 1, oo))"),
    ("zeta(3)", "Sum(1/j**3, (j, 1, oo))"),
    ("zeta(S(3)/2)", "Sum(j**Rational(-3, 2), (j, 1, oo))"),
    ("pi**2/8", "Sum(1/(2*j + 1)**2, (j, 0, oo))"),
    ("pi*coth(pi*a)/a", "Sum(1/(j**2 + a**2), (j, -oo, oo))"),
    ("pi/(a*sinh(pi*a))", "Sum((-1)**j/(j**2 + a**2), (j, -oo, oo))"),
    ("pi*tanh(pi*a/2)/(4*a)", "Sum(1/((2*j + 1)**2 + a**2), (j, 0, oo))"),
    ("zeta(2 + a)", "Sum(j**(-2 - a), (j, 1, oo))"),
    ("sinh(pi*a)/(pi*a)", "Product(1 + a**2/j**2, (j, 1, oo))"),
    ("sqrt(pi/a)", "Integral(exp(-a*t**2), (t, -oo, oo))"),
    ("sqrt(pi)*exp(x**2/4)", "Integral(exp(x*t - t**2), (t, -oo, oo))"),
    ("0", "Integral(t*exp(-a*t**2), (t, -oo, oo))"),
    ("pi/a", "Integral(1/(t**2 + a**2), (t, -oo, oo))"),
    ("pi/2", "Integral(1/sqrt(a**2 - t**2), (t, 0, a))"),
    ("gamma(a)", "Integral(t**(a - 1)*exp(-t), (t, 0, oo))"),
    ("factorial(l)/a**(l + 1)", "Integral(t**l*exp(-a*t), (t, 0, oo))"),
    ("erf(x)", "2/sqrt(pi)*Integral(exp(-t**2), (t, 0, x))"),
    ("x*Abs(x)/2", "Integral(Abs(t), (t, 0, x))"),
    ("pi/2", "Integral(sin(t)/t, (t, 0, oo))"),
    ("a/(a**2 + b**2)", "Integral(exp(-a*t)*cos(b*t), (t, 0, oo))"),
    ("2*pi*besselj(0, x)", "Integral(cos(x*sin(t)), (t, 0, 2*pi))"),
    ("-pi**2/6", "Integral(log(t)/(1 - t), (t, 0, 1))"),
    ("a**2/2", "Integral(1, (y, 0, t), (t, 0, a))"),
    ("1", "Limit(sin(t)/t, t, 0)"),
    ("Abs(x - y)", "Max(x, y) - Min(x, y)"),
    ("sign(x)", "2*Heaviside(x) - 1"),
    ("Piecewise((1, Abs(x) < a), (0, True))", "Heaviside(x + a) - Heaviside(x - a)"),
    ("Piecewise((0, Abs(x) < 1), (oo, True))", "Piecewise((oo, x**2 >= 1), (0, True))"),
    ("Mod(n, 2)", "(1 - (-1)**n)/2"),
    ("sin(pi*n/2)**2", "Mod(n, 2)"),
    ("n", "floor(n/3) + floor((n + 1)/3) + floor((n + 2)/3)"),
    ("ceiling(x)", "-floor(-x)"),
    ("KroneckerDelta(n, k)", "Piecewise((1, Eq(n, k)), (0, True))"),
    ("KroneckerDelta(n, 0)", "sinc(pi*n)"),
    ("z*conjugate(z)", "Abs(z)**2"),
    ("conjugate(exp(I*x))", "cos(x) - I*sin(x)"),
    ("(A + B)**2", "A**2 + A*B + B*A + B**2"),
    ("A*B - B*A", "Commutator(A, B)"),
    ("(A*B)**-1", "B**-1*A**-1"),
    ("exp(A)*A", "A*exp(A)"),
    ("Abs(Dagger(u)*v)**2", "(Dagger(u)*v)*(Dagger(v)*u)"),
    ("(M*P).T + M", "P.T*M.T + M"),
    ("Trace(M*P + M)", "Trace(P*M) + Trace(M)"),
    ("diff(f(x)*g(x), x)", "Derivative(f(x)*g(x), x)"),
    ("diff(f(x**2), x)/x", "2*Subs(Derivative(f(y), y), y, x**2)"),
    ("diff(f(g(x)), x)*(1 + x)", "diff(f(g(x)), x) + x*diff(f(g(x)), x)"),
    ("f(x) - f(0)", "Integral(Derivative(f(t), t), (t, 0, x))"),
    ("f(x*(1 + y))", "f(x + x*y)"),
    ("DiracDelta(x - y)*(1 + a)", "DiracDelta(y - x) + a*DiracDelta(y - x)"),
    ("a*units.km", "1000*a*units.m"),
    ("units.joule", "units.kg*units.m**2/units.s**2"),
    ("hbar*(a + b)/2", "hbar*a/2 + hbar*b/2"),
    ("x**Rational(1, 3)/7", "1/7*x**(1/3)"),
    ("(x - Rational(1, 3))**6", "expand((x - 1/3)**6)"),
    ("sqrt(2)*sin(pi*x)", "math.sqrt(2)*sin(math.pi*x)"),
    ("exp(-x**2/2)/sqrt(2*pi)", "0.3989422804014327*exp(-0.5*x**2)"),
    ("Rational(1, 3)", "1/3"),
    ("Matrix([[cosh(x), sinh(x)], [sinh(x), cosh(x)]])", "(x*Matrix([[0, 1], [1, 0]])).exp()"),
    ("Matrix([x, y])", "[x, y]"),
    ("Matrix([[1, 2], [3, 4]])", "np.array([[1, 2], [3, 4]])"),
    ("{'a': x*(1 + x), 'b': (1, True)}", "{'b': [1, sp.true], 'a': x + x**2}"),
    ("{x, -x}", "FiniteSet(-x, x)"),
    (
        "Union(Interval(-oo, -1), Interval.open(pi/4, 2))",
        "Interval.open(atan(1), 2) | Interval(-oo, -1)",
    ),
    ("Eq(y, x*(1 + x))", "Eq(x + x**2, y)"),
    ("x > a", "x - a > 0"),
]
UNEQUAL = [
    ("log(x*y)", "log(x) + log(y)"),
    ("sqrt(x*y)", "sqrt(x)*sqrt(y)"),
    ("asin(sin(x))", "x"),
    ("atan(tan(x/500))", "x/500"),
    ("log(exp(z))", "z"),
    ("(x**3)**Rational(1, 3)", "x"),
    ("atan(x) + atan(1/x)", "pi/2"),
    ("sqrt((x - 10**9)**2)", "10**9 - x"),
    ("Abs(a - Rational(1, 10**40))", "a - Rational(1, 10**40)"),
    ("Abs(x - 70*y - 900)", "900 + 70*y - x"),
    ("x", "Piecewise((0, (x > Rational(3141, 1000)) & (x < Rational(3142, 1000))), (x, True))"),
    ("x", "Piecewise((0, (x - pi)**2 < Rational(1, 10**20)), (x, True))"),
    ("x", "Piecewise((0, Abs(exp(x) - 77) < Rational(1, 10**9)), (x, True))"),
    (
        "x",
        "Piecewise((0, (Abs(x - 5) < Rational(1, 99)) & (Abs(y + 8) < Rational(1, 99))), (x, "
        "True))",
    ),
    ("x", "Piecewise((0, Eq(x, 7)), (x, True))"),
    ("x", "Piecewise((x, x > -1000))"),
    ("Heaviside(x - 2)", "Heaviside(x - Rational(2000001, 1000000))"),
    ("Heaviside(x - 2)", "Heaviside(x - 2.001)"),
    ("Min(a, 10**15)", "a"),
    ("n", "n + KroneckerDelta(n, 977)"),
    ("1", "1 - KroneckerDelta(n, k)"),
    ("Abs(n)", "n"),
    ("Mod(m, 1000)", "m"),
    ("floor(m/300)", "0"),
    ("KroneckerDelta(Mod(m, 23), 0)", "0"),
    ("sqrt(pi)/2", "Integral(exp(-t**2), (t, 0, 10))"),
    ("Heaviside(n, 1)", "Heaviside(n, 0)"),
    ("floor(n/2)", "ceiling(n/2)"),
    ("(-1)**n", "cos(pi*x)"),
    ("(-1)**n", "(-1)**(n*(n + 1)/2)"),
    ("Piecewise((0, Eq(n, 0)), (1/n, True))", "1/n"),
    ("sin(x)", "sin(x) + Rational(1, 10**500)"),
    ("sin(x)", "sin(x) + exp(-3000)"),
    ("sin(x)", "sin(x)*(1 + Rational(1, 10**60))"),
    ("sin(x)", "sin(x)*tanh(300)"),
    ("sin(x)", "sin(x)*erf(40)"),
    ("sin(x)", "sin(x)*cos(exp(-400))"),
    ("sin(x)", "sin(x) + exp(-(x - 50)**2)"),
    ("1", "tanh(a + 200)"),
    ("0", "exp(-1000 - x**2)"),
    ("0", "1 - erf(a + 30)"),
    ("2", "Sum(2**-j, (j, 0, 900))"),
    ("sqrt(pi)/2", "Integral(exp(-t**2), (t, 0, 5))"),
    ("pi", "Rational(103993, 33102)"),
    ("factorial(a)", "sqrt(2*pi*a)*(a/E)**a*(1 + 1/(12*a))"),
    ("x/3", "0.333*x"),
    ("1e-30*x", "1.1e-30*x"),
    ("x", "x + 1e-3"),
    ("x", "y"),
    ("x", "Symbol('w', zero=True) + x"),
    ("x", "nan"),
    ("x", "zoo"),
    ("x", "oo"),
    ("x", "'x'"),
    ("x", "[x]"),
    ("z", "conjugate(z)"),
    ("exp(A + B)", "exp(A)*exp(B)"),
    ("A", "Dagger(A)"),
    ("M*P", "P*M"),
    ("Dagger(u)*v", "Dagger(v)*u"),
    ("u*Dagger(v)", "Dagger(v)*u"),
    ("f(x, y)", "f(y, x)"),
    ("f(x)", "g(x)"),
    ("f(x)", "Abs(f(x))"),
    ("diff(f(x), x, 2)", "-f(x)"),
    ("units.m", "units.s"),
    ("a*units.km", "a*units.m"),
    ("hbar*a", "a"),
    ("Matrix([x, y])", "Matrix([[x, y]])"),
    ("(x, y)", "{x, y}"),
    ("{1, 2}", "{1, 2, 3}"),
    ("{'a': 1}", "{'b': 1}"),
    ("{'a': 1, 'b': 2}", "{'a': 2, 'b': 1}"),
    ("True", "1"),
    ("0", "False"),
    ("Interval(0, oo)", "Interval.open(0, oo)"),
    ("Interval(0, 1)", "(0, 1)"),
    ("Eq(y, x)", "Eq(y, 2*x)"),
    ("x > a", "x > 2*a"),
]
UNDECIDABLE = [
    ("x", "x + exp(-10**9)"),
    ("1/(1 - x)", "Sum(x**j, (j, 0, oo))"),
    ("x", "x + DiracDelta(x)"),
    ("x", "mathieus(1, 2, x)"),
    ("'Yes'", "'yes'"),
]


def judge(grader, gold, answer, rtol="1e-9"):
    question = grader.question(
        f"{PREAMBLE}def answer():\n    return {gold}", "expression", rtol=rtol
    )
    return grader.grade(f"```python\ndef answer():\n    return {answer}\n```", question)


@pytest.mark.parametrize(("gold", "answer"), EQUAL)
def test_equal_forms_pass(grader, gold, answer):
    verdict = judge(grader, gold, answer)
    assert verdict.correct, verdict.reason


@pytest.mark.parametrize(("gold", "answer"), UNEQUAL)
def test_unequal_forms_are_wrong(grader, gold, answer):
    verdict = judge(grader, gold, answer)
    assert verdict.outcome == "wrong", verdict.reason


@pytest.mark.parametrize(("gold", "answer"), UNDECIDABLE)
def test_what_cannot_be_shown_equal_is_undecided(grader, gold, answer):
    assert judge(grader, gold, answer).outcome == "undecided"


RIGHT, WRONG = (f"def answer():\n    return {value}" for value in ("2*x", "3*x"))


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (f"Here is the template:\n{RIGHT}\nThis has the right dimensions.", "correct"),
        (f"<code>{RIGHT}</code>", "correct"),
        ("c, w = 2, Symbol(\n    'x')\ndef answer():\n    return c*w", "correct"),
        (
            f"```python\n{WRONG}\n```\nThat holds if n is 3. Here:\n```python\n{RIGHT}\n```",
            "correct",
        ),
        ("> ```python\n> def answer():\n>     return 2*x\n> ```", "correct"),
        (f"```python\n{RIGHT}\n```\nUse it so:\n```python\nprint(answer())\n```", "correct"),
        (
            "```python\ndef h():\n    return x\n```\n```python\ndef answer():\n    return "
            "2*h()\n```",
            "correct",
        ),
        (f"Either\n```python\n{WRONG}\n```\nor\n```python\n{RIGHT}\n```", "wrong"),
        (f"```python\n{RIGHT}\n```\nWait, that is wrong. Put 3 for 2.", "wrong"),
        ("```python\ndef answer():\n    result = ...\n    return result\n```", "no_answer"),
    ],
)
def test_the_code_is_found_in_each_layout(grader, reply, outcome):
    question = grader.question(f"{PREAMBLE}def answer():\n    return x + x", "expression")
    assert grader.grade(reply, question).outcome == outcome


def test_python_division_counts_as_exact_but_a_rounded_decimal_does_not(grader):
    gold = "1 - Rational(2048, 3375)*x**4/(1 - x/3)"
    assert judge(grader, gold, "1 - 2048/3375*x**4/(1 - 1/3*x)", rtol=0)
    assert judge(grader, gold, "1 - 0.60681481*x**4/(1 - x/3)", rtol=0).outcome == "wrong"


def test_a_counterexample_is_true_and_the_same_every_time(grader):
    first, second = (judge(grader, "Abs(x + 40)", "x + 40") for _ in range(2))
    assert first == second
    assert float(first.reason.removeprefix("at x = ").split()[0]) < -40


# SymPy is the authority on each function's convention, including on its branch cuts.
ONE_ARGUMENT = [
    name
    for name in {**ELEMENTARY, **SPECIAL}
    if 1 in getattr(getattr(sympy, name), "nargs", ())
    and name not in ("factorial2", "subfactorial", "bernoulli", "LeviCivita", "erfinv", "erfcinv")
    and name != "lerchphi"
]
CALLS = [f"{name}(w)" for name in ONE_ARGUMENT] + [
    *(f"{name}(S(1)/3, w)" for name in ("besselj", "bessely", "besseli", "besselk", "hankel1")),
    *(f"{name}(S(1)/3, w)" for name in ("hankel2", "uppergamma", "lowergamma", "expint")),
    *(f"{name}(w, S(1)/3)" for name in ("elliptic_f", "elliptic_e", "binomial", "rf", "ff")),
    *(
        "polylog(3, w)",
        "lerchphi(w/4, 2, 3)",
        "polygamma(2, w)",
        "jn(2, w)",
        "yn(2, w)",
        "w**(S(1)/3)",
        "LambertW(w, -1)",
    ),
    *("hyper((S(1)/3, 1), (S(5)/2,), w)", "elliptic_pi(S(1)/5, w/4)", "Ynm(2, 1, re(w)/4 + 1, 1)"),
]


@pytest.mark.parametrize("call", CALLS)
def test_functions_follow_sympy(grader, call):
    points = "[S(3)/7, S(17)/7, -S(3)/7, -S(17)/7, S(3)/7 + 2*I]"
    exact = f"[{call} for w in {points}]"
    numeric = f"[N(expand_func(e) if e.has(jn, yn) else e, 30) for e in {exact}]"
    verdict = judge(grader, exact, numeric, rtol="1e-20")
    assert verdict.correct, verdict.reason


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"{name}(l, x)"
            for name in ("legendre", "hermite", "laguerre", "chebyshevt", "chebyshevu")
        ),
        *("hermite_prob(l, x)", "assoc_laguerre(l, 2, x)", "gegenbauer(l, S(3)/2, x)"),
        *("jacobi(l, 1, 2, x)", "assoc_legendre(l, 1, x/(1 + x**2))", "bernoulli(l, x)"),
        *("factorial2(l)*x", "subfactorial(l)*x", "lucas(l)*x", "LeviCivita(l, 2, 1)*x"),
    ],
)
def test_functions_of_an_order_follow_sympy(grader, call):
    general = f"KroneckerDelta(l, 3)*Piecewise(({call}, Eq(l, 3)), (0, True))"
    verdict = judge(grader, general, f"KroneckerDelta(l, 3)*({call}).subs(l, 3)")
    assert verdict.correct, verdict.reason
