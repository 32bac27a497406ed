"""The states of a transformer read the context and the query within their shapes, layer after layer."""

from collections.abc import Iterator
from contextlib import contextmanager

from certificates.logic.marks import erased
from certificates.logic.spaces import Space, alike, membership
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Measures,
    Reals,
    identical,
    indicator,
    lemma,
    natural,
    push_forward,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.images import reduces
from symbolic.lemmas.in_context_maps import in_context
from symbolic.lemmas.product_algebra import ARGUMENTS
from symbolic.lemmas.relu_networks import (
    ROW,
    UNIT,
    is_mlp,
    networks_read_their_input,
    relu_networks,
)


def shaped(value: Expr, *shape: Value) -> Expr:
    return Expr(value.term, Reals(*shape))


def states(d: Value) -> Space:
    """The in-context maps on ℝᵈ whose values are vectors of a length that is given elsewhere."""
    return Maps(Measures(Reals(d)), Reals(d), ROW)


def views(d: Value) -> Space:
    """The rules that say which measure a token attends to."""
    return Maps(Measures(Reals(d)), Reals(d), Measures(Reals(d)))


def belongs(space: Space, member: Expr) -> Expr:
    """The map reads its arguments within the shapes of the space."""
    return Expr(membership(space.changed(erased), member.term))


@contextmanager
def alike_pair(c: Context, space: Space, name: str) -> Iterator[tuple[Expr, Expr, Fact]]:
    """Fix two terms, and suppose that they are the same member of the space."""
    with (
        c.fix(name, space) as first,
        c.fix(name, space) as second,
        c.suppose(Expr(alike(space.changed(erased), first.term, second.term))) as same,
    ):
        yield first, second, same


def reads_by_integrals(c: Context, member: Expr, *integrands: Body) -> Fact:
    """A map of a measure belongs to its space, as it reads the measure through these integrals alone."""
    contexts, values = member.space.parts
    with alike_pair(c, contexts, "mu") as (mu, nu, same):
        equal = [same(Lambda(integrand, contexts.parts[0])) for integrand in integrands]
        reduces(c, Expr(alike(values.changed(erased), member(mu).term, member(nu).term)), *equal)
    return c.by_definition(belongs(member.space, member))


def raw_tokens(d: Expr) -> Expr:
    """The state before any layer: the token itself, with zeros outside its shape."""
    return in_context(d, lambda mu, x: Lambda(lambda a: indicator(natural(a) & (a < d)) * x[a]))


@lemma
def tokens_are_a_state(c: Context) -> None:
    """The raw token, padded, is read within its shape."""
    d = c.parameter("d")
    goal = belongs(states(d), raw_tokens(d))
    c.claim(goal)
    with alike_pair(c, Measures(Reals(d)), "mu") as (mu, nu, _), alike_pair(c, Reals(d), "x") as (x, y, same):
        first, second = raw_tokens(d)(mu, x), raw_tokens(d)(nu, y)
        with c.fix("a") as a:
            c.have(first(a) == second(a), only=same, cases=[natural(a) & (a < d)])
        c.axiom("extensionality", first, second)()
    c.by_definition(goal)


@lemma
def layers_keep_the_shapes(c: Context) -> None:
    """If a state reads its arguments within their shapes, so does any function of it and of the states that it sees."""
    d = c.parameter("d")
    S, seen, layer = (
        c.data("S", Maps(*ARGUMENTS, ROW)),
        c.parameter("seen", views(d)),
        c.data("layer", Maps(*ARGUMENTS, ROW)),
    )
    state, view = c.assume(belongs(states(d), S)), c.assume(belongs(views(d), seen))

    def after(mu: Expr, x: Expr) -> Expr:
        return layer(push_forward(S(mu), seen(mu, x)), S(mu, x))

    goal = belongs(states(d), Lambda(after, *ARGUMENTS))
    c.claim(goal)
    with alike_pair(c, Measures(Reals(d)), "mu") as (mu, nu, _), alike_pair(c, Reals(d), "x") as (x, y, _):
        equal, sees = c.meaning(state)(mu, nu), c.meaning(view)(mu, nu, x, y)
        with c.fix("z", d) as z:
            pointwise = equal(z, z)
        maps = c.axiom("extensionality", S(mu), S(nu))()
        first, second = (push_forward(S(nu), seen(*at)) for at in ((mu, x), (nu, y)))
        with c.fix("f", UNIT) as f:
            test = Lambda(lambda z: f(S(nu, z)), Reals(d))
            with alike_pair(c, Reals(d), "z") as (u, v, _):
                reduces(c, test(u) == test(v), pointwise(u).flipped, equal(u, v))
            c.by_definition(belongs(test.space, test))
            images = [c.axiom("integral_push", seen(*at), S(nu), f) for at in ((mu, x), (nu, y))]
            c.have(Integral(first, f) == Integral(second, f), only=[*images, sees(test)])
        same = c.axiom("measure_extensionality", first, second)()
        reduces(c, identical(after(mu, x), after(nu, y)), equal(x, y), maps, same)
    c.by_definition(goal)


@lemma
def mlps_read_their_input(c: Context) -> None:
    """An MLP is a map between vectors of its two sizes."""
    network, depth, (D, E) = relu_networks(c), c.size("depth", min=0), c.parameters("D E")
    F, maps = c.data("F", Maps(ROW, ROW)), Maps(Reals(D), Reals(E))
    outputs = c.assume(is_mlp(network, depth, D, E, lambda z: shaped(F(z), E)))
    c.claim(belongs(maps, F))
    with alike_pair(c, Reals(D), "z") as (y, z, _), c.fix("a", below=E) as a:
        c.use(networks_read_their_input, f=Lambda(lambda z: F(z, a), ROW), y=y, z=z, by=outputs(a))
    c.by_definition(belongs(maps, F))
