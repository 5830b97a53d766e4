from sympy import Poly, symbols


def solve(n):
    mass, length, x = symbols("M L x")
    weight, second = (Poly(x**power, x).integrate().eval(1) for power in (n, n + 2))
    return {"inertia": mass * length**2 * second / weight}
