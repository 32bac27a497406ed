"""Causal identifiable maps, and their composition (Furuya, de Hoop and Peyré, Definition 3 and Lemma 12).

A map is any function of a space-time measure, a token and a time. It has the two properties on a class of
contexts, which the paper takes to be Lip_C^σ.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Propositions,
    Reals,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    pair,
    push_forward,
)
from symbolic.language.expressions import Value, lift
from symbolic.language.functions import Body
from symbolic.lemmas.images import definition, evident_probability, pushed, reduces, rewritten
from symbolic.lemmas.masking import (
    CONTEXTS,
    EVENT,
    SPACE_TIME,
    TOKEN,
    constant,
    is_time,
    late_mask_changes_nothing,
    mask,
    masked_integral,
    masks_are_contexts,
    masks_nest,
    mass,
    mean_time,
    timed,
    told_apart,
    two_tokens,
)
from symbolic.tactics import rules

MAP = Maps(SPACE_TIME, TOKEN, Reals(), TOKEN)
CLASS = Maps(SPACE_TIME, Propositions)


def space_time_map(body: Body) -> Expr:
    return Lambda(body, SPACE_TIME, TOKEN, Reals())


IDENTITY = space_time_map(lambda mu, x, t: x)
CLOCK = space_time_map(lambda mu, x, t: constant(t))
"""Causal, but not identifiable."""
SEER = space_time_map(lambda mu, x, t: constant(mean_time(mu)))
"""Not causal."""


class Causality:
    """Defines causal(A, Λ) and identifiable(A, Λ), of Eqs. (20) and (21), on a class A of contexts."""

    def __init__(self, c: Context) -> None:
        self.causal = c.define("causal", Lambda(self._causal, CLASS, MAP))
        self.identifiable = c.define("identifiable", Lambda(self._identifiable, CLASS, MAP))

    def _causal(self, A: Expr, G: Expr) -> Expr:
        def holds(mu: Expr, x: Expr, t: Expr) -> Expr:
            return implies(A(mu), is_time(t), identical(G(mu, x, t), G(mask(mu, t), x, t)))

        return forall(holds, SPACE_TIME, TOKEN, Reals())

    def _identifiable(self, A: Expr, G: Expr) -> Expr:
        def holds(mu: Expr, x: Expr, s: Expr, t: Expr) -> Expr:
            first, second = mask(mu, s), mask(mu, t)
            same = identical(G(first, x, s), G(second, x, t))
            return implies(A(mu), is_time(s), is_time(t), first == second, same)

        return forall(holds, SPACE_TIME, TOKEN, Reals(), Reals())

    def both(self, A: Expr, G: Expr) -> Expr:
        return self.causal(A, G) & self.identifiable(A, G)

    def closed(self, A: Expr) -> Expr:
        """The members of the class have mass up to each time, and their masks are members."""

        def holds(mu: Expr, t: Expr) -> Expr:
            return implies(A(mu), is_time(t), (mass(mu, t) > 0) & A(mask(mu, t)))

        return forall(holds, SPACE_TIME, Reals())

    @contextmanager
    def showing_causal(self, c: Context, A: Expr, G: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
        """In the block, prove G(μ, x, t) = G(μ_t, x, t) last."""
        with (
            c.fix("mu", SPACE_TIME) as mu,
            c.fix("x", TOKEN) as x,
            c.fix("t") as t,
            c.suppose(A(mu), is_time(t)),
        ):
            yield mu, x, t
        c.by_definition(self.causal(A, G))

    @contextmanager
    def showing_identifiable(
        self, c: Context, A: Expr, G: Expr
    ) -> Iterator[tuple[Expr, Expr, Expr, Expr, Fact]]:
        """In the block, given μ_s = μ_t, prove G(μ_s, x, s) = G(μ_t, x, t) last."""
        with (
            c.fix("mu", SPACE_TIME) as mu,
            c.fix("x", TOKEN) as x,
            c.fix("s") as s,
            c.fix("t") as t,
            c.suppose(A(mu), is_time(s), is_time(t), mask(mu, s) == mask(mu, t)) as given,
        ):
            yield mu, x, s, t, given[3]
        c.by_definition(self.identifiable(A, G))


class Composition(Causality):
    """Also defines moved(Γ, μ) = (Γ(μ), Id)#μ and compose(Γ₂, Γ₁) = Γ₂ ⋄ Γ₁, of Eq. (13)."""

    def __init__(self, c: Context) -> None:
        super().__init__(c)
        self.moved = c.define("moved", Lambda(moved, MAP, SPACE_TIME))
        self.compose = c.define("compose", Lambda(self._compose, MAP, MAP))

    def _compose(self, second: Expr, first: Expr) -> Expr:
        return space_time_map(lambda mu, x, t: second(self.moved(first, mu), first(mu, x, t), t))


