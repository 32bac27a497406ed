"""Theorems 10 and 11 of Zuo's slides, repaired: a transformer does proximal gradient descent in context."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symbolic.constructions.parts import B_w, B_x, eps
from symbolic.constructions.proximal import PROXIMAL_DESCENT, R, eta, steps
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Lemma,
    Maps,
    Reals,
    every,
    every_natural,
    forall,
    implies,
    lemma,
    mean,
    norm2,
    zeros,
)
from symbolic.language.context import Output
from symbolic.language.expressions import symbols
from symbolic.lemmas import convex_steps
from symbolic.lemmas.convex_steps import BIVARIATE, Examples, declare_examples
from symbolic.lemmas.inexact_iteration import inexact_iteration, non_expansive, within
from symbolic.lemmas.proximal_layer import (
    SQUARE_LOSS,
    approximates,
    approximates_on_ball,
    declare_weights,
    error_of_one_step,
    layer_is_an_approximate_step,
    mlp,
    proximal_read_out,
    relus,
)
from symbolic.lemmas.ridge import prompt, shares
from symbolic.library.vectors import inner_product_bound

eps_prox, reach = symbols("eps_prox reach")
DELTA = eta * (eps * B_x + eps_prox)
"""The error of one step."""
RADIUS = B_w + steps * DELTA
"""The exact iterates stay within B_w, so the transformer's stay within this."""


@dataclass(frozen=True)
class Descent:
    data: Examples
    slope: Expr
    best: Expr

    def gradient_step(self, w: Expr) -> Expr:
        return w - eta * self.data.gradient(self.slope, w)


def bounded_descent(c: Context) -> Descent:
    """The data, a loss's slope and the sum of ReLUs that is within ε of it."""
    data = declare_examples(c)
    declare_weights(c)
    c.parameters("B_x B_w eps eps_prox reach")
    slope, best = c.data("slope", BIVARIATE), c.data("w_star", c["d"])
    c.assume(B_x >= 0, B_w >= 0, eps >= 0, eps_prox >= 0, reach >= 0)
    c.assume(every(c["N"] + 1, lambda i: within(data.x[i], B_x)), abs(data.y) <= R, within(best, B_w / 2))
    c.assume(approximates(relus, slope, eps))
    return Descent(data, slope, best)


def assume_convex(c: Context, p: Descent) -> Expr:
    """A loss with that slope, a convex regulariser, and a minimiser of their sum. Gives the proximal map."""
    loss, r = c.data("loss", BIVARIATE), convex_steps.convex_regulariser(c)
    prox, _ = convex_steps.proximal_map(c, r)
    c.assume(convex_steps.is_slope(loss, p.slope))
    c.assume(r.minimises(p.best, lambda w: mean(p.data.at(loss, w)) + r.penalty(w)))
    return prox


def assume_mlp(c: Context, p: Descent, prox: Expr, radius: Expr, margin: Expr) -> Fact:
    """Gradient steps from the ball end within `reach`, and the MLP is within ηε′ of prox up to a margin past it."""
    reached = forall(lambda w: implies(within(w, radius), within(p.gradient_step(w), reach)), Reals(c["d"]))
    c.assume(approximates_on_ball(mlp, prox, reach + margin, eta * eps_prox))
    return c.assume(reached)


def exact_iterates(c: Context, p: Descent, prox: Expr) -> Expr:
    return c.sequences(lambda _, w: prox(p.gradient_step(w)), w=zeros(c["d"]))[0]


def _claim_tracking(
    c: Context, p: Descent, prox: Expr, rho: Expr, share: Fraction | int
) -> tuple[Output, Expr, Fact]:
    N, x = c["N"], p.data.x
    c.assume(B_x * rho <= R)
    reached = assume_mlp(c, p, prox, rho, eta * eps * B_x)
    H, w = prompt(c, PROXIMAL_DESCENT, x, p.data.y), exact_iterates(c, p, prox)

    def tracks(k: Expr) -> Expr:
        held = H.after(k).w
        return implies(k <= steps, shares(held, held[N]) & within(held[N] - w(k), share * k * DELTA))

    c.claim(every_natural(tracks), H.y[N] == x[N] @ H.after(steps).w[N])
    c.claim(abs(H.y[N] - x[N] @ w(steps)) <= share * steps * DELTA * B_x)
    return H, w, reached


