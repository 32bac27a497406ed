"""Worst-case rates of first-order methods, with no hints. Run: icl-verify run examples/tight_rates.py

As a script, it asks for the best constants instead.
"""

from fractions import Fraction

from verify import (
    Maps,
    Reals,
    best_constant,
    convex,
    lemma,
    norm2,
    proximal_map,
    smooth,
    strongly_convex,
)


def smooth_function(c):
    """f, its gradient g, and the constant L."""
    space, L = Reals(c.size("d")), c.parameter("L")
    f, g = c.data("f", Maps(space, Reals())), c.data("g", Maps(space, space))
    c.assume(L > 0, smooth(f, g, L))
    return f, g, L


def penalty(c, step):
    """A convex h, and its proximal map."""
    space = Reals(c["d"])
    h, prox = c.data("h", Maps(space, Reals())), c.data("prox", Maps(space, space))
    c.assume(proximal_map(h, prox, step))
    return h, prox


@lemma(source="Drori and Teboulle, Performance of first-order methods for smooth convex minimization")
def gradient_descent(c, n=5, rate=Fraction(1, 22)):
    """After n steps of size 1/L, the gap is at most L‖x₀ − w‖²/(4n + 2)."""
    f, g, L = smooth_function(c)
    start, w = c.data("start", c["d"]), c.data("w", c["d"])
    c.assume(convex(f, g), g(w) == 0)
    (x,) = c.sequences(lambda k, x: x - g(x) / L, x=start)
    c.claim(f(x(n)) - f(w) <= rate * L * norm2(start - w))


@lemma
def proximal_point(c, n=5, rate=Fraction(1, 20)):
    """After n proximal steps of size η, the gap is at most ‖x₀ − w‖²/(4nη)."""
    d, eta = c.size("d"), c.parameter("eta")
    c.assume(eta > 0)
    h, prox = penalty(c, eta)
    start, w = c.data("start", d), c.data("w", d)
    (x,) = c.sequences(lambda k, x: prox(x), x=start)
    c.claim(h(x(n)) - h(w) <= rate * norm2(start - w) / eta)


@lemma
def proximal_gradient(c, n=3, rate=Fraction(1, 12)):
    """After n proximal gradient steps, the gap is at most L‖x₀ − w‖²/(4n)."""
    f, g, L = smooth_function(c)
    h, prox = penalty(c, 1 / L)
    start, w = c.data("start", c["d"]), c.data("w", c["d"])
    c.assume(convex(f, g))
    (x,) = c.sequences(lambda k, x: prox(x - g(x) / L), x=start)
    c.claim(f(x(n)) + h(x(n)) - f(w) - h(w) <= rate * L * norm2(start - w))


@lemma
def contraction(c):
    """On a μ-strongly convex function, a step η ≤ 2/(L + μ) shrinks distances by 1 − ημ."""
    f, g, L = smooth_function(c)
    mu, eta = c.parameters("mu eta")
    x, y = c.data("x", c["d"]), c.data("y", c["d"])
    c.assume(mu > 0, mu < L, strongly_convex(f, g, mu), eta >= 0, eta <= 2 / (L + mu))
    c.claim(norm2((x - eta * g(x)) - (y - eta * g(y))) <= (1 - eta * mu) ** 2 * norm2(x - y))


@lemma(source="Beck and Teboulle, A fast iterative shrinkage-thresholding algorithm")
def fista_potential(c):
    """A step of FISTA does not raise its potential."""
    f, g, L = smooth_function(c)
    h, prox = penalty(c, 1 / L)
    t = c.parameter("t")
    x, y, w = (c.data(name, c["d"]) for name in "xyw")
    c.assume(convex(f, g), t >= 1)
    new = c.define("new", prox(y - g(y) / L))

    def potential(weight, point, ahead):
        return weight * (f(point) + h(point) - f(w) - h(w)) + L * norm2(ahead - w) / 2

    c.claim(potential(t**2, new, x + t * (new - x)) <= potential(t**2 - t, x, x + t * (y - x)))


if __name__ == "__main__":
    for method in (gradient_descent, proximal_point, proximal_gradient):
        best = best_constant(method, "rate", n=3)
        print(f"{method.id}, 3 steps: {best.value}", "(attained)" * (best.example is not None))
