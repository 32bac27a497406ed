"""Transformers are universal in-context learners: the statements of Furuya, de Hoop and Peyré's Section 3.

A keyword argument of a lemma gives its false twin.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from functools import partial

from symbolic.language import (
    Context,
    Expr,
    Integral,
    Lambda,
    Maps,
    Measures,
    Reals,
    Sum,
    all_of,
    exists,
    forall,
    implies,
    indicator,
    lemma,
    natural,
    norm2,
    ones,
    probability,
    zeros,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.compiler_rules import size_of_product
from symbolic.lemmas.continuity import prove_continuous
from symbolic.lemmas.deep_construction import construction_under_any_view
from symbolic.lemmas.density import (
    coordinates_share_their_sizes,
    stone_weierstrass_applies,
    vector_target,
)
from symbolic.lemmas.elementary_maps import elementary_maps
from symbolic.lemmas.in_context_maps import (
    InContextMap,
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
from symbolic.lemmas.layer_shapes import reads_by_integrals, shaped, states
from symbolic.lemmas.nested_products import (
    SumOfProducts,
    multiplier_suffices,
    multipliers,
    nested_products,
    nesting,
    stacked,
    sum_of_products,
    tables,
)
from symbolic.lemmas.product_algebra import MULTIPLYING, products
from symbolic.lemmas.relu_networks import is_mlp, relu_copies, relu_networks
from symbolic.lemmas.token_sets import compact_is_bounded, unit_ball_is_compact
from symbolic.lemmas.transformer_class import Setting, Transformers, unmasked

ORIGIN = point_mass(zeros(1))


def _mean(mu: Expr, x: Expr) -> Expr:
    return Integral(mu, lambda y: y[0]) + 1


@contextmanager
def continuous_instance(c: Context, false: bool, dimension: int = 1, **values: Value) -> Iterator[None]:
    """An example, or a twin's counterexample, in which Ω is the unit ball and Λ is 1 plus a mean."""
    Omega = ball(dimension)
    vector = in_context(dimension, lambda mu, x: _mean(mu, x) * ones(values.get("d_out", 1)))
    target = vector if "d_out" in values else in_context(dimension, _mean)
    with (c.counterexample if false else c.example)(
        d=1, Omega=Omega, eps=Fraction(1, 2), Lambda=target, **values
    ):
        c.use(unit_ball_is_compact, d=dimension)
        prove_continuous(c, _mean, Omega)
        if false:
            reads_by_integrals(c, target, lambda y: y[0])
        yield


def needs_layers(c: Context, goal: Expr, *names: str) -> None:
    """Refute a claim of a transformer without layers, whose output would have the input's dimension."""
    with c.deny(goal, *names) as parts:
        c.record(c.meaning(parts[len(names) - 1]).theorem)


@lemma
def coordinates_bound_the_norm(c: Context) -> None:
    """An error of ε/d′ in each of d′ coordinates is at most ε in norm."""
    e, eps = c.size("d_out"), c.parameter("eps")
    v = c.data("v", e)
    each = c.assume(abs(v) <= eps / e)
    c.claim(norm2(v) <= eps**2)
    with c.fix("h", below=e) as h:
        c.use(size_of_product, u=v[h], v=v[h], p=eps / e, q=eps / e, by=each(h))
        squares = c.have(v[h] ** 2 <= (eps / e) ** 2)
    c.summed(squares)
    c.have(Sum(e, lambda _: (eps / e) ** 2) == eps**2 / e)
    c.have(eps**2 / e <= eps**2)


def _within(Omega: Expr, first: Body, second: Body, eps: Expr) -> Expr:
    return throughout(Omega, lambda mu, x: norm2(first(mu, x) - second(mu, x)) <= eps**2)


