/* The lowest even and odd levels of -u'' + (a x^2 + b x^4) u = E u, by Numerov shooting.
 *
 * Below the lowest level of a parity the solution from the origin never changes sign, and above
 * it does, so bisection finds the level. Reads {"quadratic": a, "quartic": b} from standard input.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double a, b;

static double member(const char *json, const char *key) {
    const char *at = strstr(json, key);
    if (!at) {
        fprintf(stderr, "no %s in the input\n", key);
        exit(1);
    }
    return strtod(strchr(at, ':') + 1, NULL);
}

/* w = (1 - h^2 q / 12) u is advanced by its differences, which keeps the rounding small. */
static int changes_sign(double energy, int odd, double h) {
    double w = odd ? 0 : 1;
    double step = odd ? h : -0.5 * h * h * energy / (1 + h * h * energy / 12);
    for (double x = h; w < 1e40 && x < 100; x += h) {
        double q = h * h * (x * x * (a + b * x * x) - energy);
        w += step;
        if (w < 0) return 1;
        step += q * w / (1 - q / 12);
    }
    return 0;
}

static double level(int odd, double h) {
    double low = a < 0 ? -a * a / (4 * b) : 0, high = 50;
    for (int i = 0; i < 70; i++) {
        double middle = (low + high) / 2;
        if (changes_sign(middle, odd, h)) high = middle;
        else low = middle;
    }
    return low;
}

int main(void) {
    char json[1024] = {0};
    if (!fread(json, 1, sizeof json - 1, stdin)) return 1;
    a = member(json, "\"quadratic\"");
    b = member(json, "\"quartic\"");
    if (b == 0 && a <= 0) {
        puts("{\"undefined\": \"the potential does not confine\"}");
        return 0;
    }
    double even = level(0, 1.0 / 1024), odd = level(1, 1.0 / 1024);
    double error = fabs(even - level(0, 1.0 / 512)) + fabs(odd - level(1, 1.0 / 512));
    printf("{\"even\": {\"value\": %.17e, \"error\": %.1e},\n", even, error);
    printf(" \"odd\": {\"value\": %.17e, \"error\": %.1e},\n", odd, error);
    printf(" \"splitting\": {\"value\": %.17e, \"error\": %.1e}}\n", odd - even, error);
    return 0;
}
