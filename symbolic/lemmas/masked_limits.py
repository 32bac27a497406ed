"""What masked transformers cannot see, and what Theorem 2 of Furuya, de Hoop and Peyré can ask of them."""

from fractions import Fraction

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Max,
    Reals,
    all_of,
    every,
    exists,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    ones,
    probability,
    zeros,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.causal_maps import (
    CLASS,
    CLOCK,
    IDENTITY,
    MAP,
    Causality,
    contexts_are_closed,
    entrywise_equal,
    simple_maps,
    space_time_map,
    tokens_differ,
)
from symbolic.lemmas.images import (
    compared,
    definition,
    evident_probability,
    reduces,
)
from symbolic.lemmas.in_context_maps import point_mass
from symbolic.lemmas.lipschitz_contexts import UNIT, Lipschitz
from symbolic.lemmas.masked_attention import masked_attention
from symbolic.lemmas.masked_transformers import KEEPING, LAYER, LAYERS, Stacks, the_past_is_the_mask
from symbolic.lemmas.masking import (
    CONTEXTS,
    EVENT,
    HALF,
    RISING,
    SPACE_TIME,
    TOKEN,
    along,
    constant,
    continuous_in_time,
    is_time,
    mask,
    masked_integral,
    masks_nest,
    mass,
    mean_time,
    tokens_of,
    two_times,
    two_tokens,
)


@lemma
def masked_attention_jumps(c: Context, jump: Fraction = Fraction(1, 4)) -> None:
    """Masked attention itself jumps in t on a Lipschitz context, so it is no target of Theorem 2."""
    lip = Lipschitz(c)
    one, mu = ones(1, 1, 1), along(constant, two_times(HALF))
    Gamma = c.define("Gamma", masked_attention(one, zeros(1, 1, 1), one, one))
    c.claim(Gamma(mu, constant(0), HALF)[0] == jump)
    c.claim(forall(lambda t: implies(t >= 0, t < HALF, Gamma(mu, constant(0), t)[0] == 0)))
    c.claim(lip.holds(1, UNIT, 1, HALF, mu))
    lip.of_two_tokens(c, UNIT, 1, constant, HALF)


def _outside(start: Expr, end: Expr) -> Expr:
    return Lambda(lambda z: (z.second <= start) | (z.second >= end), EVENT)


@lemma
def masks_rest_between_tokens(c: Context) -> None:
    """The mask stays as it is until the next token."""
    mu, (start, s, end) = c.data("mu", SPACE_TIME), c.parameters("start s end")
    support = _outside(start, end)
    c.assume(probability(mu, support), start <= s, s < end, mass(mu, start) > 0)
    c.claim(mask(mu, s) == mask(mu, start))
    c.example(mu=RISING, start=0, s=HALF, end=1)

    def unchanged(f: Body) -> Fact:
        def agree(z: Expr) -> Value:
            return indicator(z.second <= s) * f(z) == indicator(z.second <= start) * f(z)

        return compared(c, mu, support, agree, lambda z: [z.second <= start])

    masses = c.have(mass(mu, s) == mass(mu, start), by=unchanged(lambda _: 1), unfold=[mass])
    with c.fix("f", Maps(EVENT, Reals())) as f:
        c.have(
            Integral(mask(mu, s), f) == Integral(mask(mu, start), f),
            by=[masses, unchanged(f)],
            unfold=[mask],
        )
    c.axiom("measure_extensionality", mask(mu, s), mask(mu, start))()


