"""From the error of an iterate to what a transformer for ridge regression needs of it."""

from symbolic.constructions.parts import B_w, B_x, B_y, eps
from symbolic.language import Context, Fact, Max, Network, every, implies, lemma, norm2
from symbolic.language.context import Output
from symbolic.lemmas.ridge_problem import Ridge
from symbolic.library.vectors import inner_product_bound


@lemma
def squared_radius(c: Context) -> None:
    """A radius that keeps the prediction within ε is at most ε/B_x."""
    radius, *_ = c.parameters("radius B_x eps")
    c.assume(radius >= 0, B_x > 0)
    c.claim(implies(B_x * radius <= eps, radius**2 <= (eps / B_x) ** 2))
    with c.suppose(B_x * radius <= eps):
        c.have(radius <= eps / B_x)
        c.have(radius**2 <= (eps / B_x) ** 2)


@lemma
def near_the_minimiser(c: Context) -> None:
    """An iterate that keeps a share of the first error passes the gate, and is accurate once that share is small."""
    d, (share, *_) = c.size("d"), c.parameters("share B_x B_y B_w eps")
    query, optimum, w = (c.data(name, d) for name in ("query", "w_ridge", "w"))
    R, error = c.define("R", Max(B_x * B_w, B_y, 1)), norm2(w - optimum)
    c.assume(B_x > 0, B_w > 0, norm2(query) <= B_x**2, norm2(optimum) <= (B_w / 2) ** 2)
    c.assume(share >= 0, share <= 1, error <= share**2 * norm2(optimum))
    radius = share * B_w / 2
    c.claim(abs(query @ w) <= R, abs(query @ optimum) <= R)
    c.claim(implies(B_x * radius <= eps, (abs(query @ (w - optimum)) <= eps) & (error <= (eps / B_x) ** 2)))

    c.have((radius >= 0) & (B_x * radius <= B_x * B_w / 2))
    c.have(share**2 * norm2(optimum) <= share**2 * (B_w / 2) ** 2)
    c.use(inner_product_bound, u=query, v=optimum, p=B_x, q=B_w / 2)
    c.use(inner_product_bound, u=query, v=w - optimum, p=B_x, q=radius)
    c.use(squared_radius, radius=radius)


def conclude(c: Context, p: Ridge, H: Output, net: Network, near: Fact, held: Fact) -> None:
    """Theorem 6's part, from `near_the_minimiser` at every step and the fact that the tokens hold the last iterate."""
    near(net["steps"])
    weights = H.after(net["steps"]).w
    c.have(every(p.N + 1, lambda i: norm2(weights[i] - p.optimum) <= (eps / B_x) ** 2), by=held, unfold=[])
