"""What universality gives under a mask, and for finitely many tokens.

A keyword argument of a lemma gives its false twin.
"""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Measures,
    Propositions,
    Reals,
    Sum,
    all_of,
    every,
    forall,
    implies,
    indicator,
    lemma,
    natural,
    norm2,
    probability,
    weighted,
)
from symbolic.language.functions import Body
from symbolic.lemmas.density import vector_target
from symbolic.lemmas.images import reduces, same_integral
from symbolic.lemmas.in_context_maps import (
    InContextMap,
    any_context,
    compact,
    empirical,
    in_context,
    token_set,
)
from symbolic.lemmas.layer_shapes import alike_pair, belongs, shaped, views
from symbolic.lemmas.token_sets import compact_is_bounded
from symbolic.lemmas.transformer_class import Transformers, View, unmasked
from symbolic.lemmas.universality import (
    approximated,
    continuous_instance,
    needs_layers,
    transformers_are_universal,
    universality_under_any_view,
)


def _nonnegative(Omega: Expr, f: Expr, top: Expr) -> Expr:
    return forall(lambda y: implies(Omega(y), (f(y) >= 0) & (f(y) <= top)), Omega.space.parts[0])


def _mass(mu: Expr, event: Body) -> Expr:
    return Integral(mu, lambda y: indicator(event(y)))


def _conditioned(mu: Expr, event: Body) -> Expr:
    return weighted(lambda y: indicator(event(y)) / _mass(mu, event), mu)


@lemma
def conditioning_keeps_probability(c: Context) -> None:
    """A probability measure, given an event of positive mass, is a probability measure."""
    d = c.parameter("d")
    Omega, mu, event = (
        token_set(c, d),
        c.data("mu", Measures(Reals(d))),
        c.data("event", Maps(Reals(d), Propositions)),
    )
    law, mass, given = (
        c.assume(probability(mu, Omega)),
        _mass(mu, event),
        _conditioned(mu, event),
    )
    c.assume(mass > 0)
    c.claim(probability(given, Omega))
    c.have(Integral(given, lambda _: 1) == 1)
    with (
        c.fix("f", Maps(Reals(d), Reals())) as f,
        c.fix("top") as top,
        c.suppose(_nonnegative(Omega, f, top)) as inside,
    ):
        kept = Lambda(lambda y: indicator(event(y)) * f(y), Reals(d))
        with c.fix("y", d) as y, c.suppose(Omega(y)):
            c.have((kept(y) >= 0) & (kept(y) <= top), by=inside(y), cases=[event(y)])
        c.meaning(law)[1](kept, top)
        c.have(Integral(mu, kept) / mass >= 0)
        c.have(Integral(given, f) >= 0)
    c.by_definition(probability(given, Omega))


def _past(x: Expr) -> Body:
    """The time is a token's last coordinate."""
    last = x.shape[0] - 1
    return lambda y: y[last] <= x[last]


def _masked(mu: Expr, x: Expr) -> Expr:
    return _conditioned(mu, _past(x))


def _seen(mu: Expr, x: Expr) -> Expr:
    """The mask, where a token without a past sees the whole context."""
    return _conditioned(mu, lambda y: _past(x)(y) | (_mass(mu, _past(x)) <= 0))


@lemma
def masks_keep_the_shapes(c: Context) -> None:
    """What a token sees depends on the context and the token within their shapes only."""
    d = c.size("d", min=0)
    tokens = Reals(d + 1)
    goal = belongs(views(d + 1), in_context(d + 1, _seen))
    c.claim(goal)
    with alike_pair(c, Measures(tokens), "mu") as (mu, nu, same), alike_pair(c, tokens, "x") as (x, y, near):
        times = near(d)

        def agree(test: Body, *facts: Fact) -> Fact:
            with alike_pair(c, tokens, "z") as (u, v, entries):
                reduces(c, test(u) == test(v), entries(d), *(fact(u, v) for fact in facts))
            c.by_definition(belongs(Maps(tokens, Reals()), Lambda(test, tokens)))
            return same(Lambda(test, tokens))

        def visible(z: Expr) -> Expr:
            return indicator(_past(y)(z) | (_mass(nu, _past(y)) <= 0))

        masses = agree(lambda z: indicator(_past(y)(z))), agree(visible)
        with c.fix("f", Maps(tokens, Reals())) as f, c.suppose(belongs(f.space, f)) as shapely:
            weighed = agree(lambda z: visible(z) * f(z), c.meaning(shapely))
            reduces(c, Integral(_seen(mu, x), f) == Integral(_seen(nu, y), f), times, *masses, weighed)
    c.by_definition(goal)


@lemma
def every_token_sees_a_probability(c: Context) -> None:
    """What a token sees is a probability measure, and is the mask if the token has a past."""
    d = c.size("d", min=0)
    Omega, mu, x = token_set(c, d + 1), c.data("mu", Measures(Reals(d + 1))), c.data("x", d + 1)
    c.assume(probability(mu, Omega))
    mass, seen = _mass(mu, _past(x)), _seen(mu, x)
    c.claim(probability(seen, Omega), implies(mass > 0, _masked(mu, x) == seen))
    visible = Lambda(lambda y: _past(x)(y) | (mass <= 0), Reals(d + 1))

    def weight(y: Expr) -> Expr:
        return indicator(visible(y))

    with c.suppose(mass <= 0):
        same_integral(c, mu, weight, lambda _: 1, lambda _: ())
    with c.suppose(mass > 0):
        masses = same_integral(c, mu, weight, lambda y: indicator(_past(x)(y)), lambda y: [_past(x)(y)])
        with c.fix("y", d + 1) as y:
            c.have(
                indicator(_past(x)(y)) / mass == weight(y) / _mass(mu, visible),
                by=masses,
                cases=[_past(x)(y)],
            )
        densities = c.axiom("extensionality", *(nu.term.args[1] for nu in (_masked(mu, x), seen)))()
        reduces(c, (_mass(mu, visible) > 0) & (_masked(mu, x) == seen), densities)
    c.have(_mass(mu, visible) > 0, cases=[mass > 0])
    c.use(conditioning_keeps_probability, d=d + 1, event=visible)


