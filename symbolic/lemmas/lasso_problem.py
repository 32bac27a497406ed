"""The Lasso as its lemmas state it, and proximal gradient descent on it, with no transformer yet."""

from dataclasses import dataclass

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Reals,
    every,
    forall,
    lemma,
    mean,
    norm2,
    zeros,
)
from symbolic.lemmas.soft_threshold import norm1, soft, soft_threshold_is_proximal


@dataclass(frozen=True)
class Lasso:
    """N examples and a query, last in `x`. XᵀX/N is at most β, and `optimum` is a minimiser of `loss`."""

    N: Expr
    d: Expr
    beta: Expr
    lam: Expr
    x: Expr
    y: Expr
    optimum: Expr
    loss: Expr
    smooth: Fact
    minimal: Fact

    def spread(self, v: Expr) -> Expr:
        return mean((self.x[: self.N] @ v) ** 2)

    def gradient(self, w: Expr) -> Expr:
        return squares_gradient(self.x[: self.N], self.y, w)

    def step(self, start: Expr) -> Expr:
        return soft(start - self.gradient(start) / self.beta, self.lam / self.beta)

    def gap(self, w: Expr) -> Expr:
        return self.loss(w) - self.loss(self.optimum)

    def distance(self, w: Expr) -> Expr:
        """The squared distance to the minimiser."""
        return norm2(w - self.optimum)

    def energy(self, weight: Expr, w: Expr, z: Expr) -> Expr:
        """The Lyapunov function of every rate here."""
        return weight * self.gap(w) + self.beta / 2 * self.distance(z)


def squares(examples: Expr, y: Expr, w: Expr) -> Expr:
    return mean((examples @ w - y) ** 2) / 2


def squares_gradient(examples: Expr, y: Expr, w: Expr) -> Expr:
    return examples.T @ (examples @ w - y) / y.shape[0]


def lasso_problem(c: Context, *, by_slope: bool = False) -> Lasso:
    """Declare the problem and assume its hypotheses. `by_slope` gives the minimiser conditions that can be tested."""
    N, d = c.sizes("N d")
    beta, lam = c.parameters("beta lambda")
    x, y, optimum = c.data("x", N + 1, d), c.data("y", N), c.data("w_lasso", d)
    loss = c.define("loss", Lambda(lambda w: squares(x[:N], y, w) + lam * norm1(w), Reals(d)))
    c.assume(lam >= 0, beta > 0)
    smooth = c.assume(forall(lambda v: mean((x[:N] @ v) ** 2) <= beta * norm2(v), Reals(d)))
    if by_slope:
        slope = c.define("slope", squares_gradient(x[:N], y, optimum))
        minimal = c.assume(abs(slope) <= lam, slope @ optimum + lam * norm1(optimum) == 0)
    else:
        minimal = c.assume(forall(lambda w: loss(optimum) <= loss(w), Reals(d)))
    return Lasso(N, d, beta, lam, x, y, optimum, loss, smooth, minimal)


def curved_by(p: Lasso, alpha: Expr) -> Expr:
    """XᵀX/N is at least α."""
    return forall(lambda v: alpha * norm2(v) <= p.spread(v), Reals(p.d))


SMALL_CASE = {"N": 1, "d": 1, "beta": 2, "lambda": 1, "x": 1, "y": 2, "w_lasso": 1}
"""Values that meet the hypotheses. No number of steps reaches the minimiser."""


@lemma
def three_point_inequality(c: Context) -> None:
    """A proximal gradient step from u lands at a w that is no worse than any v, but for its distances."""
    p = lasso_problem(c)
    u, w, v = (c.data(name, p.d) for name in "uwv")
    c.assume(w == p.step(u))
    c.claim(
        p.loss(w) + p.beta / 2 * norm2(w - v) <= p.loss(v) + p.beta / 2 * norm2(u - v) - p.spread(u - v) / 2
    )
    c.example(**SMALL_CASE, u=1, w=1, v=0)

    g = p.gradient(u)
    c.use(soft_threshold_is_proximal, z=u - g / p.beta, tau=p.lam / p.beta, s=w)
    slack = p.lam / p.beta * (norm1(v) - norm1(w)) - (u - g / p.beta - w) @ (v - w)
    c.have(p.beta * slack >= 0, unfold=[])
    c.have(p.lam * (norm1(v) - norm1(w)) >= (p.beta * (u - w) - g) @ (v - w), unfold=[])
    p.smooth(w - u)


