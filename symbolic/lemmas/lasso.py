"""Theorem 7 of Zuo's slides: a transformer does the in-context Lasso."""

from fractions import Fraction

from symbolic.constructions import lasso
from symbolic.constructions.parts import B_w, B_x, B_y, beta, eps
from symbolic.counts import Rate
from symbolic.language import Context, Expr, Fact, Network, every, lemma, norm2
from symbolic.language.context import Output
from symbolic.lemmas.lasso_layer import prove_step
from symbolic.lemmas.lasso_problem import SMALL_CASE, Lasso, ista_iterates, ista_rate, lasso_problem
from symbolic.lemmas.ridge import prompt, shares
from symbolic.library.vectors import inner_product_bound


def bounded_lasso(c: Context, *, by_slope: bool = False) -> Lasso:
    """Theorem 7's hypotheses."""
    p = lasso_problem(c, by_slope=by_slope)
    c.parameters("B_x B_y B_w eps")
    c.assume(B_x >= 0, B_w > 0, eps > 0, norm2(p.optimum) <= (B_w / 2) ** 2)
    c.assume(every(p.N + 1, lambda i: norm2(p.x[i]) <= B_x**2), abs(p.y) <= B_y)
    return p


EXAMPLE = SMALL_CASE | {"B_x": 1, "B_y": 2, "B_w": 2, "eps": Fraction(1, 5)}
OTHER_CONSTANTS = {"beta": 3, "lambda": 2, "w_lasso": 0, "B_x": 2, "B_y": 3, "B_w": 3}
"""They suit the same input, which shows that the weights are not tied to it."""


def claim_accuracy(c: Context, p: Lasso, H: Output, net: Network, w: Expr) -> None:
    """The prediction is ⟨query, w⟩ for the w that every token then holds, whose objective gap is at most ε."""
    steps = net["steps"]
    c.claim(shares(H.after(steps).w, w(steps)), H.y[p.N] == p.x[p.N] @ w(steps), p.gap(w(steps)) <= eps)


@lemma
def score_within_gate(c: Context) -> None:
    """A row of norm at most B_x scores a point within r of the minimiser by at most B_x·(r + B_w/2)."""
    d, (r, *_) = c.size("d", min=0), c.parameters("r B_x B_w")
    row, u, best = c.data("row", d), c.data("u", d), c.data("w_lasso", d)
    c.assume(B_x >= 0, B_w > 0, r >= 0)
    c.assume(norm2(row) <= B_x**2, norm2(best) <= (B_w / 2) ** 2, norm2(u - best) <= r**2)
    c.claim(abs(row @ u) <= B_x * (r + B_w / 2))
    c.use(inner_product_bound, u=row, v=best, p=B_x, q=B_w / 2)
    c.use(inner_product_bound, u=row, v=u - best, p=B_x, q=r)


def prove_gated(c: Context, p: Lasso, net: Network, start: Expr, radius: Expr) -> Fact:
    """The gate's bound, for a step that starts within `radius` of the minimiser."""
    with c.fix("i", below=p.N + 1) as i:
        c.use(score_within_gate, row=p.x[i], u=start, r=radius)
        return c.have(abs(p.x[i] @ start) <= net["R"], unfold=[])


@lemma
def divided(c: Context) -> None:
    """A bound on a positive multiple of the gap bounds the gap."""
    weight, gap, bound = c.parameters("weight gap bound")
    c.assume(weight > 0, weight * gap <= bound)
    c.claim(gap <= bound / weight)


RATE = Rate((lambda n: beta * B_w**2 / (8 * n), lambda n: beta * B_w**2 / n), target=eps)
"""The relaxation gives away the factor 8 that the printed count has to spare."""


@lemma
def lasso_step_count(c: Context, fewer: int = 0) -> None:
    """The step count that SymPy derives from the rate of proximal gradient descent suffices."""
    n, _ = c.size("n"), c.parameters("beta B_w eps")
    c.assume(beta > 0, B_w > 0, eps > 0, n + fewer >= RATE.solved)
    exact, printed = (bound(n) for bound in RATE.bounds)
    c.claim(exact <= printed, printed <= eps)
    c.have(beta * B_w**2 <= n * eps)
    c.have(beta * B_w**2 > 0)


@lemma
def in_context_lasso(c: Context, net: Network = lasso.PRINTED) -> None:
    """A transformer of ⌈βB_w²/ε⌉ + 1 layers, with 2 heads and 2d hidden units, does the Lasso to within ε.

    ε bounds the objective gap. The count is not tight: see `RATE`.
    """
    p = bounded_lasso(c)
    H, w, steps = prompt(c, net, p.x, p.y), ista_iterates(c, p), net["steps"]
    claim_accuracy(c, p, H, net, w)
    c.example(**EXAMPLE)
    c.example(**OTHER_CONSTANTS)

    def step(k: Expr, held: Fact) -> Fact:
        c.use(ista_rate, n=k)
        prove_gated(c, p, net, w(k), B_w / 2)
        return prove_step(c, H, p.x, p.y, k, start=w(k), result=w(k + 1), by=[held])

    c.have(p.lam / p.beta >= 0, unfold=[])
    held = c.induct(lambda k: shares(H.after(k).w, w(k)), step, unfold=[H, w])
    c.have(H.y[p.N] == p.x[p.N] @ w(steps), by=held, unfold=[H])
    c.have(beta * B_w**2 / eps > 0, unfold=[])
    c.use(lasso_step_count, n=steps)
    c.use(ista_rate, n=steps)
    c.have(beta / 2 * norm2(p.optimum) <= beta / 2 * (B_w / 2) ** 2, unfold=[])
    c.use(divided, weight=steps, gap=p.gap(w(steps)), bound=beta * B_w**2 / 8)