@lemma
def elementary_products_are_dense(c: Context, empty: bool = False) -> None:
    """Sums of products of elementary maps are dense in the continuous functions on P(Ω) × Ω."""
    d = c.size("d")
    Omega, gamma, product = token_set(c, d), elementary_maps(c, d), products(c)
    eps, target = c.parameter("eps"), c.data("Lambda", Maps(Measures(Reals(d)), Reals(d), Reals()))
    c.assume(compact(Omega), weakly_continuous(target, Omega), eps > 0)

    def close(N: Expr, T: Expr, table: Expr) -> Expr:
        def total(mu: Expr, x: Expr) -> Expr:
            return Sum(0 if empty else N, lambda n: product(T, Lambda(lambda t: gamma(table(n, t), mu, x))))

        return throughout(Omega, lambda mu, x: abs(total(mu, x) - target(mu, x)) <= eps)

    goal = exists(
        lambda N, T: all_of(
            natural(N), natural(T), exists(lambda table: close(N, T, table), tables(d).values)
        )
    )
    c.claim(goal)
    with continuous_instance(c, empty):
        if empty:
            with c.deny(goal, "N", "T") as parts:
                c.obtain(parts[2], "table")[1](ORIGIN, zeros(1))
            return
    c.use(stone_weierstrass_applies)


@lemma
def vector_products_are_dense(c: Context, empty: bool = False) -> None:
    """A continuous map into ℝᵈ′ is within ε of a sum of products of vectors of elementary maps."""
    d, e = c.sizes("d d_out")
    Omega, gamma, product, eps = token_set(c, d), elementary_maps(c, d), products(c), c.parameter("eps")
    c.assume(compact(Omega), eps > 0)
    target, _ = vector_target(c, d, e, Omega)

    def G(N: Value, T: Expr, table: Expr) -> InContextMap:
        return partial(SumOfProducts(gamma, e, N, T, Expr(table.written, tables(d))).exact, product)

    def close(N: Expr, T: Expr, table: Expr) -> Expr:
        return all_of(natural(N), natural(T), _within(Omega, G(0 if empty else N, T, table), target, eps))

    goal = exists(close, Reals(), Reals(), tables(d))
    c.claim(goal)
    with continuous_instance(c, empty, d_out=1):
        if empty:
            with c.deny(goal, "N", "T", "table") as parts:
                parts[2](ORIGIN, zeros(1))
            return
    (N, T, table), parts = c.obtain_all(c.use(coordinates_share_their_sizes, eps=eps / e), "N", "T", "table")
    with any_context(c, Omega) as (mu, x):
        with c.fix("h", below=e) as h:
            parts[3](h, mu, x)
        c.use(coordinates_bound_the_norm, v=G(N, T, table)(mu, x) - target(mu, x))
    c.exhibit(goal, N, T, table, unfold=[])


def _constant_factors(c: Context, false: bool, **values: Value) -> AbstractContextManager[None]:
    """An example, or a twin's counterexample, in which G has one term of one factor, the constant 1."""
    table = Lambda(lambda h, n, t, i: indicator(i == 1))
    return (c.counterexample if false else c.example)(d=1, N=1, T=1, table=table, **values)


@lemma
def one_mlp_replaces_the_products(c: Context, zero: bool = False) -> None:
    """For every ε some ReLU MLP Φ brings G_Φ within ε of G."""
    d, e = c.sizes("d d_out")
    network, G, product, nested = (
        relu_networks(c),
        sum_of_products(c, d, e),
        products(c),
        nested_products(c, e),
    )
    Omega, eps = token_set(c, d), c.parameter("eps")
    c.assume(bounded(Omega), eps > 0)

    def close(Phi: Expr) -> Expr:
        used = Lambda(lambda _: zeros(e), Reals(2 * e)) if zero else Phi
        return _within(Omega, partial(G.with_mlp, nested, used), partial(G.exact, product), eps)

    goal = exists(lambda Phi: is_mlp(network, 1, 2 * e, e, Phi) & close(Phi), multipliers(e))
    c.claim(goal)
    with _constant_factors(c, zero, d_out=1, Omega=ball(1), eps=Fraction(1, 2)):
        c.use(unit_ball_is_compact)
        if zero:
            with c.deny(goal, "Phi") as parts:
                parts[1](ORIGIN, zeros(1))
            return
    Phi, parts = c.obtain(c.use(multiplier_suffices, eps=eps / e), "Phi", multipliers(e))
    with any_context(c, Omega) as (mu, x):
        parts[1](mu, x)
        c.use(coordinates_bound_the_norm, v=G.with_mlp(nested, Phi, mu, x) - G.exact(product, mu, x))
    c.exhibit(goal, Phi, unfold=[])


