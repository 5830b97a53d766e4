import mpmath

def solve(length, amplitude):
    frequency = mpmath.sqrt(10 / length)
    stretch = 2 * mpmath.ellipk(mpmath.sin(float(amplitude) / 2) ** 2) / mpmath.pi
    return dict(frequency=frequency, stretch=stretch, challenge=2 * mpmath.pi * stretch / frequency)
