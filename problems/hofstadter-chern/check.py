"""Chern numbers of the Hofstadter model with diagonal hopping, from the Berry flux.

With the magnetic translations X = e^(i kx) × shift and Y = e^(i ky) × clock, as q × q matrices,

    H = −X − ty Y − t2 (e^(iπφ) X Y + e^(−iπφ) X Y†) + h.c.,    φ = p/q.

The Berry curvature has the period 2π/q in both momenta and is even in each, so the magnetic zone
holds 4q copies of the square [0, π/q]². The flux through it is summed over plaquettes (Fukui,
Hatsugai and Suzuki), on a mesh that is split wherever a state turns quickly. The result stands
once it survives a halving of the whole mesh.

Bands touch only at the corners of that square. A closing shows there as a jump, with t2, of the
space spanned by the states below a gap, and is located by bisection.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from physassay import DomainError, Estimate

Reals = NDArray[np.float64]
States = NDArray[np.complex128]

# Relative to the band width, the narrowest gap whose states survive rounding.
RESOLUTION = 1e-13
ALIGNED = 0.9
MAX_ENTRIES = 2e7
# Two closings of one gap at one momentum are told apart only if a node of this scan parts them.
SCAN = np.concatenate([np.geomspace(1e-4, 0.01, 20)[:-1], np.arange(0.01, 4, np.pi / 1500), [4]])


def bloch(flux: Fraction, ty: float, t2: Reals | float, kx: Reals, ky: Reals) -> States:
    """H for arrays of t2, kx and ky that broadcast, with momenta in units of π/q."""
    q = flux.denominator
    half = np.pi * float(flux % 2)
    along = np.pi * ky[..., None] / q + 2 * half * np.arange(q)
    # Y is diagonal, so the two diagonal hops only reweight the columns of X.
    weights = 1 + 2 * np.asarray(t2)[..., None] * np.cos(along + half)
    x = np.exp(1j * np.pi * kx / q)[..., None, None] * np.roll(np.eye(q), 1, axis=0)
    forward = x * weights[..., None, :] + ty * np.exp(1j * along)[..., None, :] * np.eye(q)
    return np.asarray(-forward - forward.conj().swapaxes(-1, -2))


def links(flux: Fraction, ty: float, t2: float, xs: Reals, ys: Reals) -> tuple[States, States]:
    """The overlaps of each band's states between neighbouring nodes, along x and along y."""
    if len(xs) * len(ys) * flux.denominator**2 > MAX_ENTRIES:
        raise DomainError("the Berry flux needs too fine a mesh here; use the reference method")
    levels, u = np.linalg.eigh(bloch(flux, ty, t2, xs[:, None], ys[None, :]))
    narrow = np.diff(levels).min(axis=(0, 1)) < RESOLUTION * abs(levels).max()
    if narrow.any():
        band = narrow.argmax() + 1
        raise DomainError(
            f"bands {band} and {band + 1} touch, or come too close for double precision to give "
            "their Chern numbers"
        )
    return (u[:-1].conj() * u[1:]).sum(axis=2), (u[:, :-1].conj() * u[:, 1:]).sum(axis=2)


def split(nodes: Reals, coarse: NDArray[np.bool_]) -> Reals:
    """Halve the marked intervals. One at an end is graded, since Dirac points sit there."""
    extra = list((nodes[:-1] + nodes[1:])[coarse] / 2)
    for end, inner in ((0, 1), (-1, -2)):
        if coarse[end]:
            extra += [nodes[end] + (nodes[inner] - nodes[end]) / n for n in (4, 8)]
    return np.sort(np.concatenate([nodes, extra]))


def berry_numbers(flux: Fraction, ty: float, t2: float) -> list[int]:
    """The Berry flux of each band over 2π."""
    xs = ys = np.linspace(0, 1, 4)
    previous = None
    for _ in range(60):
        along_x, along_y = links(flux, ty, t2, xs, ys)
        coarse_x = abs(along_x).min(axis=(1, 2)) < ALIGNED
        coarse_y = abs(along_y).min(axis=(0, 2)) < ALIGNED
        if coarse_x.any() or coarse_y.any():
            xs, ys = split(xs, coarse_x), split(ys, coarse_y)
            continue
        loops = along_x[:, :-1] * along_y[1:] * (along_x[:, 1:] * along_y[:-1]).conj()
        total = 2 * flux.denominator / np.pi * np.angle(loops).sum(axis=(0, 1))
        numbers = [round(c) for c in total]
        if numbers == previous and abs(total - numbers).max() < 0.1:
            return numbers
        previous = numbers
        xs, ys = (np.union1d(k, (k[:-1] + k[1:]) / 2) for k in (xs, ys))
    raise DomainError("the Berry flux does not settle; use the reference method")


def jumps(flux: Fraction, ty: float, corner: Reals, nodes: Reals) -> list[float]:
    """The t2 among these nodes at which the states below some gap jump, to 1e-11."""
    u = np.linalg.eigh(bloch(flux, ty, nodes, corner[:1], corner[1:]))[1]
    weight = abs(u[:-1].conj().swapaxes(1, 2) @ u[1:]) ** 2
    kept = weight.cumsum(axis=1).cumsum(axis=2).diagonal(axis1=1, axis2=2)
    lost = (np.arange(1, flux.denominator + 1) - kept).max(axis=1)
    found = []
    # An avoided crossing turns the states smoothly, and so drops out as the interval shrinks.
    for i in np.flatnonzero(lost > 0.2):
        low, high = nodes[i : i + 2]
        if high - low < 1e-11:
            found.append(float(low + high) / 2)
        else:
            found += jumps(flux, ty, corner, np.linspace(low, high, 6))
    return found


def touchings(flux: Fraction, ty: float, count: int) -> list[float]:
    """The distinct closings in 0 < t2 < 4, until there are more than `count`."""
    corners = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    distinct: list[float] = []
    for start in range(0, len(SCAN) - 1, 50):
        nodes = SCAN[start : start + 51]
        for t in sorted(t for corner in corners for t in jumps(flux, ty, corner, nodes)):
            if not distinct or t - distinct[-1] > 1e-9:
                distinct.append(t)
        if len(distinct) > count:
            break
    return distinct


def solve(p: int, q: int, t2: Fraction, ty: Fraction, closing: int) -> dict[str, object]:
    """The Chern numbers at t2, and just past a gap closing if one is asked for."""
    flux = Fraction(p, q)
    result: dict[str, object] = {"chern": berry_numbers(flux, float(ty), float(t2))}
    points = touchings(flux, float(ty), closing) if closing else []
    if points:
        result["first_closing"] = Estimate(points[0], 1e-11)
    if 0 < closing <= len(points):
        low, high = [*points, 4.0][closing - 1 : closing + 1]
        result["critical_hopping"] = Estimate(low, 1e-11)
        result["chern_after"] = berry_numbers(flux, float(ty), (2 * low + high) / 3)
    return result
