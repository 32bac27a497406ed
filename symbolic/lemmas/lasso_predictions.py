"""The Lasso's three theorems with hypotheses that can be tested on a table, and with a claim about the prediction."""

from collections.abc import Mapping
from fractions import Fraction

from symbolic.constructions import fista, lasso
from symbolic.constructions.parts import NEGLIGIBLE, B_w, B_x, alpha, beta, eps
from symbolic.language import Context, Expr, Lambda, Max, Network, Reals, forall, lemma, norm2, sqrt
from symbolic.language.context import Output
from symbolic.language.expressions import Value
from symbolic.lemmas.fista import count_is_defined, in_context_fista, in_context_strongly_convex_fista
from symbolic.lemmas.fista_rates import fista_iterates, fista_rate
from symbolic.lemmas.lasso import EXAMPLE, OTHER_CONSTANTS, bounded_lasso, divided, in_context_lasso
from symbolic.lemmas.lasso_problem import (
    SMALL_CASE,
    Lasso,
    curved_by,
    ista_iterates,
    ista_rate,
    lasso_duality_gap,
    lasso_problem,
)
from symbolic.lemmas.ridge import prompt, shares
from symbolic.lemmas.scaling import scale
from symbolic.lemmas.soft_threshold import norm1
from symbolic.library.vectors import inner_product_bound


@lemma
def spread_by_the_gram_matrix(c: Context) -> None:
    """The mean of ⟨x, v⟩² is the quadratic form of XᵀX/N."""
    N, d = c.sizes("N d")
    x, v = c.data("x", N, d), c.data("v", d)
    c.claim(v @ ((x.T @ x / N) @ v) == norm2(x @ v) / N)


@lemma
def penalty_outweighs_the_slope(c: Context) -> None:
    """Where no entry of g passes λ, ⟨g, w⟩ + λ‖w‖₁ is not negative."""
    d, lam = c.size("d"), c.parameter("lambda")
    g, w = c.data("g", d), c.data("w", d)
    c.assume(abs(g) <= lam)
    c.claim(g @ w + lam * norm1(w) >= 0)
    with c.fix("a", below=d) as a:
        outweighed = c.have(-g[a] * w[a] <= lam * abs(w[a]), cases=[w[a] >= 0], unfold=[])
    c.summed(outweighed)


@lemma
def lasso_gap_bounds_the_spread(c: Context) -> None:
    """The objective gap at w is at least half the mean of ⟨x, w − w*⟩²."""
    p = lasso_problem(c, by_slope=True)
    w, slope = c.data("w", p.d), p.gradient(p.optimum)
    c.claim(p.spread(w - p.optimum) / 2 <= p.gap(w))
    c.example(**SMALL_CASE, w=0)
    c.use(lasso_duality_gap, x=p.x[: p.N])
    c.use(penalty_outweighs_the_slope, g=slope)


@lemma
def prediction_within_a_radius(c: Context) -> None:
    """Where κ‖u − v‖² ≤ 2ε, a row of norm at most B_x scores u and v within B_x·√(2ε/κ) of each other."""
    d, (kappa, *_) = c.size("d"), c.parameters("kappa B_x eps")
    row, u, v = (c.data(name, d) for name in ("row", "u", "v"))
    c.assume(kappa > 0, eps > 0, B_x >= 0, norm2(row) <= B_x**2, kappa * norm2(u - v) <= 2 * eps)
    c.claim(abs(row @ u - row @ v) <= B_x * sqrt(2 * eps / kappa))
    c.have(2 * eps / kappa > 0)
    c.use(divided, weight=kappa, gap=norm2(u - v), bound=2 * eps)
    c.use(inner_product_bound, u=row, v=u - v, p=B_x, q=sqrt(2 * eps / kappa))


@lemma
def the_better_curvature(c: Context) -> None:
    """A squared distance of at most (B_w/2)² is bounded as if the curvature were 8ε/B_w²."""
    mu, distance, *_ = c.parameters("mu distance B_w eps")
    kappa = _at_least_some(mu)
    c.assume(B_w > 0, eps > 0, mu * distance <= 2 * eps, distance <= (B_w / 2) ** 2)
    c.claim(kappa > 0, kappa * distance <= 2 * eps)
    c.have(8 * eps / B_w**2 > 0)
    scale(c, 8 * eps / B_w**2, distance, (B_w / 2) ** 2)
    c.have(8 * eps / B_w**2 * distance <= 2 * eps)
    c.have(kappa * distance <= 2 * eps, cases=[mu <= 8 * eps / B_w**2])


def _at_least_some(curvature: Expr) -> Expr:
    return Max(curvature, 8 * eps / B_w**2)