@lemma
def continuous_targets_see_only_time_zero(c: Context, identifiable: bool = True) -> None:
    """On finitely many tokens, a causal identifiable map that is continuous in t sees only those of time 0."""
    m, A, G = Causality(c), c.parameter("A", CLASS), c.parameter("Lambda", MAP)
    n, a = c.size("n", min=0), c.parameter("a")
    mu, x, tau = c.data("mu", SPACE_TIME), c.data("x", TOKEN), c.data("tau", Maps(Reals(), Reals()))
    closed = c.assume(m.closed(A))
    known = c.assume(m.causal(A, G), m.identifiable(A, G if identifiable else IDENTITY))
    _, start = c.assume(A(mu)), c.assume(tau(0) == 0)
    times = c.assume(every(n + 1, lambda i: is_time(tau(i))))
    gaps = c.assume(every(n, lambda i: (tau(i) < tau(i + 1)) & probability(mu, _outside(tau(i), tau(i + 1)))))
    continuous = c.assume(
        forall(lambda t: implies(is_time(t), continuous_in_time(lambda s: G(mu, x, s, a), t)))
    )
    c.claim(G(mu, x, tau(n), a) == G(mask(mu, 0), x, 0, a))
    values = {"A": CONTEXTS, "n": 1, "a": 0, "mu": RISING, "x": 0, "tau": Lambda(lambda i: i)}
    with (c.example if identifiable else c.counterexample)(
        **values, Lambda=IDENTITY if identifiable else CLOCK
    ):
        c.use(contexts_are_closed)
        c.use(simple_maps)
        if not identifiable:
            return

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= n):
            last, following = tau(k), tau(k + 1)
            c.have(
                is_time(last) & is_time(following),
                by=[times(k), times(k + 1), hypothesis(), gaps(k)],
                unfold=[],
            )
            closed(mu, last)
            jump = abs(G(mu, x, following, a) - G(mu, x, last, a))
            with c.suppose(jump > 0):
                delta, close = c.obtain(continuous(following, jump / 2), "delta")
                s = Max(last, following - delta / 2)
                c.use(masks_rest_between_tokens, start=last, s=s, end=following)
                entrywise_equal(c, c.meaning(known[1])(mu, x, s, last), a)
                for time in s, last:
                    entrywise_equal(c, c.meaning(known[0])(mu, x, time), a)
                close[1](s)
                c.have(False, unfold=[])
            c.have(G(mu, x, following, a) == G(mu, x, 0, a), unfold=[])

    reduces(c, G(mu, x, tau(0), a) == G(mu, x, 0, a), start)
    c.induct(lambda k: implies(k <= n, G(mu, x, tau(k), a) == G(mu, x, 0, a)), step, unfold=[])(n)
    entrywise_equal(c, c.meaning(known[0])(mu, x, 0), a)


def steady(mu: Expr, x: Expr) -> Body:
    """The token is x, and μ has mass up to its time."""
    return lambda z: identical(z.first, x) & (mass(mu, z.second) > 0)


@lemma
def equal_tokens_hide_the_times(c: Context, other_query: bool = False) -> None:
    """If every token equals the query, a masked transformer's output depends on neither times nor weights."""
    m, L, N, x = Stacks(c), c.size("L", min=0), c.parameter("N", LAYERS), c.data("x", TOKEN)
    (mu, nu), (s, t) = (c.data(name, SPACE_TIME) for name in ("mu", "nu")), (c.data(name) for name in "st")

    def allowed(mu: Expr, t: Expr) -> Expr:
        return probability(mu, steady(mu, x)) & (mass(mu, t) > 0)

    c.assume(allowed(mu, s), allowed(nu, t))
    claim = identical(m.stack(L, N)(mu, x, s), m.stack(L, N)(nu, constant(1) if other_query else x, t))
    c.claim(claim)
    values = {"L": 0 if other_query else 1, "N": KEEPING, "x": 0, "s": 1, "t": 1}
    with (c.counterexample if other_query else c.example)(**values, mu=two_tokens(HALF), nu=two_tokens(1)):
        for time in HALF, 1:
            _two_tokens_are_steady(c, time)
        if other_query:
            with c.suppose(claim) as wrong:
                tokens_differ(c, wrong)
            return

    def always(k: Value, y: Expr) -> Expr:
        return forall(
            lambda mu, t: implies(allowed(mu, t), identical(m.stack(k, N)(mu, x, t), y)), SPACE_TIME, Reals()
        )

    def fixed(k: Value) -> Expr:
        return exists(lambda y: always(k, y), TOKEN)

    reduces(c, always(0, x), definition(c, m.stack))
    c.exhibit(fixed(0), x, unfold=[])

    def step(k: Expr, hypothesis: Fact) -> None:
        (y, output), G = c.obtain(hypothesis, "y", TOKEN), m.stack(k, N)
        following = N(k, point_mass(y), y)
        with c.fix("rho", SPACE_TIME) as rho, c.fix("r") as r, c.suppose(allowed(rho, r)):
            image, support = m.moved(G, rho), steady(rho, x)
            seen = tokens_of(mask(image, r))
            masses = c.have(mass(image, r) == mass(rho, r), unfold=[mass, m.moved])
            c.have(mass(rho, r) == Integral(rho, lambda z: indicator(z.second <= r)), unfold=[mass])
            with c.fix("f", Maps(TOKEN, Reals())) as f:
                with c.fix("z", EVENT) as z, c.suppose(support(z)) as given:
                    early = indicator(z.second <= r)
                    pointwise = reduces(
                        c,
                        early * f(G(rho, z.first, z.second)) == early * f(y),
                        given[0],
                        output(rho, z.second),
                    )
                same = c.integrated(pointwise, rho, support)
                by_mask = masked_integral(c, image, r, lambda z: f(z.first))
                c.have(
                    Integral(seen, f) == Integral(point_mass(y), f),
                    by=[by_mask, masses, same],
                    unfold=[m.moved],
                )
            alone = c.axiom("measure_extensionality", seen, point_mass(y))()
            past = c.use(the_past_is_the_mask, mu=image, t=r)
            steps = m.deeper(c, k), definition(c, m.compose), past, alone, output(rho, r)
            reduces(c, identical(m.stack(k + 1, N)(rho, x, r), following), *steps)
        c.exhibit(fixed(k + 1), following, unfold=[])

    _, output = c.obtain(c.induct(fixed, step, unfold=[])(L), "y", TOKEN)
    reduces(c, claim, output(mu, s), output(nu, t))


