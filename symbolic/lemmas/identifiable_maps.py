"""What identifiability gives, and that limits keep it (Furuya, de Hoop and Peyré, Lemmas 4 and 13)."""

from certificates.logic.citations import topology
from symbolic.language import (
    Context,
    Expr,
    Lambda,
    Maps,
    Propositions,
    Reals,
    all_of,
    ceiling,
    every,
    exists,
    forall,
    identical,
    implies,
    lemma,
    natural,
    probability,
)
from symbolic.language.expressions import Value, lift
from symbolic.language.functions import Body, use_notion
from symbolic.lemmas.causal_maps import (
    CLASS,
    CLOCK,
    IDENTITY,
    MAP,
    Causality,
    contexts_are_closed,
    entrywise_equal,
    of_contexts,
    still_context,
)
from symbolic.lemmas.images import reduces, rewritten, widened
from symbolic.lemmas.masking import (
    CONTEXTS,
    SPACE_TIME,
    TOKEN,
    constant,
    is_time,
    late_mask_changes_nothing,
    mask,
    masks_nest,
    timed,
    two_tokens,
)

TOKENS = Maps(TOKEN, Propositions)
ORIGIN = Lambda(lambda x: x(0) == 0, TOKEN)
"""A set of tokens for examples."""


def converges(sequence: Body, limit: Value) -> Expr:
    return use_notion(topology.converges, Lambda(sequence, Reals()), limit)


def settles(error: Body, eps: Expr) -> Expr:
    """From some index on, the error is at most ε."""
    return exists(lambda start: forall(lambda n: implies(natural(n), n >= start, abs(lift(error(n))) <= eps)))


@lemma
def limit_of_a_constant(c: Context) -> None:
    """A constant sequence converges to its value, and to nothing else."""
    c.claim(forall(lambda u, v: converges(lambda _: u, v) == (u == v)))
    with c.fix("u") as u, c.fix("v") as v:
        tends = converges(lambda _: u, v)
        with c.suppose(u == v):
            with c.fix("eps") as eps, c.suppose(eps > 0):
                c.exhibit(settles(lambda _: u - v, eps), 0)
            c.by_definition(tends)
        with c.suppose(tends, u != v) as given:
            start, close = c.obtain(c.meaning(given[0])(abs(u - v) / 2), "start")
            close(ceiling(start))
            c.have(False)
        c.by_logic(tends == (u == v))


def ends_by(mu: Expr, t: Value) -> Expr:
    """μ has no mass after time t. The end point e(μ̄) of its support is the least such time."""
    return probability(mu, lambda z: z.second <= t)


@lemma
def reduced_map_represents(c: Context, identifiable: bool = True) -> None:
    """A causal identifiable map is its reduced map at the masked context."""
    m, A, G = Causality(c), c.parameter("A", CLASS), c.parameter("Lambda", MAP)
    closed, known = (
        c.assume(m.closed(A)),
        c.assume(m.causal(A, G), m.identifiable(A, G if identifiable else IDENTITY)),
    )

    def represents(mu: Expr, x: Expr, t: Expr, end: Expr) -> Expr:
        same = identical(G(mu, x, t), G(mask(mu, t), x, end))
        return implies(A(mu), is_time(t), is_time(end), ends_by(mask(mu, t), end), same)

    claim = forall(represents, SPACE_TIME, TOKEN, Reals(), Reals())
    c.claim(claim)
    with c.example(A=CONTEXTS, Lambda=IDENTITY):
        c.use(contexts_are_closed)
    if not identifiable:
        with c.counterexample(A=CONTEXTS, Lambda=CLOCK):
            c.use(contexts_are_closed)
            mu, _ = still_context(c)
            reduces(c, ends_by(mask(mu, 0), 1), c.use(late_mask_changes_nothing, mu=mu, t=0)[1])
            with c.suppose(claim) as wrong:
                entrywise_equal(c, wrong(mu, constant(0), 0, 1), 0)
        return
    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.fix("t") as t, c.fix("end") as end:
        early = mask(mu, t)
        with c.suppose(A(mu), is_time(t), is_time(end), ends_by(early, end)):
            closed(mu, t)
            at_t, at_end = (
                c.use(masks_nest, mu=mu, s=t, t=t),
                c.use(late_mask_changes_nothing, mu=early, t=end)[1],
            )
            reduces(c, mask(early, t) == mask(early, end), at_t, at_end)
            later = rewritten(c, c.meaning(known[1])(early, x, t, end), at_t, at_end)
            reduces(c, identical(G(mu, x, t), G(early, x, end)), c.meaning(known[0])(mu, x, t), later)