def moved(G: Expr, mu: Expr) -> Expr:
    return push_forward(lambda z: pair(G(mu, z.first, z.second), z.second), mu)


def of_contexts(A: Expr) -> Expr:
    return forall(lambda mu: implies(A(mu), CONTEXTS(mu)), SPACE_TIME)


@lemma
def contexts_are_closed(c: Context) -> None:
    """The class of all contexts is closed under masking, and under moving the tokens."""
    m = Causality(c)
    c.claim(m.closed(CONTEXTS))
    c.claim(forall(lambda G, mu: implies(CONTEXTS(mu), CONTEXTS(moved(G, mu))), MAP, SPACE_TIME))
    with c.fix("mu", SPACE_TIME) as mu, c.fix("t") as t, c.suppose(CONTEXTS(mu), is_time(t)):
        c.use(masks_are_contexts, mu=mu, t=t)
    with c.fix("G", MAP) as G, c.fix("mu", SPACE_TIME) as mu, c.suppose(CONTEXTS(mu)):
        pushed(c, lambda z: pair(G(mu, z.first, z.second), z.second), mu, timed, timed)
        c.have(CONTEXTS(moved(G, mu)), unfold=[])


@lemma
def simple_maps(c: Context) -> None:
    """The identity is causal and identifiable. The map Λ = t is causal, and not identifiable."""
    m = Causality(c)
    c.claim(m.both(CONTEXTS, IDENTITY), m.causal(CONTEXTS, CLOCK), ~m.identifiable(CONTEXTS, CLOCK))
    c.use(contexts_are_closed)
    mu, same = still_context(c)
    with c.suppose(m.identifiable(CONTEXTS, CLOCK)) as identifiable:
        equal = c.meaning(identifiable)(mu, constant(0), 0, 1, by=same)
        entrywise_equal(c, equal, 0)


def entrywise_equal(c: Context, equation: Fact, a: Value) -> Fact:
    """Equal tokens are equal in coordinate a."""
    first, second = equation.theorem.conclusion.args
    agrees = c.term(Lambda(lambda y: Expr(first)(a) == y(a), TOKEN))
    return c.record(rules.detach(rules.axiom("leibniz", agrees, first, second), equation.theorem))


def tokens_differ(c: Context, equation: Fact) -> None:
    """A contradiction, from an equation between two explicit tokens whose first coordinates differ."""
    first, second = map(Expr, equation.theorem.conclusion.args)
    c.have(first(0) != second(0))
    entrywise_equal(c, equation, 0)
    c.by_logic(lift(False))


def still_context(c: Context) -> tuple[Expr, Fact]:
    """A context with all its mass at time 0, and the fact that its masks at 0 and 1 are equal."""
    mu = two_tokens(0)
    evident_probability(c, mu, timed)
    c.have(CONTEXTS(mu), unfold=[])
    for t in 0, 1:
        evident_probability(c, mu, lambda z, t=t: z.second <= t)
    first, second = (c.use(late_mask_changes_nothing, mu=mu, t=t)[1] for t in (0, 1))
    return mu, reduces(c, mask(mu, 0) == mask(mu, 1), first, second)