@lemma
def lasso_gap_at_zero(c: Context) -> None:
    """The objective gap at 0 is at most β‖w*‖²/2."""
    p = lasso_problem(c)
    best = p.optimum
    c.claim(p.gap(zeros(p.d)) <= p.beta / 2 * norm2(best))
    c.example(**SMALL_CASE)

    # Going on along the ray through the minimiser cannot lower the loss.
    slope = c.let("slope", p.gradient(best) @ best + p.lam * norm1(best))
    bend = c.let("bend", p.spread(best))
    c.have(bend >= 0, by=p.spread(best) >= 0)
    with c.fix("s") as s, c.suppose(s >= 0):
        scaled = c.summed(every(p.d, lambda a: abs((1 + s) * best[a]) == (1 + s) * abs(best[a])))
        further = c.have(2 * s * slope + s**2 * bend >= 0, by=[scaled, p.minimal((1 + s) * best)])
    with c.suppose(slope < 0):
        c.have(slope >= 0, by=further(-slope / (bend + 1)), unfold=[])
    c.have(p.gap(zeros(p.d)) == bend / 2 - slope)
    p.smooth(best)


@lemma
def energy_bounds_its_parts(c: Context) -> None:
    """A bound on weight·gap + β·distance/2 bounds each part."""
    beta, weight, gap, distance, bound = c.parameters("beta weight gap distance bound")
    c.assume(beta > 0, weight >= 0, gap >= 0, distance >= 0)
    c.assume(weight * gap + beta / 2 * distance <= beta / 2 * bound)
    c.claim(weight * gap <= beta / 2 * bound, distance <= bound)


def split_energy(c: Context, p: Lasso, weight: Expr, w: Expr, z: Expr, bound: Expr) -> None:
    """From `p.energy(weight, w, z)` ≤ β·bound/2 to bounds on the gap at w and the distance from z."""
    c.use(energy_bounds_its_parts, weight=weight, gap=p.gap(w), distance=p.distance(z), bound=bound)


def ista_iterates(c: Context, p: Lasso) -> Expr:
    """Define w(k), the iterates of proximal gradient descent from 0."""
    return c.sequences(lambda _, w: p.step(w), w=zeros(p.d))[0]


@lemma
def ista_rate(c: Context, faster: int = 1) -> None:
    """After n proximal gradient steps on the Lasso the gap is at most β‖w*‖²/2n, and w is no further from w*."""
    p, n = lasso_problem(c), c.size("n", min=0)
    w, initial = ista_iterates(c, p), norm2(p.optimum)
    c.claim(faster * n * p.gap(w(n)) <= p.beta / 2 * initial, p.distance(w(n)) <= initial)
    c.example(**SMALL_CASE, n=1)

    def bounded(k: Expr) -> Expr:
        return p.energy(k, w(k), w(k)) <= p.beta / 2 * initial

    def step(k: Expr, _: Fact) -> None:
        c.have(w(k + 1) == p.step(w(k)), unfold=[w])
        for v in (w(k), p.optimum):
            c.use(three_point_inequality, u=w(k), w=w(k + 1), v=v)
        c.have(p.spread(w(k) - p.optimum) >= 0, unfold=[])
        c.have(p.beta / 2 * norm2(w(k + 1) - w(k)) >= 0, unfold=[])
        c.have(k * p.gap(w(k + 1)) <= k * p.gap(w(k)), unfold=[])

    c.induct(bounded, step, unfold=[w])(n)
    split_energy(c, p, n, w(n), w(n), initial)


@lemma
def lasso_duality_gap(c: Context, slack: int = 0) -> None:
    """A point with a feasible dual and no duality gap minimises the Lasso, and gives every point's exact gap."""
    (N, d), lam = c.sizes("N d"), c.parameter("lambda")
    x, y, best, w = c.data("x", N, d), c.data("y", N), c.data("w_lasso", d), c.data("w", d)
    loss = c.define("loss", Lambda(lambda v: squares(x, y, v) + lam * norm1(v), Reals(d)))
    slope = c.define("slope", squares_gradient(x, y, best))
    c.assume(abs(slope) <= lam + slack, slope @ best + lam * norm1(best) == 0)
    c.claim(loss(best) <= loss(w))
    c.claim(loss(w) - loss(best) == mean((x @ (w - best)) ** 2) / 2 + slope @ w + lam * norm1(w))

    with c.fix("a", below=d) as a:
        outweighed = c.have(-slope[a] * w[a] <= lam * abs(w[a]), cases=[w[a] >= 0], unfold=[])
    c.summed(outweighed)
    c.have(mean((x @ (w - best)) ** 2) >= 0, unfold=[])
    c.have(
        loss(w) - loss(best)
        == mean((x @ (w - best)) ** 2) / 2 + slope @ (w - best) + lam * (norm1(w) - norm1(best))
    )