@lemma
def nested_products_are_a_transformer(c: Context, no_layers: bool = False) -> None:
    """For every ReLU MLP Φ, the map G_Φ is exactly a transformer of NT + 2 layers."""
    (d, e), depth = c.sizes("d d_out"), c.size("depth", min=0)
    Omega = token_set(c, d)
    at = Transformers(c, unmasked(Omega), e, depth)
    G, nested, Phi = sum_of_products(c, d, e), nested_products(c, e), c.parameter("Phi", multipliers(e))
    c.assume(bounded(Omega), is_mlp(at.network, depth, 2 * e, e, Phi))

    def computes(T: InContextMap) -> Expr:
        return throughout(Omega, lambda mu, x: T(mu, x) == G.with_mlp(nested, Phi, mu, x))

    goal = at.some(0 if no_layers else G.N * G.T + 2, computes)
    c.claim(goal)
    total = Lambda(lambda z: Sum(z) * ones(2), Reals(4))
    with _constant_factors(c, no_layers, d_out=2, depth=1, Omega=ball(1), Phi=total):
        c.use(unit_ball_is_compact)
        c.use(relu_copies, D=4, w=ones(4), b=0)
        if no_layers:
            return needs_layers(c, goal, "S")
    S, built = c.obtain(c.use(construction_under_any_view, **at.view.values()), "S")
    with any_context(c, Omega) as (mu, x):
        built[1](mu, x)
    c.exhibit(goal, S, unfold=[])


@lemma
def printed_partial_products(c: Context) -> None:
    """With φ₁ = 1, and φ_t the nested product of t factors for t ≥ 2, layer t takes φ_t to φ_(t+1)."""
    e, t = c.sizes("d_out t")
    nested, Phi, g = (
        nested_products(c, e),
        c.parameter("Phi", multipliers(e)),
        c.data("g", Maps(Reals(), Reals(e))),
    )
    phi = c.define("phi", Lambda(lambda k: indicator(k == 1) + indicator(k >= 2) * nested(k, Phi, g)))
    c.claim(Phi(stacked(g(t - 1), phi(t))) == phi(t + 1))
    exact = Lambda(lambda z: z[0] * z[1] * ones(1), Reals(2))
    c.counterexample(d_out=1, t=1, Phi=exact, g=Lambda(lambda k: (2 + k) * ones(1)))


def approximated(at: Transformers, close: Callable[[InContextMap], Expr], no_layers: bool = False) -> Expr:
    """Some transformer is close."""

    def fits(L: Expr, T: Expr) -> Expr:
        layers = at.transformer(0 if no_layers else L, at.e, T)
        return all_of(natural(L), layers, close(lambda mu, x: shaped(T(mu, x), at.e)))

    return exists(fits, Reals(), states(at.d))


def _as_seen(Omega: Expr, seen: InContextMap, body: Callable[[Expr, Expr, Expr], Expr]) -> Expr:
    """body(μ, x, ν) holds whenever the measure ν that x sees is a probability measure on Ω."""

    def holds(mu: Expr, x: Expr) -> Expr:
        return implies(probability(seen(mu, x), Omega), Omega(x), body(mu, x, seen(mu, x)))

    return forall(holds, Measures(Omega.space.parts[0]), Omega.space.parts[0])