class _Corollary:
    """States the claims, and proves them from those of a theorem about the iterates w."""

    def __init__(
        self, c: Context, p: Lasso, net: Network, H: Output, w: Expr, curvature: Expr, kappa: Expr
    ) -> None:
        self.c, self.p, self.curvature, self.kappa = c, p, curvature, kappa
        self.curved = c.assume(curved_by(p, curvature))
        examples, self.query = p.x[: p.N], p.x[p.N]
        states, self.last, self.output = H.after(net["steps"]).w, w(net["steps"]), H.y[p.N]
        self.held = states[p.N]
        # In this form an enclosure of w gives a tight one of the gap, with no pass over the rows.
        self.gram, slope = c.define("S", examples.T @ examples / p.N), p.gradient(p.optimum)

        def gap(v: Expr) -> Expr:
            return (v - p.optimum) @ (self.gram @ (v - p.optimum)) / 2 + slope @ v + p.lam * norm1(v)

        self.gap = c.define("gap", Lambda(gap, Reals(p.d)))
        c.claim(self.gap(self.held) <= eps, abs(self.output - self.query @ self.held) <= NEGLIGIBLE)
        c.claim(abs(self.output - self.query @ p.optimum) <= B_x * sqrt(2 * eps / kappa))
        c.claim(forall(lambda v: (self.gap(v) == p.gap(v)) & (p.gap(v) >= 0), Reals(p.d)))
        c.claim(shares(states, self.last), self.output == self.query @ self.last)

    def show_minimal(self) -> None:
        """The hypothesis that the theorems have in place of the slope's conditions."""
        c, p, examples = self.c, self.p, self.p.x[: self.p.N]
        with c.fix("v", p.d) as v:
            c.have(p.loss(p.optimum) <= p.loss(v), by=c.use(lasso_duality_gap, x=examples, w=v)[0])
        with c.fix("v", p.d) as v:
            _, formula = c.use(lasso_duality_gap, x=examples, w=v)
            gathered = c.use(spread_by_the_gram_matrix, x=examples, v=v - p.optimum)
            self.same = c.have((self.gap(v) == p.gap(v)) & (p.gap(v) >= 0), by=[formula, gathered])

    def show_gap(self) -> None:
        """With the theorem's conclusions at hand. It also bounds the distance from the minimiser."""
        c, p, last = self.c, self.p, self.last
        equal = c.have(self.held == last, unfold=[])
        c.have(self.gap(self.held) == self.gap(last), by=equal, unfold=[self.gap])
        c.have(self.gap(self.held) <= eps, by=self.same(last), unfold=[])
        c.have(self.query @ self.held == self.query @ last, by=equal, unfold=[])
        c.use(lasso_gap_bounds_the_spread, w=last)
        c.have(self.curvature * p.distance(last) <= 2 * eps, by=self.curved(last - p.optimum), unfold=[])

    def show_prediction(self) -> None:
        self.c.use(
            prediction_within_a_radius, kappa=self.kappa, row=self.query, u=self.last, v=self.p.optimum
        )

    def show_with_any_curvature(self) -> None:
        """Given that the last iterate is no further from the minimiser than 0 is."""
        self.show_gap()
        self.c.use(the_better_curvature, distance=self.p.distance(self.last))
        self.show_prediction()


def _give_examples(c: Context, first: Mapping[str, Value], second: Mapping[str, Value]) -> None:
    """The last two have the first one's weights and other answers, so no claim is met by the weights alone."""
    mirrored: list[Mapping[str, Value]] = [{"y": -2, "w_lasso": -1}, {"x": -1, "w_lasso": -1}]
    for values in ({**EXAMPLE, **first}, {**OTHER_CONSTANTS, **second}, *mirrored):
        # At a complete example, a long search would first try to refute the claim about all vectors.
        c.example(**{name: value for name, value in values.items() if name != "B_y"})


def _with_any_curvature(c: Context, p: Lasso, net: Network, w: Expr) -> _Corollary:
    """The weights don't use the table's least curvature μ, which may be 0. It only sharpens the claim."""
    mu = c.data("mu")
    corollary = _Corollary(c, p, net, prompt(c, net, p.x, p.y), w, mu, _at_least_some(mu))
    _give_examples(c, {"mu": 1}, {})
    corollary.show_minimal()
    return corollary


@lemma
def lasso_on_a_table(c: Context) -> None:
    """Theorem 7's transformer ends within ε of the least objective, and predicts near the minimiser's prediction."""
    p = bounded_lasso(c, by_slope=True)
    corollary = _with_any_curvature(c, p, lasso.PRINTED, ista_iterates(c, p))
    c.use(in_context_lasso)
    c.use(ista_rate, n=lasso.PRINTED["steps"])
    corollary.show_with_any_curvature()


@lemma
def fista_on_a_table(c: Context) -> None:
    """FISTA's transformer ends within ε of the least objective, and predicts near the minimiser's prediction."""
    p = bounded_lasso(c, by_slope=True)
    corollary = _with_any_curvature(c, p, fista.CONVEX, fista_iterates(c, p, fista.rising_momentum)[0])
    c.use(in_context_fista)
    c.use(fista_rate, n=fista.CONVEX["steps"])
    corollary.show_with_any_curvature()


@lemma
def strongly_convex_fista_on_a_table(c: Context) -> None:
    """Where XᵀX/N ⪰ α > 0, FISTA's transformer predicts within B_x·√(2ε/α) of the Lasso's minimiser."""
    p, net = bounded_lasso(c, by_slope=True), fista.STRONGLY_CONVEX
    c.assume(c.parameter(alpha) > 0)
    H = prompt(c, net, p.x, p.y)
    w, *_ = fista_iterates(c, p, lambda _: fista.constant_momentum(net["q"]))
    corollary = _Corollary(c, p, net, H, w, alpha, alpha)
    _give_examples(c, {"alpha": Fraction(1, 2)}, {"alpha": Fraction(1, 3)})
    c.use(count_is_defined, q=net["q"])
    c.have(beta / alpha > 0, unfold=[])
    corollary.show_minimal()
    c.use(in_context_strongly_convex_fista)
    corollary.show_gap()
    corollary.show_prediction()