@lemma
def query_holds_it(c: Context) -> None:
    """What is true of a value that all tokens share is true of the query's."""
    (N, d), r = c.sizes("N d"), c.parameter("r")
    tokens, v, w = c.data("tokens", N + 1, d), c.data("v", d), c.data("w", d)
    held = c.assume(shares(tokens, v))
    c.assume(within(v - w, r))
    c.claim(shares(tokens, tokens[N]), within(tokens[N] - w, r))
    own = held(N)
    c.summed(c.have(every(d, lambda a: (tokens[N, a] - w[a]) ** 2 == (v[a] - w[a]) ** 2), by=own))


@lemma
def layers_track_the_iterates(c: Context) -> None:
    """If the exact step is non-expansive and has a small fixed point, layer k is within kδ of iterate k."""
    p = bounded_descent(c)
    N, d, x, space = c["N"], c["d"], p.data.x, Reals(c["d"])
    prox, rho = c.data("prox", Maps(space, space)), c.define("rho", RADIUS)
    calm, steady = c.assume(non_expansive(prox, d)), c.assume(non_expansive(p.gradient_step, d, rho))
    c.assume(prox(p.gradient_step(p.best)) == p.best)
    H, w, reached = _claim_tracking(c, p, prox, rho, 1)

    exact = Lambda(lambda u: prox(p.gradient_step(u)), space)
    rough = Lambda(lambda u: mlp(u - eta * p.data.gradient(relus, u)), space)
    c.have(eps * B_x >= 0, unfold=[])
    c.have(DELTA >= 0, unfold=[])
    c.have(steps * DELTA >= 0, unfold=[])
    with c.fix("u", d) as u, c.fix("v", d) as v, c.suppose(within(u, rho)), c.suppose(within(v, rho)):
        c.chain(calm(p.gradient_step(u), p.gradient_step(v)), steady(u, v))
    with c.fix("u", d) as u, c.suppose(within(u, rho)):
        reached(u)
        c.use(error_of_one_step, u=u, f=Lambda(relus), g=Lambda(mlp, space))
    v = c.let_sequence("v", zeros(d), lambda _, u: rough(u))
    near = c.use(inexact_iteration, T=exact, T_hat=rough, delta=DELTA, v=v)

    def step(k: Expr, held: Fact) -> None:
        with c.suppose(k + 1 <= steps):
            near(k)
            c.use(inner_product_bound, u=x[N], v=v(k), p=B_x, q=rho)
            held()
            layer = c.use(layer_is_an_approximate_step, k=k, w=v(k))[0]()
            c.have(shares(H.after(k + 1).w, v(k + 1)), by=layer, unfold=[v])

    held = c.induct(lambda k: implies(k <= steps, shares(H.after(k).w, v(k))), step, unfold=[H, v])
    last = held(steps)
    predicted = c.use(proximal_read_out, w=v(steps))
    near(steps)
    c.use(inner_product_bound, u=x[N], v=v(steps) - w(steps), p=B_x, q=steps * DELTA)
    c.have(H.y[N] == x[N] @ H.after(steps).w[N], by=[last, predicted], unfold=[])
    with c.fix("k", natural=True) as k, c.suppose(k <= steps):
        near(k)
        held(k)
        c.use(query_holds_it, tokens=H.after(k).w, v=v(k), w=w(k), r=k * DELTA)


def square_loss(**others: Any) -> dict[str, Any]:
    """One example, the square loss and no regulariser."""
    line = Reals(1)
    return {
        "N": 1,
        "d": 1,
        "loss": Lambda(lambda s, label: (s - label) ** 2 / 2),
        "slope": Lambda(lambda s, label: s - label),
        "penalty": 0,
        "allowed": Lambda(lambda v: v[0] == v[0], line),
        "prox": Lambda(lambda z: z, line),
        **{"hidden": 1, "W_1": 0, "b": 0, "W_2": 0, "eps_prox": 0},
        **others,
    }


