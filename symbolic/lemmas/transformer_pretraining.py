"""Theorem 15 of Zuo's slides: Proposition 14's constant, put into the bounds for Lipschitz models."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Reals,
    array,
    forall,
    identical,
    implies,
    lemma,
)
from symbolic.language.expressions import Value
from symbolic.lemmas.chaining import SETS
from symbolic.lemmas.covering import norm_gives_distance, normed, prove_line_is_normed
from symbolic.lemmas.empirical_risk import Learning
from symbolic.lemmas.inexact_iteration import within
from symbolic.lemmas.layer_perturbation import MATRICES, NORMS, named
from symbolic.lemmas.pretraining import (
    OBSERVABLES,
    UNIT_INTERVAL,
    clipped_loss,
    excess_risk_by_chaining,
    excess_risk_by_one_net,
    one_net_constants,
    prove_failure_is_certain,
    room_for_a_fine_net,
)
from symbolic.lemmas.samples import FAMILIES, POINTS, chance, sample
from symbolic.lemmas.small_layers import NAMES, AnyLayer, entry_is_small, shapes
from symbolic.lemmas.weight_lipschitz import define_clip, norm_at_most, output, outputs_stay_close
from symbolic.risk_bounds import ROUTES, telescoped, token_lipschitz, weight_lipschitz
from symbolic.tactics import rules


@lemma
def lipschitz_constant_is_positive(c: Context) -> None:
    """Proposition 14's constant is positive."""
    L, (B, R) = c.size("L"), c.parameters("B R")
    c.assume(B > 0, R > 0)
    a, b = token_lipschitz(B, R), weight_lipschitz(B, R)
    c.claim(telescoped(L, a, b) > 0)
    c.have((a > 0) & (b > 0))
    c.axiom("product_positive", L, a ** (L - 1))()
    c.axiom("product_positive", L * a ** (L - 1), b)()


@lemma
def entry_moves_little(c: Context) -> None:
    """No entry of a vector is larger in size than its norm."""
    (D, e), (slope, r) = c.sizes("D e", min=0), c.parameters("slope r")
    h = c.data("h", D)
    c.assume(e < D, slope > 0, r >= 0, within(h, slope * r))
    c.claim(abs(h[e]) <= slope * r)
    c.have(slope * r >= 0)
    for signed in (h, -h):
        c.use(entry_is_small, h=signed, r=slope * r)


