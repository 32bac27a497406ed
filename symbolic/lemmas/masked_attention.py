"""Masked attention (Furuya, de Hoop and Peyré, Eq. (12) and Lemma 11)."""

from certificates.logic.citations import topology
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Measures,
    Reals,
    Sum,
    array,
    ceiling,
    every,
    every_natural,
    exp,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    natural,
    probability,
    sqrt,
)
from symbolic.language.functions import Body, use_notion
from symbolic.lemmas.causal_maps import (
    Causality,
    space_time_map,
    tokens_differ,
)
from symbolic.lemmas.continuity import prove_continuous
from symbolic.lemmas.identifiable_maps import (
    converges,
    limit_of_a_constant,
    settles,
)
from symbolic.lemmas.images import evident_probability, pushed, reduces
from symbolic.lemmas.in_context_maps import (
    attention,
    ball,
    bounded,
    compact,
    point_mass,
    token_set,
    weakly_continuous,
)
from symbolic.lemmas.masking import (
    CONTEXTS,
    EVENT,
    HALF,
    RISING,
    SPACE_TIME,
    TOKEN,
    constant,
    is_time,
    mask,
    masked_is_probability,
    masks_are_contexts,
    masks_nest,
    mass,
    timed,
    tokens_of,
)
from symbolic.lemmas.token_sets import denominator_positive, unit_ball_is_compact


def score(Q: Expr, K: Expr, x: Expr, y: Expr) -> Expr:
    x, y = (array(Q.shape[1], token) if not token.shape else token for token in (x, y))
    return (Q @ x) @ (K @ y) / sqrt(Q.shape[0])


def masked_attention(W: Expr, Q: Expr, K: Expr, V: Expr) -> Expr:
    """Γ of Eq. (12). Each weight is an array of matrices, one for each head."""
    d = W.shape[1]

    def head(h: Expr, mu: Expr, x: Expr, t: Expr) -> Expr:
        def weight(z: Expr) -> Expr:
            return exp(score(Q[h], K[h], x, z.first)) * indicator(z.second <= t)

        return Integral(mu, lambda z: weight(z) * (V[h] @ array(d, z.first))) / Integral(mu, weight)

    return space_time_map(lambda mu, x, t: array(d, x) + Sum(W.shape[0], lambda h: W[h] @ head(h, mu, x, t)))


def _on_tokens(W: Expr, Q: Expr, K: Expr, V: Expr) -> Expr:
    """Γ of Eq. (9). It takes tokens of any length, and reads their first d coordinates."""
    points = Reals(W.shape[1])
    return Expr(Lambda(attention(W, Q, K, V), Measures(points), points).written)


def unmasked_attention(W: Expr, Q: Expr, K: Expr, V: Expr) -> Expr:
    """Γ of Eq. (9) as a layer, for weights that have entries at every index."""
    return Expr(_on_tokens(W, Q, K, V).term)


def _weights(c: Context) -> tuple[Expr, list[Expr]]:
    """Declare a set Ω of ℝᵈ, and the weights W, Q, K, V of H heads."""
    H, (d, k, v) = c.size("H", min=0), c.sizes("d k d_head")
    shapes = {"W": (d, v), "Q": (k, d), "K": (k, d), "V": (v, d)}
    return token_set(c, d), [c.parameter(name, H, *shape) for name, shape in shapes.items()]


AVERAGING = {"H": 1, "d": 1, "k": 1, "d_head": 1, "Omega": ball(1), "W": 1, "Q": 0, "K": 1, "V": 1}
"""One head that adds the mean token."""


@lemma
def partition_function_positive(c: Context) -> None:
    """On a bounded set of tokens, the denominator of each head is positive."""
    Omega, (_, Q, K, _) = _weights(c)
    c.assume(bounded(Omega))
    points = Omega.space.parts[0]

    def positive(mu: Expr, x: Expr, h: Expr) -> Expr:
        return implies(probability(mu, Omega), Integral(mu, lambda y: exp(score(Q[h], K[h], x, y))) > 0)

    c.claim(forall(positive, Measures(points), points, Reals()))
    with c.example(**AVERAGING):
        c.use(unit_ball_is_compact)
    affine = c.use(denominator_positive)
    with (
        c.fix("mu", Measures(points)) as mu,
        c.fix("x", points) as x,
        c.fix("h") as h,
        c.suppose(probability(mu, Omega)),
    ):
        affine(mu, K[h].T @ (Q[h] @ x), 0, 1 / sqrt(Q.shape[1]))