@lemma
def products_under_any_view(c: Context) -> None:
    """A transformer is within ε, in each coordinate, of G of the measure that the query sees."""
    at = Setting(c, depth=1)
    e, Omega, seen = at.e, at.Omega, at.seen
    G, product, eps = sum_of_products(c, at.d, e), products(c), c.parameter("eps")
    c.assume(eps > 0)

    def close(S: InContextMap) -> Expr:
        return _as_seen(Omega, seen, lambda mu, x, nu: abs(S(mu, x) - G.exact(product, nu, x)) <= eps)

    c.claim(approximated(at, close))
    c.let_sequence("nested", *nesting(e))
    Phi, multiplier = c.obtain(c.use(multiplier_suffices), "Phi")
    S, built = c.obtain(c.use(construction_under_any_view, depth=1, Phi=Phi), "S")
    with any_context(c, Omega, seen) as (mu, x), c.fix("h", below=e) as h:
        multiplier[1](seen(mu, x), x, h), built[1](mu, x, h)
        c.have(abs(shaped(S(mu, x), e) - G.exact(product, seen(mu, x), x))[h] <= eps, unfold=[])
    c.axiom("natural_closure", G.N, G.T)()
    c.exhibit(approximated(at, close), G.N * G.T + 2, S, unfold=[])


@lemma
def transformers_approximate_products(c: Context, no_layers: bool = False) -> None:
    """Every sum of products G is within ε of a transformer."""
    d, e = c.sizes("d d_out")
    Omega, eps = token_set(c, d), c.parameter("eps")
    at, G, product = Transformers(c, unmasked(Omega), e), sum_of_products(c, d, e), products(c)
    c.assume(bounded(Omega), eps > 0)
    goal = approximated(at, lambda T: _within(Omega, T, partial(G.exact, product), eps), no_layers)
    c.claim(goal)
    with _constant_factors(c, no_layers, d_out=2, Omega=ball(1), eps=1):
        c.use(unit_ball_is_compact)
        if no_layers:
            return needs_layers(c, goal, "L", "S")
    (L, S), parts = c.obtain_all(c.use(products_under_any_view, **at.view.values(), eps=eps / e), "L", "S")
    with any_context(c, Omega) as (mu, x):
        parts[2](mu, x)
        c.use(coordinates_bound_the_norm, v=shaped(S(mu, x), e) - G.exact(product, mu, x))
    c.exhibit(goal, L, S, unfold=[])


@lemma
def universality_under_any_view(c: Context) -> None:
    """A transformer is within ε of any continuous map of the query and the measure that it sees."""
    at, eps = Setting(c, depth=1), c.parameter("eps")
    d, e, Omega, seen = at.d, at.e, at.Omega, at.seen
    c.assume(compact(Omega), eps > 0)
    target, _ = vector_target(c, d, e, Omega)

    def close(S: InContextMap) -> Expr:
        return _as_seen(Omega, seen, lambda mu, x, nu: norm2(S(mu, x) - target(nu, x)) <= eps**2)

    c.claim(approximated(at, close))
    c.let_sequence("product", *MULTIPLYING)
    c.have(eps / e > 0)
    (N, T, table), dense = c.obtain_all(
        c.use(coordinates_share_their_sizes, eps=eps / e / 2), "N", "T", "table"
    )
    built = c.use(products_under_any_view, N=N, T=T, table=table, eps=eps / e / 2)
    (L, S), parts = c.obtain_all(built, "L", "S")
    with any_context(c, Omega, seen) as (mu, x):
        error = shaped(S(mu, x), e) - target(seen(mu, x), x)
        with c.fix("h", below=e) as h:
            dense[3](h, seen(mu, x), x), parts[2](mu, x, h)
            c.have(abs(error[h]) <= eps / e, unfold=[])
        c.use(coordinates_bound_the_norm, v=error)
    c.exhibit(approximated(at, close), L, S, unfold=[])


@lemma
def transformers_are_universal(c: Context, no_layers: bool = False) -> None:
    """Every continuous in-context map is within ε of a transformer, of width d + 3d′ and d′ scalar heads at most."""
    d, e = c.sizes("d d_out")
    Omega, eps = token_set(c, d), c.parameter("eps")
    at = Transformers(c, unmasked(Omega), e)
    c.assume(compact(Omega), eps > 0)
    target, _ = vector_target(c, d, e, Omega)
    goal = approximated(at, lambda T: _within(Omega, T, target, eps), no_layers)
    c.claim(goal)
    with continuous_instance(c, no_layers, d_out=2):
        if no_layers:
            return needs_layers(c, goal, "L", "S")
    c.use(compact_is_bounded)
    c.use(universality_under_any_view, **at.view.values())