@lemma(seconds=60)
def excess_risk_of_transformers(c: Context, sign: int = 1) -> None:
    """The excess risk of a pretrained transformer whose weights are given by d numbers, by both routes.

    θ gives the matrices, and z the prompt and the label. The norm ν of a difference of parameters bounds
    Definition 4's norm of the difference of their weights. The prediction is entry e of token i.
    """
    s, V, (L, N) = sample(c), normed(c), c.sizes("L N")
    (D, heads, units, i, e), (B, R, B_y, xi) = c.sizes("D heads units i e", min=0), c.parameters("B R B_y xi")
    spaces = {name: Reals(L, *shape) for name, shape in zip(NAMES, shapes(D, heads, units), strict=True)}
    own = {name: c.data(f"{name}_of", Maps(POINTS, spaces[name])) for name in NAMES}
    gaps = {name: c.data(f"{name}_between", Maps(POINTS, POINTS, spaces[name])) for name in NORMS}
    Theta, prompt, y = (
        c.data("Theta", SETS),
        c.data("prompt", Maps(POINTS, Reals(N, D))),
        c.data("y", OBSERVABLES),
    )
    learner, clip = c.data("learner", Maps(FAMILIES, POINTS)), define_clip(c, D, R)

    def weights(theta: Expr) -> AnyLayer:
        return AnyLayer(*(own[name](theta) for name in NAMES))

    def between(u: Expr, v: Expr) -> AnyLayer:
        return AnyLayer(
            *(own[name](u) - own[name](v) for name in MATRICES), *(gaps[name](u, v) for name in NORMS)
        )

    def layer(k: Expr, before: Expr) -> Expr:
        return Lambda(
            lambda theta, z: array(N, lambda j: clip(output(weights(theta), k, before(theta, z), j))),
            POINTS,
            POINTS,
        )

    clipped = Lambda(lambda theta, z: array(N, lambda j: clip(prompt(z)[j])), POINTS, POINTS)
    (TF,) = c.sequences(layer, TF=clipped)
    f = Lambda(lambda theta, z: TF(L)(theta, z)[i, e], POINTS, POINTS)
    loss = c.define("loss", Lambda(lambda theta, z: clipped_loss(f(theta, z), y(z), B_y), POINTS, POINTS))
    p, slope = Learning(s, Theta, loss), telescoped(L, token_lipschitz(B, R), weight_lipschitz(B, R))
    c.assume(i < N, e < D, B > 0, R > 0, B_y > 0, xi > 0, xi < 1, forall(lambda z: abs(y(z)) <= B_y, POINTS))
    c.assume(forall(lambda u: implies(Theta(u), V.nu(u) <= B), POINTS), p.minimises(learner))
    bounded = c.assume(forall(lambda u: implies(Theta(u), norm_at_most(weights(u), B)), POINTS))
    dominated = c.assume(
        forall(
            lambda u, v: implies(Theta(u), Theta(v), norm_at_most(between(u, v), V.distance(u, v))),
            POINTS,
            POINTS,
        )
    )
    bounds = [route(V.d, B, slope, B_y, s.n, xi) for route in ROUTES.values()] if sign > 0 else [-1]
    failures = [p.fails(learner, bound) for bound in bounds]
    c.claim(*(chance(s.P, failure) <= xi for failure in failures))
    zeros = dict.fromkeys(
        [*(f"{name}_of" for name in NAMES), *(f"{name}_between" for name in NORMS), "i", "e"], 0
    )
    ones = dict.fromkeys(("L", "N", "D", "heads", "units", "R"), 1)
    with (c.example if sign > 0 else c.counterexample)(**UNIT_INTERVAL, **zeros, **ones, prompt=0):
        prove_line_is_normed(c)
        with c.fix("u", POINTS) as u, c.fix("z", POINTS) as z:
            start = c.have(TF(0)(u, z)[0, 0] == 0)
            c.have(loss(u, z) == 0, by=c.have(TF(1)(u, z)[0, 0] == 0, by=start))
        if sign < 0:
            prove_failure_is_certain(c, p, failures[0])
            return

    (equation,) = (equation for equation in c.scope.prover.definitions if equation.name is TF.term)
    begins, recurs = (Fact(c, rules.assume(fact)) for fact in equation.facts())

    def applied(fact: Fact, k: Value, value: Expr, theta: Expr, z: Expr) -> None:
        """The definition of TF(k), at one parameter and one task."""
        agrees = Lambda(lambda other: identical(TF(k)(theta, z), other(theta, z)), value.space)
        passed_on = rules.axiom("leibniz", agrees.term, TF(k).term, value.term)
        c.record(rules.logic(agrees(value).term, passed_on, fact.theorem))

    c.use(lipschitz_constant_is_positive)
    with (
        c.fix("u", POINTS) as u,
        c.fix("v", POINTS) as v,
        c.suppose(Theta(u), Theta(v)),
        c.fix("z", POINTS) as z,
    ):
        c.use(norm_gives_distance, x=u, y=v, z=u)
        for theta in (u, v):
            applied(begins, 0, clipped, theta, z)
            with c.fix("k", natural=True) as k:
                applied(recurs(k), k + 1, layer(k, TF(k)), theta, z)
        passes = {
            name: Lambda(lambda k, at=at: TF(k)(at, z), Reals()) for name, at in (("H", u), ("H_alt", v))
        }
        layers = named((weights(u), weights(v), between(u, v)))
        bounded(u), bounded(v), dominated(u, v)
        c.use(outputs_stay_close, n=N, tokens=prompt(z), Delta=V.distance(u, v), **layers, **passes)(i)
        c.use(entry_moves_little, h=TF(L)(u, z)[i] - TF(L)(v, z)[i], slope=slope, r=V.distance(u, v))
    for fact in (one_net_constants, room_for_a_fine_net):
        c.use(fact, Lambda=slope)
    for route in (excess_risk_by_one_net, excess_risk_by_chaining):
        c.use(route, f=f, Lambda=slope)