@lemma
def reduced_map_is_continuous(c: Context, assumed: bool = True) -> None:
    """The reduced map of a continuous causal identifiable map is continuous."""
    m, A, G = Causality(c), c.parameter("A", CLASS), c.parameter("Lambda", MAP)
    end, a = c.parameter("end", Maps(SPACE_TIME, Reals())), c.parameter("a")
    sequences = Maps(Reals(), SPACE_TIME), Maps(Reals(), TOKEN)
    tends = c.parameter("tends", Maps(*sequences, SPACE_TIME, TOKEN, Propositions))
    contexts = c.assume(of_contexts(A))
    c.assume(m.closed(A), m.both(A, G))
    ends = c.assume(forall(lambda mu: implies(A(mu), is_time(end(mu)) & ends_by(mu, end(mu))), SPACE_TIME))

    def follows(time: Body, mus: Expr, xs: Expr, mu: Expr, x: Expr) -> Expr:
        return converges(lambda n: G(mus(n), xs(n), time(mus(n)), a), G(mu, x, time(mu), a))

    def approaches(mus: Expr, xs: Expr, mu: Expr, x: Expr) -> Expr:
        return all_of(forall(lambda n: A(mus(n))), A(mu), tends(mus, xs, mu, x))

    def continuous(time: Body) -> Expr:
        return forall(lambda *at: implies(approaches(*at), follows(time, *at)), *sequences, SPACE_TIME, TOKEN)

    at_one = c.assume(continuous(lambda _: 1) if assumed else lift(True))
    c.claim(continuous(end))

    def tokens_tend(mus: Expr, xs: Expr, mu: Expr, x: Expr) -> Value:
        return converges(lambda n: xs(n, 0), x(0)) if assumed else True

    topology_used = Lambda(tokens_tend, *sequences, SPACE_TIME, TOKEN)
    with (c.example if assumed else c.counterexample)(
        A=CONTEXTS, Lambda=IDENTITY, end=1, a=0, tends=topology_used
    ):
        c.use(contexts_are_closed)
        with c.fix("mu", SPACE_TIME) as mu, c.suppose(CONTEXTS(mu)):
            c.use(contexts_end, mu=mu)
        if not assumed:
            mu, _ = still_context(c)
            c.use(limit_of_a_constant)(1, 0)
            with c.suppose(continuous(end)) as wrong:
                wrong(Lambda(lambda _: mu), Lambda(lambda _: constant(1)), mu, constant(0))
                c.by_logic(lift(False))
            return
    represents = c.use(reduced_map_represents)
    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.suppose(A(mu)):
        contexts(mu)
        ends(mu)
        whole = c.use(contexts_end, mu=mu)[1]
        reduces(c, ends_by(mask(mu, 1), end(mu)), whole)
        at_end = entrywise_equal(c, rewritten(c, represents(mu, x, 1, end(mu)), whole), a)
    with (
        c.fix("mus", sequences[0]) as mus,
        c.fix("xs", sequences[1]) as xs,
        c.fix("mu", SPACE_TIME) as mu,
        c.fix("x", TOKEN) as x,
        c.suppose(approaches(mus, xs, mu, x)) as given,
    ):
        with c.fix("n") as n:
            given[0](n)
            at_end(mus(n), xs(n))
        values = (
            Lambda(lambda n, time=time: G(mus(n), xs(n), time(mus(n)), a), Reals())
            for time in (lambda _: 1, end)
        )
        same = c.axiom("extensionality", *values)()
        rewritten(c, at_one(mus, xs, mu, x), same, at_end(mu, x))


@lemma
def contexts_end(c: Context) -> None:
    """A context is its own mask at time 1."""
    mu = c.data("mu", SPACE_TIME)
    c.assume(probability(mu, timed))
    c.claim(ends_by(mu, 1), mask(mu, 1) == mu)
    c.example(mu=two_tokens(1))
    widened(c, mu, timed, lambda z: z.second <= 1)
    c.use(late_mask_changes_nothing, t=1)


