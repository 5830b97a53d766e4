"""SymPy's functions on balls, with SymPy's conventions and branch cuts."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb

from physassay.grading.algebra.balls import Undefined, Unresolved

Function = Callable[..., Any]
HALF = acb(0.5)


def _method(name: str) -> Function:
    """SymPy writes f(parameters..., z) where FLINT writes z.f(parameters...)."""
    return lambda *arguments: getattr(arguments[-1], name)(*arguments[:-1])


def _of_inverse(name: str) -> Function:
    return lambda z: getattr(1 / z, name)()


def _whole(z: acb) -> int | None:
    return int(z.real.unique_fmpz()) if z.imag.is_zero() and z.real.is_integer() else None


def _binomial(n: acb, k: acb) -> acb:
    count = _whole(k)
    if count is not None and count < 0:
        return acb(0)
    if count is not None and count < 2000:
        return (n - k + 1).rising(k) * (k + 1).rgamma()
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _double_factorial(z: acb) -> acb:
    return 2 ** (z / 2) * (acb.pi() / 2) ** ((z.cos_pi() - 1) / 4) * (z / 2 + 1).gamma()


def _harmonic(n: acb, m: acb | None = None) -> acb:
    if m is None or m == 1:
        return (n + 1).digamma() + arb.const_euler()
    return m.zeta() - m.zeta(n + 1)


def _golden(n: acb, sign: int) -> acb:
    power = ((1 + acb(5).sqrt()) / 2) ** n
    return power + sign * n.cos_pi() / power


def _spherical(name: str) -> Function:
    return lambda n, z: (acb.pi() / 2).sqrt() / z.sqrt() * getattr(z, name)(n + HALF)


def _real(name: str) -> Function:
    def function(z: acb) -> acb:
        if not z.imag.is_zero():
            raise Undefined
        return acb(getattr(z.real, name)())

    return function


def _integer(z: acb) -> int:
    if (n := _whole(z)) is None:
        raise Unresolved
    return n


def _hyper(upper: list[acb], lower: list[acb], z: acb) -> acb:
    if (len(upper), len(lower)) == (2, 1):
        return z.hypgeom_2f1(upper[0], upper[1], lower[0])
    if (len(upper), len(lower)) == (1, 1):
        return z.hypgeom_1f1(upper[0], lower[0])
    return z.hypgeom(upper, lower)


def _polylog(s: acb, z: acb) -> acb:
    return s.zeta() if z == 1 else z.polylog(s)


def _levi_civita(*indices: acb) -> acb:
    product = acb(1)
    for j, later in enumerate(indices):
        for i in range(j):
            product *= (later - indices[i]) / (j - i)
    return product


# Quick at any size of argument.
ELEMENTARY: dict[str, Function] = {
    **{
        name: _method(name)
        for name in (
            *("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "sinc"),
            *("sinh", "cosh", "tanh", "coth", "sech", "csch"),
            *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
            *("gamma", "digamma", "erf", "erfc", "erfi"),
        )
    },
    "acot": lambda z: acb.pi() / 2 if z.is_zero() else (1 / z).atan(),
    "asec": _of_inverse("acos"),
    "acsc": _of_inverse("asin"),
    "acoth": _of_inverse("atanh"),
    "asech": _of_inverse("acosh"),
    "acsch": _of_inverse("asinh"),
    "atan2": lambda y, x: (
        acb(arb.atan2(y.real, x.real))
        if x.imag.is_zero() and y.imag.is_zero()
        else -1j * ((x + 1j * y) / (x * x + y * y).sqrt()).log()
    ),
    "exp_polar": _method("exp"),
    "Abs": lambda z: acb(abs(z)),
    "re": lambda z: acb(z.real),
    "im": lambda z: acb(z.imag),
    "arg": lambda z: acb(z.arg()),
    "sign": _method("sgn"),
    "conjugate": _method("conjugate"),
    "loggamma": _method("lgamma"),
    "factorial": lambda z: (z + 1).gamma(),
    "factorial2": _double_factorial,
    "binomial": _binomial,
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "catalan": lambda n: 4**n * (n + HALF).gamma() * (n + 2).rgamma() / acb.pi().sqrt(),
    "fibonacci": lambda n: _golden(n, -1) / acb(5).sqrt(),
    "lucas": lambda n: _golden(n, 1),
    "LambertW": lambda z, k=None: z.lambertw(0 if k is None else _integer(k)),
    "LeviCivita": _levi_civita,
}

# These can take minutes at huge arguments, so the evaluator keeps them to modest ones.
SPECIAL: dict[str, Function] = {
    "RisingFactorial": lambda x, n: x.rising(n),
    "FallingFactorial": lambda x, n: (x - n + 1).rising(n),
    "subfactorial": lambda n: acb(-1).gamma_upper(n + 1) / acb(1).exp(),
    "harmonic": _harmonic,
    "bernoulli": lambda n, x=None: (acb(1) if x is None else x).bernoulli_poly(_integer(n)),
    "polygamma": _method("polygamma"),
    "trigamma": lambda z: z.polygamma(1),
    "uppergamma": _method("gamma_upper"),
    "lowergamma": _method("gamma_lower"),
    "betainc": lambda a, b, x1, x2: x2.beta_lower(a, b) - x1.beta_lower(a, b),
    "zeta": lambda s, a=None: s.zeta(a),
    "dirichlet_eta": _method("dirichlet_eta"),
    "polylog": _polylog,
    "lerchphi": lambda z, s, a: z.lerch_phi(s, a),
    "erfinv": _real("erfinv"),
    "erfcinv": _real("erfcinv"),
    "erf2": lambda x, y: y.erf() - x.erf(),
    "expint": _method("expint"),
    **{name: _method(name.lower()) for name in ("Ei", "Si", "Ci", "Shi", "Chi", "li")},
    "Li": lambda z: z.li(offset=True),
    "fresnels": _method("fresnel_s"),
    "fresnelc": _method("fresnel_c"),
    **{f"bessel{kind}": _method(f"bessel_{kind}") for kind in "jyik"},
    "hankel1": lambda n, z: z.bessel_j(n) + 1j * z.bessel_y(n),
    "hankel2": lambda n, z: z.bessel_j(n) - 1j * z.bessel_y(n),
    "jn": _spherical("bessel_j"),
    "yn": _spherical("bessel_y"),
    "airyai": _method("airy_ai"),
    "airybi": _method("airy_bi"),
    "airyaiprime": lambda z: z.airy_ai(derivative=1),
    "airybiprime": lambda z: z.airy_bi(derivative=1),
    "elliptic_k": _method("elliptic_k"),
    "elliptic_f": lambda phi, m: acb.elliptic_f(phi, m),
    "elliptic_e": lambda x, m=None: x.elliptic_e() if m is None else acb.elliptic_e_inc(x, m),
    "elliptic_pi": lambda *a: (acb.elliptic_pi if len(a) == 2 else acb.elliptic_pi_inc)(*a),
    "hyper": _hyper,
    "legendre": _method("legendre_p"),
    "assoc_legendre": _method("legendre_p"),
    "hermite": _method("hermite_h"),
    "hermite_prob": lambda n, x: 2 ** (-n / 2) * (x / acb(2).sqrt()).hermite_h(n),
    "laguerre": _method("laguerre_l"),
    "assoc_laguerre": _method("laguerre_l"),
    "chebyshevt": _method("chebyshev_t"),
    "chebyshevu": _method("chebyshev_u"),
    "gegenbauer": _method("gegenbauer_c"),
    "jacobi": _method("jacobi_p"),
    "Ynm": lambda n, m, theta, phi: acb.spherical_y(_integer(n), _integer(m), theta, phi),
}

CONSTANTS: dict[str, Callable[[], Any]] = {
    "pi": acb.pi,
    "E": lambda: acb(1).exp(),
    "I": lambda: acb(0, 1),
    "EulerGamma": lambda: acb(arb.const_euler()),
    "Catalan": lambda: acb(arb.const_catalan()),
    "GoldenRatio": lambda: (1 + acb(5).sqrt()) / 2,
    "oo": lambda: acb(arb.pos_inf()),
    "-oo": lambda: acb(arb.neg_inf()),
    "True": lambda: True,
    "False": lambda: False,
}