@lemma
def masked_universality_with_time(c: Context, no_layers: bool = False) -> None:
    """With the time in the token, masked transformers approximate every continuous map of the past and the query."""
    d, e = c.sizes("d d_out")
    Omega, eps = token_set(c, d + 1), c.parameter("eps")

    def has_past(mu: Expr, x: Expr) -> Expr:
        return all_of(probability(mu, Omega), Omega(x), _mass(mu, _past(x)) > 0)

    view = View(Omega, _masked, has_past)
    at = Transformers(c, view, e)
    c.assume(compact(Omega), eps > 0)
    target, _ = vector_target(c, d + 1, e, Omega)

    def close(T: InContextMap, mu: Expr, x: Expr) -> Expr:
        return norm2(T(mu, x) - target(_masked(mu, x), x)) <= eps**2

    goal = approximated(at, lambda T: view.everywhere(lambda mu, x: close(T, mu, x)), no_layers)
    c.claim(goal)
    with continuous_instance(c, no_layers, dimension=2, d_out=1):
        if no_layers:
            return needs_layers(c, goal, "L", "S")
    c.use(compact_is_bounded, d=d + 1)
    c.use(masks_keep_the_shapes)
    with any_context(c, Omega) as (mu, x):
        averages = c.use(every_token_sees_a_probability, mu=mu, x=x)[0]
        c.record(averages.theorem)
    with c.fix("mu", Measures(Reals(d + 1))) as mu, c.fix("x", d + 1) as x, c.suppose(has_past(mu, x)):
        extends = c.use(every_token_sees_a_probability, mu=mu, x=x)[1]()
    (L, S), parts = c.obtain_all(c.use(universality_under_any_view, d=d + 1, **view.values(_seen)), "L", "S")
    with c.fix("mu", Measures(Reals(d + 1))) as mu, c.fix("x", d + 1) as x, c.suppose(has_past(mu, x)):
        averages(mu, x), parts[2](mu, x)
        reduces(c, close(lambda mu, x: shaped(S(mu, x), e), mu, x), extends(mu, x))
    c.exhibit(goal, L, S, unfold=[])


@lemma
def tokens_make_a_probability(c: Context) -> None:
    """The empirical measure of tokens in a set is a probability measure on it."""
    d, n = c.parameter("d"), c.size("n")
    Omega, X = token_set(c, d), c.data("X", n, d)
    inside = c.assume(every(n, lambda i: Omega(X[i])))
    c.claim(probability(empirical(X), Omega))
    c.have(Integral(empirical(X), lambda _: 1) == 1)
    with (
        c.fix("f", Maps(Reals(d), Reals())) as f,
        c.fix("top") as top,
        c.suppose(_nonnegative(Omega, f, top)) as given,
    ):
        with c.fix("i", below=n) as i:
            each = c.have(f(X[i]) >= 0, by=given(X[i], by=inside(i)))
        c.summed(each)
        c.have(Sum(n, lambda i: f(X[i])) / n >= 0)
        c.have(Integral(empirical(X), f) >= 0)
    c.by_definition(probability(empirical(X), Omega))


@lemma
def one_transformer_for_every_length(c: Context, no_layers: bool = False) -> None:
    """One transformer approximates a continuous in-context map on token sequences of every length."""
    d, e = c.sizes("d d_out")
    Omega, eps = token_set(c, d), c.parameter("eps")
    at = Transformers(c, unmasked(Omega), e)
    c.assume(compact(Omega), eps > 0)
    target, _ = vector_target(c, d, e, Omega)

    def tokens(n: Expr, X: Expr, x: Expr) -> Expr:
        return all_of(natural(n), n >= 1, every(n, lambda i: Omega(X[i])), Omega(x))

    def close(T: InContextMap) -> Expr:
        def at_length(n: Expr, X: Expr, x: Expr) -> Expr:
            mu = empirical(X)
            return implies(tokens(n, X, x), norm2(T(mu, x) - target(mu, x)) <= eps**2)

        return forall(lambda n: forall(lambda X, x: at_length(n, X, x), Reals(n, d), Reals(d)))

    goal = approximated(at, close, no_layers)
    c.claim(goal)
    with continuous_instance(c, no_layers, d_out=2):
        if no_layers:
            return needs_layers(c, goal, "L", "S")
    (L, S), parts = c.obtain_all(c.use(transformers_are_universal), "L", "S")
    with c.fix("n") as n, c.fix("X", n, d) as X, c.fix("x", d) as x, c.suppose(tokens(n, X, x)):
        c.use(tokens_make_a_probability, n=n, X=X)
        parts[2](empirical(X), x)
    c.exhibit(goal, L, S, unfold=[])