@lemma
def masked_attention_is_attention_to_the_mask(c: Context, masks: bool = True) -> None:
    """Masked attention is unmasked attention to the tokens of μ_t."""
    Omega, weights = _weights(c)
    Gamma = c.define("Gamma", masked_attention(*weights))
    plain = c.define("attention", _on_tokens(*weights))
    mu, x, t = c.data("mu", SPACE_TIME), c.data("x", TOKEN), c.data("t")
    inside = Lambda(lambda z: Omega(z.first), EVENT)
    c.assume(bounded(Omega), probability(mu, inside), mass(mu, t) > 0)
    H, (_, Q, K, _), seen = weights[0].shape[0], weights, tokens_of(mask(mu, t) if masks else mu)

    def denominator(h: Expr) -> Expr:
        return Integral(mu, lambda z: exp(score(Q[h], K[h], x, z.first)) * indicator(z.second <= t))

    same = identical(Gamma(mu, x, t), plain(seen, x))
    c.claim(every(H, lambda h: denominator(h) > 0), same)
    with (c.example if masks else c.counterexample)(**AVERAGING, mu=RISING, x=0, t=0):
        c.use(unit_ball_is_compact)
        if not masks:
            with c.suppose(same) as wrong:
                tokens_differ(c, wrong)
            return
    c.use(masked_is_probability, S=inside, T=inside)
    pushed(c, lambda z: z.first, mask(mu, t), inside, Omega)
    positive = c.use(partition_function_positive)
    with c.fix("h") as h:
        c.have(denominator(h) / mass(mu, t) > 0, by=positive(seen, x, h), unfold=[mask])
        c.have(denominator(h) > 0, unfold=[])
    c.have(same, unfold=[Gamma, plain, mask])


@lemma
def masked_attention_is_causal_and_identifiable(c: Context, masks: bool = True) -> None:
    """Masked attention, with any number of heads, is causal and identifiable."""
    m, (Omega, weights) = Causality(c), _weights(c)
    unmasked = space_time_map(lambda mu, x, _: _on_tokens(*weights)(tokens_of(mu), x))
    Gamma = c.define("Gamma", masked_attention(*weights) if masks else unmasked)
    inside = Lambda(lambda z: Omega(z.first), EVENT)
    A = c.define("context", Lambda(lambda mu: CONTEXTS(mu) & probability(mu, inside), SPACE_TIME))
    c.assume(bounded(Omega))
    c.claim(m.closed(A), m.both(A, Gamma))

    def closed_under_masking() -> Fact:
        with c.fix("mu", SPACE_TIME) as mu, c.fix("t") as t, c.suppose(A(mu), is_time(t)) as given:
            c.record(c.meaning(given[0]).theorem)
            c.use(masks_are_contexts, mu=mu, t=t)
            c.use(masked_is_probability, mu=mu, t=t, S=inside, T=inside)
            c.by_definition(A(mask(mu, t)))
            return c.have((mass(mu, t) > 0) & A(mask(mu, t)), unfold=[])

    with (c.example if masks else c.counterexample)(**AVERAGING):
        c.use(unit_ball_is_compact)
        if not masks:
            for support in timed, inside:
                evident_probability(c, RISING, support)
            c.by_definition(A(RISING))
            with c.suppose(m.causal(A, Gamma)) as wrong:
                tokens_differ(c, c.meaning(wrong)(RISING, constant(0), 0))
            closed_under_masking()
            return
    closed = closed_under_masking()
    c.have(c.obligations, unfold=[])  # Later, the facts about Γ would slow this down.
    with (
        c.fix("mu", SPACE_TIME) as mu,
        c.fix("x", TOKEN) as x,
        c.fix("t") as t,
        c.suppose(A(mu), is_time(t)) as given,
    ):
        c.record(c.meaning(given[0]).theorem)
        closed(mu, t)
        by_mask = c.use(masked_attention_is_attention_to_the_mask, mu=mu, x=x, t=t)[1]

    def at_mask(mu: Expr, x: Expr, t: Expr) -> list[Fact]:
        """Rewrites Γ(μ_t, x, t) as attention to the tokens of μ_t."""
        closed(mu, t)
        return [by_mask(mask(mu, t), x, t), c.use(masks_nest, mu=mu, s=t, t=t)]

    with m.showing_causal(c, A, Gamma) as (mu, x, t):
        reduces(
            c, identical(Gamma(mu, x, t), Gamma(mask(mu, t), x, t)), by_mask(mu, x, t), *at_mask(mu, x, t)
        )
    with m.showing_identifiable(c, A, Gamma) as (mu, x, s, t, same):
        goal = identical(Gamma(mask(mu, s), x, s), Gamma(mask(mu, t), x, t))
        reduces(c, goal, *at_mask(mu, x, s), *at_mask(mu, x, t), same)


