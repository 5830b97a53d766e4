"""The ring at S^z = 0 where its Bethe roots are complex, from the quantum Wronskian.

Let Q and P be the monic polynomials of degree M = L/2 whose roots are the e^(ik) of the magnons
and of the holes, and let F~(z) = (z + 2Δ)^M F(−1/(z + 2Δ)). The Bethe equations say that

    Q~ P − e^(iφ) Q P~ = constant.

This is bilinear in the coefficients, and stays regular where roots bind into strings. The lowest
state is followed from a large imaginary twist, where hopping dominates and the magnons are free.
The path descends beside the imaginary axis, on which the Perron–Frobenius theorem forbids a level
crossing, and then turns towards the real twist. The equations are singular at some real twists,
so the energy, which is analytic, is extrapolated over the last stretch.
"""

from collections.abc import Callable
from math import log, prod
from typing import Any

from flint import acb, acb_mat, acb_poly, arb, ctx

from physassay import DomainError, Estimate

MAX_SITES = 32
# The number of earlier solutions through which the next one is predicted.
MEMORY = 8
# Re φ on the way down: the imaginary axis itself holds singular points of the equations.
CLEARANCE = 0.3

Path = Callable[[Any], tuple[Any, Any]]


def extrapolate(points: list[tuple[float, Any]], at: float) -> Any:
    """The value of the polynomial through the points."""
    terms = [
        value * prod(((arb(at) - b) / (arb(a) - b) for b, _ in points if b != a), start=arb(1))
        for a, value in points
    ]
    return sum(terms[1:], terms[0])


def newton(x: Any, delta: Any, twist: Any, steps: int, tolerance: float) -> Any:
    """Refine a column of the lower coefficients of Q and P. None if it does not settle fast."""
    size = x.nrows()
    m = size // 2
    factor = (acb(0, 1) * twist).exp()
    images = [acb_poly([2 * delta, 1]) ** (m - n) * (-1) ** n for n in range(m + 1)]

    def image(polynomial: Any) -> Any:
        return sum(images[n] * polynomial[n] for n in range(m + 1))

    def column(polynomial: Any) -> list[Any]:
        return list((polynomial.coeffs() + [0] * (size + 1))[1 : size + 1])

    for _ in range(steps):
        entries = x.entries()
        q, p = acb_poly([*entries[:m], 1]), acb_poly([*entries[m:], 1])
        q_image, p_image = image(q), image(p)
        twisted_q, twisted_image = q * factor, p_image * factor
        columns = [images[n] * p - twisted_image.left_shift(n) for n in range(m)]
        columns += [q_image.left_shift(n) - twisted_q * images[n] for n in range(m)]
        residual = acb_mat(size, 1, column(q_image * p - q * twisted_image))
        jacobian = acb_mat([column(c) for c in columns]).transpose()
        change = jacobian.solve(residual, algorithm="approx")
        x = (x - change).mid()
        if all(abs(d) < tolerance * abs(c) for d, c in zip(change.entries(), entries, strict=True)):
            return x
    return None


def follow(x: Any, path: Path, stops: list[float]) -> list[Any]:
    """Carry a solution down a path's parameter from the first stop, and return it at the rest."""
    known = [(stops[0], x)]
    found = []
    step = 1e-3
    for stop in stops[1:]:
        while known[-1][0] > stop:
            t = max(stop, known[-1][0] - step)
            x = newton(extrapolate(known[-MEMORY:], t).mid(), *path(arb(t)), 4, 1e-20)
            if x is None:
                step = (known[-1][0] - t) / 2
            else:
                known.append((t, x))
                step *= 1.15
            if step < 1e-9 or len(known) > 20_000:
                raise DomainError("the complex Bethe roots cannot be followed to this point")
        found.append(known[-1][1])
    return found


def free_sea(sites: int, twist: Any) -> Any:
    """Q at Δ = 0, where the magnons are free fermions."""
    m = sites // 2
    momenta = [(twist + arb.pi() * (2 * j + 1 - m)) / sites for j in range(m)]
    return acb_poly.from_roots([(acb(0, 1) * k).exp() for k in momenta])


def lowest_complex(sites: int, delta: float, twist: float) -> Estimate:
    """The lowest energy at S^z = 0, for 0 ≤ twist ≤ π."""
    if sites > MAX_SITES:
        raise DomainError(f"complex Bethe roots are followed only up to {MAX_SITES} sites")
    m = sites // 2
    reach = log(4 + 4 * abs(delta))
    with ctx.workprec(200 + int(sites * (6 + m) * reach)):
        start = acb(CLEARANCE, -sites * reach)
        corner = acb(CLEARANCE, -1)
        seas = [free_sea(sites, start), free_sea(sites, -start)]
        x = acb_mat(sites, 1, [sea[n] for sea in seas for n in range(m)]).mid()
        (x,) = follow(x, lambda t: ((1 - t) * delta, start), [1, 0])
        (x,) = follow(x, lambda t: (arb(delta), corner + t * (start - corner)), [1, 0])
        offsets = [j / 64 for j in range(10, 0, -1)]
        line = follow(x, lambda t: (arb(delta), twist + t * (corner - twist)), [1, *offsets])
        points = []
        for t, x in zip(offsets, line, strict=True):
            q = [*x.entries()[:m], acb(1)]
            points.append((t, (q[m - 1] + q[1] / q[0]) / 2 - arb(delta) * sites / 4))
        energy = extrapolate(points, 0)
        error = abs(energy - extrapolate(points[1:], 0))
        return Estimate(float(energy.real), float(error) + 2e-16 * abs(float(energy.real)))