@lemma
def any_end_time_serves(c: Context, identifiable: bool = True) -> None:
    """An identifiable map has one value at all times after a context's end, so that is its reduced map."""
    m, A, G = Causality(c), c.parameter("A", CLASS), c.parameter("Lambda", MAP)
    contexts, known = c.assume(of_contexts(A)), c.assume(m.identifiable(A, G if identifiable else IDENTITY))
    c.assume(m.closed(A))

    def agrees(mu: Expr, x: Expr, end: Expr) -> Expr:
        return implies(A(mu), is_time(end), ends_by(mu, end), identical(G(mu, x, end), G(mu, x, 1)))

    claim = forall(agrees, SPACE_TIME, TOKEN, Reals())
    c.claim(claim)
    with c.example(A=CONTEXTS, Lambda=IDENTITY):
        c.use(contexts_are_closed)
    if not identifiable:
        with c.counterexample(A=CONTEXTS, Lambda=CLOCK):
            c.use(contexts_are_closed)
            mu, _ = still_context(c)
            with c.suppose(claim) as wrong:
                entrywise_equal(c, wrong(mu, constant(0), 0), 0)
        return
    with (
        c.fix("mu", SPACE_TIME) as mu,
        c.fix("x", TOKEN) as x,
        c.fix("end") as end,
        c.suppose(A(mu), is_time(end), ends_by(mu, end)),
    ):
        contexts(mu)
        masks = c.use(late_mask_changes_nothing, mu=mu, t=end)[1], c.use(contexts_end, mu=mu)[1]
        reduces(c, mask(mu, end) == mask(mu, 1), *masks)
        rewritten(c, c.meaning(known)(mu, x, end, 1), *masks)


class Approximation:
    """Declares a class A of contexts, a set Ω of tokens, and a target Λ with values in ℝᵈ."""

    def __init__(self, c: Context, m: Causality) -> None:
        self.m, self.d = m, c.size("d")
        self.A, self.Omega = c.parameter("A", CLASS), c.parameter("Omega", TOKENS)
        self.target = c.parameter("Lambda", MAP)
        self.closed = c.assume(m.closed(self.A))

    def within(self, G: Expr, eps: Value) -> Expr:
        def close(mu: Expr, x: Expr, t: Expr) -> Expr:
            entries = every(self.d, lambda a: abs(G(mu, x, t, a) - self.target(mu, x, t, a)) <= eps)
            return implies(self.A(mu), self.Omega(x), is_time(t), entries)

        return forall(close, SPACE_TIME, TOKEN, Reals())

    @property
    def identifiable(self) -> Expr:
        """Eq. (21), for tokens in Ω and the d coordinates."""

        def holds(mu: Expr, x: Expr, s: Expr, t: Expr) -> Expr:
            first, second = mask(mu, s), mask(mu, t)
            same = every(self.d, lambda a: self.target(first, x, s, a) == self.target(second, x, t, a))
            return implies(self.A(mu), self.Omega(x), is_time(s), is_time(t), first == second, same)

        return forall(holds, SPACE_TIME, TOKEN, Reals(), Reals())

    def refute_for_the_clock(self, c: Context) -> None:
        mu, _ = still_context(c)
        with c.suppose(self.identifiable) as wrong:
            wrong(mu, constant(0), 0, 1)(0)


@lemma
def uniform_limits_are_identifiable(c: Context, identifiable: bool = True) -> None:
    """A uniform limit of identifiable maps is identifiable."""
    m = Causality(c)
    p = Approximation(c, m)
    A, target, kind = p.A, p.target, m.identifiable if identifiable else m.causal

    def approximable(eps: Expr) -> Expr:
        return exists(lambda G: kind(A, G) & p.within(G, eps), MAP)

    limit = c.assume(forall(lambda eps: implies(eps > 0, approximable(eps))))
    c.claim(p.identifiable)
    instance = c.example if identifiable else c.counterexample
    with instance(d=1, A=CONTEXTS, Omega=ORIGIN, Lambda=IDENTITY if identifiable else CLOCK):
        c.use(contexts_are_closed)
        with c.fix("eps") as eps, c.suppose(eps > 0):
            c.exhibit(approximable(eps), target)
        if not identifiable:
            return p.refute_for_the_clock(c)
    with c.fix("mu", SPACE_TIME) as mu, c.fix("x", TOKEN) as x, c.fix("s") as s, c.fix("t") as t:
        first, second = mask(mu, s), mask(mu, t)
        with (
            c.suppose(A(mu), p.Omega(x), is_time(s), is_time(t), first == second),
            c.fix("a", below=p.d) as a,
        ):
            gap = target(first, x, s, a) - target(second, x, t, a)
            with c.suppose(abs(gap) > 0):
                _, known = c.obtain(limit(abs(gap) / 3), "G", MAP)
                entrywise_equal(c, c.meaning(known[0])(mu, x, s, t), a)
                for time in s, t:
                    p.closed(mu, time)
                    known[1](mask(mu, time), x, time, a)
                c.have(False, unfold=[])
            c.have(gap == 0, unfold=[])
    return None
