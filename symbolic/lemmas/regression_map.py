"""Ridge regression as an in-context map (Furuya, de Hoop and Peyré, Appendix D.2).

A token is (u, v): d features and then d′ labels. A keyword argument of a lemma gives its false twin.
"""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Integral,
    Lambda,
    Maps,
    Measures,
    Reals,
    every,
    eye,
    forall,
    implies,
    lemma,
    norm2,
    ones,
    outer,
    probability,
)
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.continuity import prove_continuous
from symbolic.lemmas.families import split_sum
from symbolic.lemmas.in_context_maps import (
    any_context,
    ball,
    bounded,
    compact,
    in_context,
    point_mass,
    throughout,
    token_set,
    weakly_continuous,
)
from symbolic.lemmas.layer_shapes import reads_by_integrals
from symbolic.lemmas.token_sets import (
    ball_is_bounded,
    compact_is_bounded,
    projection_of_ball,
    reach,
    unit_ball_is_compact,
)
from symbolic.lemmas.transformer_class import Transformers, unmasked
from symbolic.lemmas.universality import approximated, needs_layers, transformers_are_universal
from symbolic.lemmas.vectors import zero_norm


def _moments(mu: Expr, d: Expr, lam: Expr) -> tuple[Expr, Expr]:
    """∫uuᵀ + λI and ∫vuᵀ."""
    return Integral(mu, lambda z: outer(z[:d], z[:d])) + lam * eye(d), Integral(
        mu, lambda z: outer(z[d:], z[:d])
    )


def _objective(mu: Expr, lam: Expr, W: Expr) -> Expr:
    d = W.shape[1]
    return Integral(mu, lambda z: norm2(W @ z[:d] - z[d:])) + lam * norm2(W)


@lemma
def second_moments_nonnegative(c: Context) -> None:
    """On a bounded set, the square of a linear function of the features has a non-negative integral."""
    d, e = c.sizes("d d_out", min=0)
    Omega, mu, a = token_set(c, d + e), c.data("mu", Measures(Reals(d + e))), c.data("a", d)
    given = c.assume(bounded(Omega))
    c.assume(probability(mu, Omega))
    c.claim(Integral(mu, lambda z: (a @ z[:d]) ** 2) >= 0)
    r, inside = c.obtain(c.meaning(given), "r")
    B = reach(a, 0, r)
    with c.fix("z", d + e) as z, c.suppose(Omega(z)):
        c.have(norm2(z[:d]) <= r, by=[inside(z), c.use(split_sum, m=d, n=e, f=z**2), norm2(z[d:]) >= 0])
        c.use(projection_of_ball, y=z[:d], b=0, r=r)
        c.use(size_of_product, u=a @ z[:d], v=a @ z[:d], p=B, q=B)
        squares = c.have(((a @ z[:d]) ** 2 >= 0) & ((a @ z[:d]) ** 2 <= B**2))
    c.meaning(c.have(probability(mu, Omega)))[1](
        Lambda(lambda z: (a @ z[:d]) ** 2, Reals(d + e)), B**2, by=squares
    )


def _problem(c: Context, d: Expr, e: Expr) -> tuple[Expr, ...]:
    lam, C = c.parameters("lambda C")
    mu, W, V = c.data("mu", Measures(Reals(d + e))), c.data("W", e, d), c.data("V", e, d)
    c.assume(lam > 0, probability(mu, ball(d + e, C)))
    return lam, C, mu, W, V


_THIRD = Fraction(1, 3)
_ONE_TOKEN = {"lambda": 1, "C": 2, "mu": point_mass([1, 1, 1, 0])}
_MINIMISER = [[_THIRD, _THIRD], [0, 0]]


@lemma
def printed_regression_formula(c: Context) -> None:
    """The matrix (∫uuᵀ + λI)⁻¹·∫vuᵀ minimises the ridge objective."""
    d = c.size("d")
    lam, _, mu, W, V = _problem(c, d, d)
    second, cross = _moments(mu, d, lam)
    c.assume(second @ W == cross)
    c.claim(_objective(mu, lam, W) <= _objective(mu, lam, V))
    c.counterexample(d=2, **_ONE_TOKEN, W=[[2 * _THIRD] * 2, [-_THIRD] * 2], V=_MINIMISER)


@lemma
def regression_formula(c: Context, margin: int = 1) -> None:
    """The matrix ∫vuᵀ·(∫uuᵀ + λI)⁻¹ is the only minimiser of the ridge objective, in all dimensions."""
    d, e = c.sizes("d d_out")
    lam, C, mu, W, V = _problem(c, d, e)
    second, cross = _moments(mu, d, lam)
    solves = c.assume(W @ second == cross)
    c.claim(_objective(mu, lam, W) + margin * lam * norm2(V - W) <= _objective(mu, lam, V))
    c.example(d=2, d_out=2, **_ONE_TOKEN, W=_MINIMISER, V=0)
    c.use(ball_is_bounded, d=d + e, radius=C)
    with c.fix("h", below=e) as h:
        change = V[h] - W[h]
        c.use(second_moments_nonnegative, Omega=ball(d + e, C), a=change)
        with c.fix("a", below=d) as a:
            slope = (Integral(mu, lambda z: (W[h] @ z[:d] - z[d + h]) * z[:d]) + lam * W[h])[a]
            c.have(lam * W[h] @ eye(d)[:, a] == lam * W[h, a])
            c.have(slope == 0, by=solves(h, a))
            stationary = c.have(change[a] * slope == 0)
        c.summed(stationary)

        def row(w: Expr) -> Expr:
            return Integral(mu, lambda z: (w @ z[:d] - z[d + h]) ** 2) + lam * norm2(w)

        rows = c.have(row(W[h]) + lam * norm2(change) <= row(V[h]))
    c.summed(rows)


