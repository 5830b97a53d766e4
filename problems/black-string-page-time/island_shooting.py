"""The island surface by a series at the defect and shooting towards the brane.

Units are u_h = 1, with n = d - 1 and w = u^n = sech^2(n rho/2). The area is

    A_I = int u^(1-n) sin(mu)^(-n) sqrt(drho^2 + dmu^2),

and its extremals obey rho'' = (1 + rho'^2) [(n - 1) tanh(n rho/2) + n cot(mu) rho'], with primes
for d/dmu. In x = cot mu, the variables p = x rho' and z = 1 - tanh(n rho/2) make this polynomial:

    x (1 + x^2) dp/dx = (1 + x^2) p - (x^2 + p^2) [(n - 1)(1 - z) + n p],
    x (1 + x^2) dz/dx = n w p / 2,        w = z (2 - z),
    dA_I/dx = w^(1/n - 1) (1 + x^2)^(n/2 - 1) sqrt(x^2 + p^2) / x.

The defect x = 0 is a singular point. The solutions that are regular there have p = 1/n + O(x) and
w = slope * x + O(x^2) with a free slope, and p = 0 on the brane. Shooting starts at the defect,
because the opposite direction excites a mode that diverges there.

The solution is continued by Taylor series in decimal arithmetic. The extra digits are spent close
to the critical and Page angles, where the results are small differences.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from operator import mul
from typing import NamedTuple

Series = list[Decimal]
ZERO, ONE = Decimal(0), Decimal(1)


class Patch(NamedTuple):
    """Taylor series of p and z in x - start, good up to x = start + width."""

    start: Decimal
    width: Decimal
    p: Series
    z: Series


class Island(NamedTuple):
    """A surface from the defect to the brane. The area omits the pole eps^(1-n)/(n - 1)."""

    slope: Decimal
    cot_theta: Decimal
    u_brane: Decimal
    area: Decimal


def term(a: Series, b: Series, k: int) -> Decimal:
    """Coefficient k of the product a b. Only a may have fewer than k + 1 terms."""
    return sum(map(mul, a, b[k::-1]), ZERO)


def product(a: Series, b: Series) -> Series:
    return [term(a, b, k) for k in range(len(b))]


def power(a: Series, exponent: Decimal, length: int) -> Series:
    """The series f = a^exponent, from a f' = exponent a' f."""
    derivative = [j * c for j, c in enumerate(a)][1:]
    f, k_f = [a[0] ** exponent], [ZERO]
    for k in range(1, length):
        k_f.append((exponent * term(derivative, f, k - 1) - term(a[1:], k_f, k - 1)) / a[0])
        f.append(k_f[k] / k)
    return f


def evaluate(a: Series, step: Decimal) -> Decimal:
    total = ZERO
    for coefficient in reversed(a):
        total = total * step + coefficient
    return total


def find_root(f: Callable[[Decimal], Decimal], a: Decimal, b: Decimal, digits: int) -> Decimal:
    """The zero of f between a and b, by the Anderson-Björck form of regula falsi."""
    f_a, f_b = f(a), f(b)
    if f_a * f_b > 0:
        raise ArithmeticError("the shooting interval does not bracket a root")
    for _ in range(100):
        c = b - f_b * (b - a) / (f_b - f_a)
        if abs(c - b) < ONE.scaleb(-digits):
            return c
        f_c = f(c)
        if f_c * f_b < 0:
            a, f_a = b, f_b
        else:
            f_a *= 1 - f_c / f_b if abs(f_c) < abs(f_b) else ONE / 2
        b, f_b = c, f_c
    raise ArithmeticError("shooting did not converge")


class Shooter:
    """Extremal surfaces for one n, with a truncation error near 10^-digits in each step."""

    def __init__(self, n: int, digits: int) -> None:
        self.n = n
        self.digits = digits
        # With this order a step is a tenth of the radius of convergence.
        self.order = digits

    def right_sides(
        self, x: Decimal, p: Series, z: Series, work: tuple[Series, Series, Series], k: int
    ) -> tuple[Decimal, Decimal]:
        """Coefficient k of the right sides of both equations, expanded about x.

        `work` keeps the series of the three inner factors from one order to the next.
        """
        n = self.n
        speed, force, w = work
        x_squared = [x * x, 2 * x, ONE]
        speed[k:] = [term(p, p, k) + (x_squared[k] if k < 3 else 0)]
        force[k:] = [(n - 1) * ((k == 0) - z[k]) + n * p[k]]
        w[k:] = [2 * z[k] - term(z, z, k)]
        return p[k] + term(x_squared, p, k) - term(speed, force, k), n * term(w, p, k) / 2

    def defect_series(self, slope: Decimal) -> tuple[Series, Series]:
        """The regular solution about x = 0, where x (1 + x^2) d/dx does not lower the order."""
        n = self.n
        p, z = [ONE / n], [ZERO]
        work: tuple[Series, Series, Series] = ([], [], [])
        self.right_sides(ZERO, p, z, work, 0)
        for k in range(1, self.order + 1):
            # Order k is linear in z_k and p_k: each is the residual without it over its factor.
            p.append(ZERO)
            z.append(ZERO)
            _, dz = self.right_sides(ZERO, p, z, work, k)
            z[k] = slope / 2 if k == 1 else (dz - (k - 2) * z[k - 2]) / (k - 1)
            dp, _ = self.right_sides(ZERO, p, z, work, k)
            p[k] = (dp - max(k - 2, 0) * p[k - 2]) / (k + 1 + ONE / n)
            self.right_sides(ZERO, p, z, work, k)
        return p, z

    def regular_series(self, x: Decimal, p_0: Decimal, z_0: Decimal) -> tuple[Series, Series]:
        """The solution about a point x > 0."""
        leading, *cubic = x + x**3, 1 + 3 * x * x, 3 * x, ONE
        p, z = [p_0], [z_0]
        dp: Series = []
        dz: Series = []
        work: tuple[Series, Series, Series] = ([], [], [])
        for k in range(self.order):
            right_p, right_z = self.right_sides(x, p, z, work, k)
            dp.append((right_p - term(cubic, dp, k - 1)) / leading)
            dz.append((right_z - term(cubic, dz, k - 1)) / leading)
            p.append(dp[k] / (k + 1))
            z.append(dz[k] / (k + 1))
        return p, z

    def patches(self, slope: Decimal) -> Iterator[Patch]:
        """Successive patches from the defect towards mu = 0, without end."""
        x = ZERO
        p, z = self.defect_series(slope)
        while True:
            # The last terms give the radius of convergence, unless x = 0 or x = i is nearer.
            radius = x or ONE
            for k in (self.order - 1, self.order):
                last = (abs(p[k]) + abs(z[k])) * radius**k
                radius /= Decimal(max(float(last), 1.0) ** (1 / k))
            width = radius / 10
            yield Patch(x, width, p, z)
            x += width
            p, z = self.regular_series(x, evaluate(p, width), evaluate(z, width))

    def area_of(self, patch: Patch, step: Decimal) -> Decimal:
        """The area between x = start and start + step, integrated term by term."""
        n, x, length = Decimal(self.n), patch.start, self.order
        w = [2 * a - b for a, b in zip(patch.z, product(patch.z, patch.z), strict=True)]
        speed = product(patch.p, patch.p)
        for k, coefficient in enumerate([x * x, 2 * x, ONE]):
            speed[k] += coefficient
        density = product(
            power([1 + x * x, 2 * x, ONE], n / 2 - 1, length), power(speed, ONE / 2, length)
        )
        if x:
            density = product(power([x, ONE], -ONE, length), density)
            density, lowest = product(power(w, 1 / n - 1, length), density), ONE
        else:
            # The lower limit of the first term is the pole in eps, and the others vanish with eps.
            density, lowest = product(power(w[1:], 1 / n - 1, length), density), 1 / n - 1
        return step**lowest * evaluate([c / (k + lowest) for k, c in enumerate(density)], step)

    def surface(self, slope: Decimal, cot_theta: Decimal | None = None) -> Island:
        """The surface with this slope, up to cot_theta or else to its turning point p = 0."""
        area = ZERO
        for patch in self.patches(slope):
            if cot_theta is None and evaluate(patch.p, patch.width) <= 0:
                cot_theta = patch.start + self.turning_step(patch)
            if cot_theta is not None and cot_theta <= patch.start + patch.width:
                step = cot_theta - patch.start
                z = evaluate(patch.z, step)
                u_brane = (z * (2 - z)) ** (ONE / self.n)
                return Island(slope, cot_theta, u_brane, area + self.area_of(patch, step))
            if patch.z[0] > 1 and cot_theta is None:
                break
            area += self.area_of(patch, patch.width)
        raise ArithmeticError("the surface crosses the horizon before it turns")

    def turning_step(self, patch: Patch) -> Decimal:
        return find_root(lambda step: evaluate(patch.p, step), ZERO, patch.width, self.digits)

    def tilt(self, slope: Decimal, cot_theta: Decimal) -> Decimal:
        """The value of p on the brane: negative if the surface has turned before it."""
        last = next(each for each in self.patches(slope) if cot_theta <= each.start + each.width)
        return evaluate(last.p, cot_theta - last.start)

    def island(self, cot_theta: Decimal, low: Decimal, high: Decimal) -> Island:
        """The surface that meets the brane at a right angle, given bounds on its slope."""
        slope = find_root(lambda s: self.tilt(s, cot_theta), low, high, self.digits)
        return self.surface(slope, cot_theta)

    def island_of_area(self, area: Decimal, low: Decimal, high: Decimal) -> Island:
        """The island surface of a given area, given bounds on its slope."""
        slope = find_root(lambda s: self.surface(s).area - area, low, high, self.digits)
        return self.surface(slope)
