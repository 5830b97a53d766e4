import sympy as sp


def solve(n):
    M, L = sp.symbols("M L")
    return {"inertia": sp.Rational(n + 1, n + 3) * M * L**2}