@lemma
def regularised_moments_are_regular(c: Context) -> None:
    """The matrix ∫uuᵀ + λI takes only 0 to 0."""
    (d, e), lam = c.sizes("d d_out", min=0), c.parameter("lambda")
    Omega, mu, w = token_set(c, d + e), c.data("mu", Measures(Reals(d + e))), c.data("w", d)
    c.assume(lam > 0, bounded(Omega), probability(mu, Omega))
    vanishes = c.assume(w @ _moments(mu, d, lam)[0] == 0)
    c.claim(w == 0)
    with c.fix("a", below=d) as a:
        entry = Integral(mu, lambda z: (w @ z[:d]) * z[a]) + lam * w[a]
        c.have(lam * w @ eye(d)[:, a] == lam * w[a])
        c.have(entry == 0, by=vanishes(a))
        each = c.have(w[a] * entry == 0)
    c.summed(each), c.use(second_moments_nonnegative, a=w)
    c.have(lam * norm2(w) <= 0)
    c.use(zero_norm, v=w)


@lemma
def regression_is_learned_in_context(c: Context, no_layers: bool = False) -> None:
    """For λ > 0 the ridge prediction W(μ)·u is continuous, and so a transformer approximates it."""
    (d, e), (lam, eps) = c.sizes("d d_out"), c.parameters("lambda eps")
    Omega = token_set(c, d + e)
    at = Transformers(c, unmasked(Omega), e)
    contexts = Measures(Reals(d + e))
    W = c.data("W", Maps(contexts, Reals(e, d)))
    c.assume(compact(Omega), lam > 0, eps > 0)

    def solves(mu: Expr) -> Expr:
        second, cross = _moments(mu, d, lam)
        return implies(probability(mu, Omega), W(mu) @ second == cross)

    solution = c.assume(forall(solves, contexts))
    prediction = in_context(d + e, lambda mu, x: W(mu) @ x[:d])
    goal = approximated(
        at,
        lambda S: throughout(Omega, lambda mu, x: norm2(S(mu, x) - prediction(mu, x)) <= eps**2),
        no_layers,
    )
    continuous = every(e, lambda h: weakly_continuous(lambda mu, x: prediction(mu, x)[h], Omega))
    c.claim(continuous, goal)

    def quotient(mu: Expr) -> Expr:
        return Integral(mu, lambda z: z[0] * z[1]) / (Integral(mu, lambda z: z[0] ** 2) + 1) * ones(1, 1)

    slope = Lambda(quotient, Measures(Reals(2)))
    instance = c.counterexample if no_layers else c.example
    with instance(d=1, d_out=1, lambda_=1, eps=1, Omega=ball(2), W=slope):
        c.use(unit_ball_is_compact, d=2)
        with c.fix("mu", Measures(Reals(2))) as mu, c.suppose(probability(mu, ball(2))):
            square = c.use(second_moments_nonnegative, mu=mu, a=ones(1))
            c.have(Integral(mu, lambda z: z[0] ** 2) >= 0, by=square)
            with c.fix("h", below=1) as h, c.fix("a", below=1) as a:
                second, cross = _moments(mu, d, lam)
                c.have((W(mu) @ second)[h, a] == cross[h, a], by=[h == 0, a == 0])
        if no_layers:
            reads_by_integrals(c, slope, lambda z: z[0] * z[1], lambda z: z[0] ** 2)
            return needs_layers(c, goal, "L", "S")

    c.use(compact_is_bounded, d=d + e)
    with c.fix("a", below=d) as a, c.fix("b", below=d) as b:
        prove_continuous(c, lambda mu, _: _moments(mu, d, lam)[0][a, b], Omega)
    with any_context(c, Omega) as (mu, _), c.fix("w", d) as w, c.suppose(w @ _moments(mu, d, lam)[0] == 0):
        c.use(regularised_moments_are_regular, mu=mu, w=w)
    with c.fix("h", below=e) as h:
        with c.fix("a", below=d) as a:
            prove_continuous(c, lambda mu, _: _moments(mu, d, lam)[1][h, a], Omega)
        with any_context(c, Omega) as (mu, _):
            solution(mu, h)
        system = (
            lambda mu, _: _moments(mu, d, lam)[0],
            lambda mu, _: _moments(mu, d, lam)[1][h],
            lambda mu, _: W(mu)[h],
        )
        entries = c.cite(
            "continuous_solution", Omega, d + e, d, *(in_context(d + e, part) for part in system)
        )
        with c.fix("a", below=d) as a:
            c.record(c.meaning(entries(a)).theorem)
        prove_continuous(c, lambda mu, x: prediction(mu, x)[h], Omega)
    c.use(transformers_are_universal, d=d + e, Lambda=prediction)