def _two_tokens_are_steady(c: Context, t: Value) -> None:
    mu = two_tokens(t)
    c.have(all_of(*(mass(mu, s) > 0 for s in (0, t, 1))), unfold=[mass])
    evident_probability(c, mu, steady(mu, constant(0)))


@lemma
def masked_transformers_miss_the_mean_time(c: Context, error: Fraction = Fraction(1, 8)) -> None:
    """Every masked transformer misses the mean time of some Lipschitz context by at least ⅛."""
    m, lip = Stacks(c), Lipschitz(c)
    L, N, x = c.size("L", min=0), c.parameter("N", LAYERS), constant(0)
    contexts = [two_tokens(t) for t in (HALF, 1)]
    errors = [abs(m.stack(L, N)(mu, x, 1, 0) - mean_time(mu)) for mu in contexts]
    c.claim(Max(*errors) >= error, *(lip.holds(1, UNIT, 1, HALF, mu) for mu in contexts))
    c.example(L=1, N=Fraction(3, 8))
    for t in HALF, 1:
        lip.of_two_tokens(c, UNIT, 1, lambda _: x, t)
        _two_tokens_are_steady(c, t)
    entrywise_equal(c, c.use(equal_tokens_hide_the_times, x=x, mu=contexts[0], nu=contexts[1], s=1, t=1), 0)
    c.have(all_of(mean_time(contexts[0]) == Fraction(1, 4), mean_time(contexts[1]) == HALF), unfold=[])
    c.have(Max(*errors) >= error, unfold=[])


@lemma
def token_marginals_miss_the_first_token(c: Context, error: Fraction = HALF) -> None:
    """A map of the tokens of μ_t alone misses a target of Theorem 2, the mean first token, by at least ½."""
    m, lip, N = Causality(c), Lipschitz(c), c.parameter("N", LAYER)
    target = c.define(
        "Lambda", space_time_map(lambda mu, x, t: constant(Integral(mask(mu, 0), lambda z: z.first(0))))
    )
    paths, x = (constant, lambda s: constant(1 - s)), constant(0)
    contexts = [along(path, two_times(1)) for path in paths]
    seen = [tokens_of(mask(mu, 1)) for mu in contexts]
    errors = [abs(N(law, x, 0) - target(mu, x, 1, 0)) for law, mu in zip(seen, contexts, strict=True)]
    A = Lambda(lambda mu: CONTEXTS(mu) & probability(mu, lambda z: UNIT(z.first)), SPACE_TIME)
    c.claim(Max(*errors) >= error, m.both(A, target), *(lip.holds(1, UNIT, 1, HALF, mu) for mu in contexts))
    if error > HALF:
        with c.counterexample(N=HALF):
            c.use(contexts_are_closed)
        return
    c.example(N=HALF)
    for path in paths:
        lip.of_two_tokens(c, UNIT, 1, path, 1)
    c.have(
        all_of(*(target(mu, x, 1, 0) == first for first, mu in enumerate(contexts))),
        unfold=[target, mass, mask],
    )
    c.have(all_of(*(mass(mu, t) == (1 + t) * HALF for mu in contexts for t in (0, 1))), unfold=[mass])
    reduces(c, N(seen[0], x, 0) == N(seen[1], x, 0), c.have(seen[0] == seen[1], unfold=[mass, mask]))
    c.have(Max(*errors) >= error, unfold=[])
    closed = c.use(contexts_are_closed)[0]

    def from_the_start(mu: Expr, t: Expr) -> Fact:
        closed(mu, 0)
        closed(mu, t)
        return c.use(masks_nest, mu=mu, s=0, t=t)

    with m.showing_causal(c, A, target) as (mu, y, t):
        goal = identical(target(mu, y, t), target(mask(mu, t), y, t))
        reduces(c, goal, definition(c, target), from_the_start(mu, t))
    with m.showing_identifiable(c, A, target) as (mu, y, s, t, same):
        goal = identical(target(mask(mu, s), y, s), target(mask(mu, t), y, t))
        reduces(c, goal, definition(c, target), same)
