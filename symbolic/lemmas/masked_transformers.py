"""Masked transformers of any depth (Furuya, de Hoop and Peyré, Definition 3 and Remark 1)."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Measures,
    Reals,
    all_of,
    array,
    definition,
    every,
    exists,
    forall,
    identical,
    implies,
    indicator,
    lemma,
    natural,
    ones,
    probability,
    weighted,
)
from symbolic.language.functions import Body
from symbolic.lemmas import images
from symbolic.lemmas.causal_maps import (
    CLASS,
    CLOCK,
    IDENTITY,
    MAP,
    Causality,
    Composition,
    composition_is_causal_and_identifiable,
    contexts_are_closed,
    moves_contexts,
    of_contexts,
    simple_maps,
    space_time_map,
    tokens_differ,
)
from symbolic.lemmas.identifiable_maps import (
    ORIGIN,
    Approximation,
    uniform_limits_are_identifiable,
)
from symbolic.lemmas.images import evident_probability, reduces
from symbolic.lemmas.in_context_maps import ball
from symbolic.lemmas.masked_attention import AVERAGING, unmasked_attention
from symbolic.lemmas.masking import (
    CONTEXTS,
    RISING,
    SPACE_TIME,
    TOKEN,
    constant,
    mask,
    masks_nest,
    mass,
    timed,
    tokens_of,
)
from symbolic.tactics import rules

LAYER = Maps(Measures(TOKEN), TOKEN, TOKEN)
"""An unmasked in-context map."""
LAYERS = Maps(Reals(), LAYER)
KEEPING = Lambda(lambda k, mu, x: x, Reals(), Measures(TOKEN), TOKEN)
"""Layers that change nothing."""


@definition(mu=SPACE_TIME)
def past(mu: Expr, t: Expr) -> Expr:
    """What a token at time t attends to: μ_t, or nothing where μ has no mass up to t and μ_t is not defined."""
    return weighted(lambda z: indicator(z.second <= t) / (mass(mu, t) + indicator(mass(mu, t) == 0)), mu)


def masked(layer: Body) -> Expr:
    """The layer, applied to the tokens of μ_t."""
    return space_time_map(lambda mu, x, t: layer(tokens_of(past(mu, t)), x))


class Stacks(Composition):
    """Also defines stack(L)(N): the first L layers of N, each masked, composed by ⋄."""

    def __init__(self, c: Context) -> None:
        super().__init__(c)
        (self.stack,) = c.sequences(
            lambda k, stack: Lambda(lambda N: self.compose(masked(N(k)), stack(N)), LAYERS),
            stack=Lambda(lambda N: IDENTITY, LAYERS),
        )

    def deeper(self, c: Context, k: Expr) -> Fact:
        """The equation for stack(k + 1)."""
        equation = next(
            equation for equation in c.scope.prover.definitions if equation.name is self.stack.term
        )
        return Fact(c, rules.assume(equation.facts()[1]))(k)


@lemma
def the_past_is_the_mask(c: Context) -> None:
    """A token whose past has mass attends to μ_t."""
    mu, t = c.data("mu", SPACE_TIME), c.data("t")
    c.assume(mass(mu, t) > 0)
    goal = past(mu, t) == mask(mu, t)
    c.claim(goal)
    unfolded = images.definition(c, past), images.definition(c, mask)
    reduces(c, goal, *unfolded, c.have(indicator(mass(mu, t) == 0) == 0, unfold=[]))


@lemma
def masked_layers_are_causal_and_identifiable(c: Context) -> None:
    """Any in-context map, applied to the tokens of μ_t, is causal and identifiable."""
    m, A, N = Causality(c), c.parameter("A", CLASS), c.parameter("N", LAYER)
    closed, G = c.assume(m.closed(A)), masked(N)
    c.claim(m.both(A, G))
    with c.example(A=CONTEXTS, N=Lambda(lambda _, x: x, Measures(TOKEN), TOKEN)):
        c.use(contexts_are_closed)

    def idempotent(mu: Expr, t: Expr) -> list[Fact]:
        """Rewrites the past of μ, and that of μ_t, as μ_t."""
        closed(mu, t), closed(mask(mu, t), t)
        pasts = [c.use(the_past_is_the_mask, mu=nu, t=t) for nu in (mu, mask(mu, t))]
        return [*pasts, c.use(masks_nest, mu=mu, s=t, t=t)]

    with m.showing_causal(c, A, G) as (mu, x, t):
        reduces(c, identical(G(mu, x, t), G(mask(mu, t), x, t)), *idempotent(mu, t))
    with m.showing_identifiable(c, A, G) as (mu, x, s, t, same):
        steps = *idempotent(mu, s), *idempotent(mu, t), same
        reduces(c, identical(G(mask(mu, s), x, s), G(mask(mu, t), x, t)), *steps)


@lemma
def masked_stacks_are_causal_and_identifiable(c: Context) -> None:
    """A stack of masked layers is causal and identifiable, whatever the layers are."""
    m, L, N = Stacks(c), c.size("L", min=0), c.parameter("N", LAYERS)
    c.claim(m.both(CONTEXTS, m.stack(L, N)))
    c.example(L=1, N=KEEPING)
    c.use(contexts_are_closed)
    c.use(simple_maps)
    reduces(c, m.both(CONTEXTS, m.stack(0, N)), images.definition(c, m.stack))

    def step(k: Expr, _: Fact) -> None:
        moves_contexts(c, m, m.stack(k, N))
        c.use(masked_layers_are_causal_and_identifiable, A=CONTEXTS, N=N(k))
        maps = {"Gamma_1": m.stack(k, N), "Gamma_2": masked(N(k))}
        c.use(composition_is_causal_and_identifiable, A=CONTEXTS, B=CONTEXTS, **maps)
        reduces(c, m.both(CONTEXTS, m.stack(k + 1, N)), m.deeper(c, k))

    c.induct(lambda k: m.both(CONTEXTS, m.stack(k, N)), step, unfold=[])(L)


@lemma
def masked_transformers_are_causal_and_identifiable(c: Context, masks: bool = True) -> None:
    """A masked transformer of any depth is causal and identifiable."""
    m, L = Stacks(c), c.size("L", min=0)
    H, d, k, v = (c.parameter(name, Maps(Reals(), Reals())) for name in ("H", "d", "k", "d_head"))
    shapes = {"W": (d, v), "Q": (k, d), "K": (k, d), "V": (v, d)}
    weights = {name: c.parameter(name, Maps(*[Reals()] * 5)) for name in shapes}
    F = c.parameter("F", Maps(Reals(), TOKEN, TOKEN))

    N = c.parameter("N", LAYERS)

    def layer(n: Expr) -> Expr:
        own = (
            array((H(n), rows(n), columns(n)), weights[name](n)) for name, (rows, columns) in shapes.items()
        )
        attend = unmasked_attention(*own)
        return Lambda(lambda mu, x: F(n, attend(mu, x)), Measures(TOKEN), TOKEN)

    def is_layer(n: Expr) -> Expr:
        def on_bounded_tokens(r: Expr, mu: Expr, x: Expr) -> Expr:
            return implies(probability(mu, ball(d(n), r)), identical(N(n, mu, x), layer(n)(mu, x)))

        sizes = all_of(*(natural(size(n)) for size in (H, d, k, v)), k(n) >= 1)
        return sizes & forall(on_bounded_tokens, Reals(), Measures(TOKEN), TOKEN)

    c.assume(every(L, is_layer))
    stack = m.stack(L, N)
    transformer = stack if masks else space_time_map(lambda mu, x, _: stack(mu, x, 1))
    c.claim(m.both(CONTEXTS, transformer))
    averaging = {name: value for name, value in AVERAGING.items() if name != "Omega"}
    one = ones(1, 1, 1)
    values = averaging | {
        "L": 1,
        "F": Lambda(lambda _, x: x, Reals(), TOKEN),
        "N": Lambda(lambda _: unmasked_attention(one, 0 * one, one, one)),
    }
    c.example(**values)
    if not masks:
        with c.counterexample(**values):
            c.use(contexts_are_closed)
            evident_probability(c, RISING, timed)
            with c.suppose(m.causal(CONTEXTS, transformer)) as wrong:
                tokens_differ(c, c.meaning(wrong)(RISING, constant(0), 0))
        return
    c.use(contexts_are_closed)
    c.use(masked_stacks_are_causal_and_identifiable)


@lemma
def identifiability_is_necessary(c: Context, error: int = 0) -> None:
    """Masked transformers approximate only identifiable maps."""
    m = Stacks(c)
    p = Approximation(c, m)
    contexts = c.assume(of_contexts(p.A))

    def approximable(eps: Expr) -> Expr:
        return exists(lambda L, N: natural(L) & p.within(m.stack(L, N), eps), Reals(), LAYERS)

    limit = c.assume(forall(lambda eps: implies(eps > error, approximable(eps))))
    c.claim(p.identifiable)
    with (c.counterexample if error else c.example)(
        d=1, A=CONTEXTS, Omega=ORIGIN, Lambda=CLOCK if error else IDENTITY
    ):
        c.use(contexts_are_closed)
        with c.fix("eps") as eps, c.suppose(eps > error):
            c.exhibit(approximable(eps), 0, KEEPING, unfold=[m.stack])
        if error:
            return p.refute_for_the_clock(c)
    with c.fix("eps") as eps, c.suppose(eps > 0):
        L, rest = c.obtain(limit(eps), "L")
        N, _ = c.obtain(rest, "N", LAYERS)
        G, everywhere = m.stack(L, N), c.use(masked_stacks_are_causal_and_identifiable, L=L, N=N)[1]
        with m.showing_identifiable(c, p.A, G) as (mu, x, s, t, _):
            contexts(mu)
            c.meaning(everywhere)(mu, x, s, t)
        c.exhibit(exists(lambda G: m.identifiable(p.A, G) & p.within(G, eps), MAP), G, unfold=[])
    c.use(uniform_limits_are_identifiable)
    return None
