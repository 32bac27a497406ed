"""A transformer that solves least squares by Polyak's heavy-ball descent, in O(√κ·log(κ/ε)) layers."""

import math
from fractions import Fraction

from verify import (
    Construction,
    Head,
    Network,
    Units,
    lemma,
    library,
    norm2,
    ridge_constants,
    spectrum_between,
    symbols,
)

d, L, beta, r = symbols("d L beta r")
eta, momentum = 4 * r / beta, r**2

net = Network(x=d, y=1, guess=1, speed=1)
X, Y, guess, speed = net.slots
gradient = Head(score=[(X, X)], add={"speed": eta * (Y - guess)})
move = [Units(reads=s * speed, add={"guess": s, "speed": s * (momentum - 1)}) for s in (1, -1)]
net.stage(gradient, *move, repeat=L, attention="linear", mask="context")


@lemma
def heavy_ball_converges(c):
    """After L layers of heavy-ball descent, the prediction is within ε of that of least squares."""
    N, d, L = c.sizes("N d L")
    alpha, beta, r, B_x, B_w, eps = c.parameters("alpha beta r B_x B_w eps")
    x, y, w = c.data("x", N + 1, d), c.data("y", N + 1), c.data("w", d)  # The query comes last.
    S, distance = x[:N].T @ x[:N] / N, 2 * r**L * B_w / (1 - r)
    spectrum, solves = c.assume(spectrum_between(S, alpha, beta)), c.assume(x[:N].T @ y[:N] / N == S @ w)
    c.assume(beta > 0, B_x > 0, B_w > 0, eps > 0, norm2(x[N]) <= B_x**2, norm2(w) <= (B_w / 2) ** 2)
    c.assume(0 < r, r < 1, eta * alpha >= 2 * (1 - r) ** 2, B_x * distance <= eps)
    H = c.run(net, x=x, y=y)
    e, old = c.sequences(lambda k, e, old: (e - eta * S @ e + momentum * (e - old), e), e=-w, old=-w)
    c.claim(abs(H.guess[N] - x[N] @ w) <= eps)

    def descends(k):
        return (H.after(k).guess == x @ (w + e(k))) & (H.after(k).speed == momentum * x @ (e(k) - old(k)))

    def energy(k):
        return (e(k) - momentum * old(k)) @ (e(k) - old(k)) + eta * e(k) @ S @ old(k)

    runs = c.induct(descends, by=c.have(x @ x[:N].T @ y[:N] / N == x @ S @ w, by=solves))
    c.have(H.guess[N] - x[N] @ w == x[N] @ e(L), by=runs(L), unfold=[])
    plus, minus = e(L) + r * old(L), e(L) - r * old(L)
    c.have(eta * (plus @ S @ plus) >= 2 * (1 - r) ** 2 * norm2(plus), by=spectrum(plus), unfold=[])
    c.have(eta * (minus @ S @ minus) <= 4 * r * norm2(minus), by=spectrum(minus), unfold=[])
    c.have((1 - r) ** 2 * norm2(e(L)) <= 2 * r * energy(L), by=norm2((1 - r) * r * old(L)) >= 0, unfold=[])
    c.have(energy(0) <= r * B_w**2, by=spectrum(w))
    falls = c.induct(lambda k: energy(k) == (r**k) ** 2 * energy(0))
    c.chain(falls(L), (r**L) ** 2 * energy(0) <= (r**L) ** 2 * r * B_w**2, unfold=[])
    c.have((1 - r) ** 2 * norm2(e(L)) <= (2 * r**L * B_w) ** 2, unfold=[])
    c.have(norm2(e(L)) <= distance**2, unfold=[])
    c.use(library.inner_product_bound, u=x[N], v=e(L), p=B_x, q=distance)


def schedule(given):
    """The rate r and the depth L. This is not trusted: the checker tests the hypotheses."""
    r = 1 - Fraction(1, 2 + math.isqrt(math.ceil(given["beta"] / given["alpha"] / 2)))
    wanted = (1 - r) * given["eps"] / (2 * given["B_x"] * given["B_w"])
    return {"r": r, "L": max(1, 1 + math.floor(math.log(wanted, r)))}


heavy_ball = Construction(net, heavy_ball_converges, ridge_constants, schedule=schedule)