def _give_examples(c: Context, **curvature: Any) -> None:
    """In the first the slope is off by all of ε. The second has other weights for the same input."""
    quarter = Fraction(1, 4)
    biased = {"M": 3, "a": [*SQUARE_LOSS["a"], [0, 0, 1]], "c": [2, -2, 1], "eps": 1}
    c.example(
        **square_loss(**biased, **curvature), steps=1, eta=1, R=3, x=1, y=1, w_star=1, B_x=1, B_w=2, reach=1
    )
    shorter = {"M": 2, "a": [[quarter, -quarter, 0], [-quarter, quarter, 0]], "c": [4, -4], "eps": 0}
    c.example(**shorter, steps=2, eta=2 * quarter, R=4, W_1=0, b=-1, W_2=1, reach=2)
    c.example(W_1=1)


def _prove_tracking(c: Context, p: Descent, rho: Expr, step_lemma: Lemma) -> None:
    with (
        c.fix("u", c["d"]) as u,
        c.fix("v", c["d"]) as v,
        c.suppose(within(u, rho)),
        c.suppose(within(v, rho)),
    ):
        moved = p.gradient_step(u) - p.gradient_step(v)
        c.use(step_lemma, u=u, v=v, z=moved)
        c.have(norm2(moved) <= norm2(u - v), unfold=[])
    c.use(convex_steps.proximal_map_is_non_expansive)
    c.use(convex_steps.minimiser_is_a_fixed_point)
    c.use(layers_track_the_iterates)


@lemma
def in_context_proximal_descent(c: Context, share: Fraction | int = 1) -> None:
    """For a convex loss and regulariser, layer k is within kη(εB_x + ε′) of k steps of proximal gradient descent.

    With δ = η(εB_x + ε′), the prediction after L steps is within LδB_x. The hypotheses are asked on the ball of
    radius B_w + Lδ, and ε and ε′ need not be small.
    """
    p = bounded_descent(c)
    prox, rho = assume_convex(c, p), c.define("rho", RADIUS)
    convex_steps.assume_hessian(c, p.data, p.slope, rho)
    _claim_tracking(c, p, prox, rho, share)
    _give_examples(c, bend=1)
    _prove_tracking(c, p, rho, convex_steps.hessian_bound_is_non_expansive)


@lemma
def proximal_descent_with_a_lipschitz_slope(c: Context, share: Fraction | int = 1) -> None:
    """Theorem 11's bounds also hold for a convex loss with a K-Lipschitz slope, like Huber's, if ηKβ ≤ 2."""
    p = bounded_descent(c)
    prox, rho = assume_convex(c, p), c.define("rho", RADIUS)
    convex_steps.assume_lipschitz(c, p.data, p.slope)
    _claim_tracking(c, p, prox, rho, share)
    _give_examples(c, K=1, beta=1)
    _prove_tracking(c, p, rho, convex_steps.lipschitz_slope_is_non_expansive)


@lemma
def printed_error_bounds_follow(c: Context, least: Fraction | int = 1) -> None:
    """Where B_x ≥ 1, the repaired error bounds of Theorem 11 imply the printed ones."""
    k, *_ = c.parameters("k steps eta B_x eps eps_prox")
    c.assume(k >= 0, k <= steps, eta > 0, eps >= 0, eps_prox >= 0, B_x >= least)
    printed = (eps + eps_prox) * steps * eta * B_x
    c.claim(k * DELTA <= printed, steps * DELTA * B_x <= 2 * printed * B_x)
    c.example(k=1, steps=1, eta=1, B_x=least, eps=0, eps_prox=1)
    c.have((eps * B_x >= 0) & (eps_prox <= eps_prox * B_x))
    c.have((DELTA >= 0) & (steps * eta >= 0))
    c.chain(
        k * DELTA <= steps * DELTA,
        steps * eta * (eps * B_x + eps_prox) <= steps * eta * ((eps + eps_prox) * B_x),
    )
    c.have(steps * DELTA >= 0)
    c.have(steps * DELTA * B_x <= 2 * printed * B_x)