@lemma
def reduced_attention_is_continuous(c: Context, stepped: bool = False) -> None:
    """Attention to the tokens of μ_t, the reduced map of masked attention, is weak* continuous."""
    Omega, weights = _weights(c)
    is_compact, Gamma = c.assume(compact(Omega)), attention(*weights)
    d = weights[0].shape[1]

    def entry(a: Expr) -> Body:
        return lambda mu, x: indicator(Gamma(mu, x)[a] > 0) if stepped else Gamma(mu, x)[a]

    claim = every(d, lambda a: weakly_continuous(entry(a), Omega))
    c.claim(claim)
    with (c.counterexample if stepped else c.example)(**AVERAGING | {"W": int(not stepped)}):
        c.use(unit_ball_is_compact)
        if stepped:
            return _step_jumps(c, claim)
    c.record(c.meaning(is_compact)[1].theorem)
    c.use(partition_function_positive)
    with c.fix("a", below=d) as a:
        prove_continuous(c, entry(a), Omega)


def _step_jumps(c: Context, claim: Expr) -> None:
    """The tokens 1/(n + 1) tend to 0, and stay positive."""
    mu, origin, falling = point_mass(constant(0)), constant(0), Lambda(lambda n: 1 / (n + 1))
    mus, xs = Lambda(lambda _: mu), Lambda(lambda n: constant(falling(n)))
    limit, reciprocals = c.use(limit_of_a_constant), c.use(_reciprocals_vanish)
    evident_probability(c, mu, ball(1))
    with c.fix("f", Maps(TOKEN, Reals())) as f:
        limit(Integral(mu, f), Integral(mu, f))
        c.have(converges(lambda _: Integral(mu, f), Integral(mu, f)), unfold=[])
    c.by_definition(use_notion(topology.measures_converge, mus, mu, ball(1), 1))
    c.by_definition(use_notion(topology.points_converge, xs, origin, ball(1), 1))
    with c.suppose(claim) as wrong:
        tends = c.meaning(c.meaning(wrong(0)))(mus, xs, xs, mu, origin, origin)
        start, close = c.obtain(c.meaning(tends)(HALF), "start")
        c.have(False, by=[close(ceiling(start)), reciprocals[0](ceiling(start))], unfold=[])


@lemma
def _reciprocals_vanish(c: Context) -> None:
    """The numbers 1/(n + 1) lie in (0, 1], and tend to 0."""
    falling = Lambda(lambda n: 1 / (n + 1))
    c.claim(every_natural(lambda n: (falling(n) > 0) & (falling(n) ** 2 <= 1)), converges(falling, 0))
    with c.fix("n", natural=True) as n:
        c.have((falling(n) > 0) & (falling(n) <= 1))
        c.have((falling(n) > 0) & (falling(n) ** 2 <= 1))
    with c.fix("eps") as eps, c.suppose(eps > 0):
        with c.fix("n") as n, c.suppose(natural(n), n >= 1 / eps):
            c.have(n * eps >= 1)
            c.have((falling(n) > 0) & (falling(n) <= eps))
            c.have(abs(falling(n)) <= eps)
        c.exhibit(settles(falling, eps), 1 / eps)
    c.by_definition(converges(falling, 0))