@lemma
def masking_commutes_with_causal_maps(c: Context, causal: bool = True) -> None:
    """Masking commutes with moving the tokens by a causal map."""
    m, A, G = Composition(c), c.parameter("A", CLASS), c.parameter("Gamma", MAP)
    mu, t = c.data("mu", SPACE_TIME), c.data("t")
    contexts, closed = c.assume(of_contexts(A)), c.assume(m.closed(A))
    is_causal = c.assume(m.causal(A, G if causal else IDENTITY))
    c.assume(A(mu), is_time(t))
    early = mask(mu, t)
    sides = mask(m.moved(G, mu), t), m.moved(G, early)
    c.claim(sides[0] == sides[1])
    with c.example(A=CONTEXTS, Gamma=IDENTITY, mu=two_tokens(1), t=0):
        c.use(contexts_are_closed)
    if not causal:
        with c.counterexample(A=CONTEXTS, Gamma=SEER, mu=two_tokens(1), t=0):
            c.use(contexts_are_closed)
            told_apart(c, *sides, lambda z: z.first(0))
        return
    contexts(mu)
    closed(mu, t)
    masses = c.have(mass(m.moved(G, mu), t) == mass(mu, t), unfold=[mass, m.moved])
    with c.fix("f", Maps(EVENT, Reals())) as f:

        def seen(nu: Expr, z: Expr) -> Expr:
            return indicator(z.second <= t) * f(pair(G(nu, z.first, z.second), z.second))

        with c.fix("z", EVENT) as z, c.suppose(timed(z)):
            x, s = z.first, z.second
            with c.suppose(s <= t):
                closed(mu, s)
                steps = [c.meaning(is_causal)(nu, x, s) for nu in (mu, early)]
                reduces(c, seen(mu, z) == seen(early, z), *steps, c.use(masks_nest, s=s))
            pointwise = c.have(seen(mu, z) == seen(early, z), cases=[s <= t], unfold=[])
        same = c.integrated(pointwise, mu, timed)
        left = masked_integral(c, m.moved(G, mu), t, f)
        right = masked_integral(c, mu, t, lambda z: f(pair(G(early, z.first, z.second), z.second)))
        c.have(
            Integral(sides[0], f) == Integral(sides[1], f), by=[left, masses, right, same], unfold=[m.moved]
        )
    c.axiom("measure_extensionality", *sides)()


@lemma
def composition_is_causal_and_identifiable(c: Context, identifiable: bool = True) -> None:
    """The composition of causal identifiable maps is causal and identifiable."""
    m, (A, B) = Composition(c), (c.parameter(name, CLASS) for name in "AB")
    G, H = c.parameter("Gamma_1", MAP), c.parameter("Gamma_2", MAP)
    c.assume(of_contexts(A))
    c.assume(m.closed(A), m.closed(B))
    lands = c.assume(forall(lambda mu: implies(A(mu), B(m.moved(G, mu))), SPACE_TIME))
    first, second = c.assume(m.both(A, G if identifiable else IDENTITY)), c.assume(m.both(B, H))
    whole = m.compose(H, G)
    c.claim(m.both(A, whole))
    with c.example(A=CONTEXTS, B=CONTEXTS, Gamma_1=IDENTITY, Gamma_2=IDENTITY):
        moves_contexts(c, m, G)
    if not identifiable:
        with c.counterexample(A=CONTEXTS, B=CONTEXTS, Gamma_1=CLOCK, Gamma_2=IDENTITY):
            moves_contexts(c, m, G)
            c.use(simple_maps)
            reduces(c, ~m.identifiable(A, whole), c.have(identical(whole, CLOCK), unfold=[m.compose]))
        return

    def commutes(mu: Expr, t: Expr) -> Fact:
        return c.use(masking_commutes_with_causal_maps, Gamma=G, mu=mu, t=t)

    with m.showing_causal(c, A, whole) as (mu, x, t):
        lands(mu)
        early = mask(mu, t)
        outer = c.meaning(second[0])(m.moved(G, mu), G(mu, x, t), t)
        steps = definition(c, m.compose), outer, commutes(mu, t), c.meaning(first[0])(mu, x, t)
        reduces(c, identical(whole(mu, x, t), whole(early, x, t)), *steps)
    with m.showing_identifiable(c, A, whole) as (mu, x, s, t, same):
        lands(mu)
        image, early, late = m.moved(G, mu), mask(mu, s), mask(mu, t)
        inner, at_s, at_t = c.meaning(first[1])(mu, x, s, t), commutes(mu, s), commutes(mu, t)
        reduces(c, mask(image, s) == mask(image, t), at_s, at_t, same)
        outer = rewritten(c, c.meaning(second[1])(image, G(late, x, t), s, t), at_s, at_t)
        reduces(c, identical(whole(early, x, s), whole(late, x, t)), definition(c, m.compose), inner, outer)


def moves_contexts(c: Context, m: Composition, G: Expr) -> None:
    """Put at hand that the class of all contexts is closed under masking, and under moving by G."""
    closure = c.use(contexts_are_closed)
    with c.fix("mu", SPACE_TIME) as mu, c.suppose(CONTEXTS(mu)):
        closure[1](G, mu)
        reduces(c, CONTEXTS(m.moved(G, mu)), definition(c, m.moved))
