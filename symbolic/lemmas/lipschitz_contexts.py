"""The Lipschitz contexts Lip_C^σ (Furuya, de Hoop and Peyré, Definition 1), and which contexts are among them."""

from itertools import product

from certificates.logic.terms import spine
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Maps,
    Measures,
    Pairs,
    Reals,
    Sum,
    all_of,
    ceiling,
    discrete,
    every,
    exists,
    forall,
    implies,
    indicator,
    integrable,
    lemma,
    pair,
    probability,
    push_forward,
)
from symbolic.language.expressions import Value, lift
from symbolic.language.functions import Body
from symbolic.lemmas.causal_maps import Causality, of_contexts
from symbolic.lemmas.identifiable_maps import TOKENS, contexts_end
from symbolic.lemmas.images import (
    compared,
    definition,
    evident_probability,
    pushed,
    reduces,
    simplified,
    widened,
)
from symbolic.lemmas.in_context_maps import point_mass
from symbolic.lemmas.masking import (
    CONTEXTS,
    EVENT,
    HALF,
    RISING,
    SPACE_TIME,
    TOKEN,
    along,
    constant,
    is_time,
    mask,
    masked_is_probability,
    masked_mass,
    masks_are_contexts,
    mass,
    timed,
    told_apart,
    two_times,
)

LAW, COUPLING = Measures(TOKEN), Measures(Pairs(TOKEN, TOKEN))
PATH = Maps(Reals(), TOKEN)


def interval(low: Value, high: Value) -> Expr:
    """A set of tokens in one dimension."""
    return Lambda(lambda x: (x(0) >= low) & (x(0) <= high), TOKEN)


UNIT = interval(0, 1)


def squared_distance(d: Value, x: Expr, y: Expr) -> Expr:
    return Sum(d, lambda a: (x(a) - y(a)) ** 2)


def _in_both(Omega: Expr) -> Body:
    return lambda p: Omega(p.first) & Omega(p.second)


def _within(Omega: Expr) -> Body:
    return lambda z: Omega(z.first) & timed(z)


def _bounded_on(Omega: Expr, f: Body, B: Value) -> Expr:
    return forall(lambda z: implies(_within(Omega)(z), abs(f(z)) <= B), EVENT)


class Lipschitz:
    """Defines transport(d, Ω, α, β, cost), which says W₂(α, β)² ≤ cost, and lipschitz(d, Ω, C, σ, μ)."""

    def __init__(self, c: Context) -> None:
        self.transport = c.define("transport", Lambda(self._transport, Reals(), TOKENS, LAW, LAW, Reals()))
        self.holds = c.define("lipschitz", Lambda(self._holds, Reals(), TOKENS, Reals(), Reals(), SPACE_TIME))

    @staticmethod
    def _transport(d: Expr, Omega: Expr, alpha: Expr, beta: Expr, cost: Expr) -> Expr:
        def squared_step(p: Expr) -> Expr:
            return squared_distance(d, p.first, p.second)

        def couples(plan: Expr) -> Expr:
            return all_of(
                probability(plan, _in_both(Omega)),
                alpha == push_forward(lambda p: p.first, plan),
                beta == push_forward(lambda p: p.second, plan),
                integrable(plan, squared_step),
                Integral(plan, squared_step) <= cost,
            )

        return exists(couples, COUPLING)

    def _holds(self, d: Expr, Omega: Expr, C: Expr, sigma: Expr, mu: Expr) -> Expr:
        def conditionals(kappa: Expr) -> Expr:
            def slow(s: Expr, t: Expr) -> Expr:
                return implies(
                    is_time(s), is_time(t), self.transport(d, Omega, kappa(s), kappa(t), (C * (s - t)) ** 2)
                )

            def disintegrates(f: Expr, B: Expr) -> Expr:
                return implies(_bounded_on(Omega, f, B), disintegration(mu, kappa, f))

            return all_of(
                forall(lambda s: implies(is_time(s), probability(kappa(s), Omega))),
                forall(disintegrates, Maps(EVENT, Reals()), Reals()),
                forall(slow),
            )

        return all_of(
            probability(mu, _within(Omega)), mass(mu, 0) >= sigma, exists(conditionals, Maps(Reals(), LAW))
        )

    def of_two_tokens(self, c: Context, Omega: Expr, C: Value, path: Body, t: Value) -> Fact:
        """Equal masses at (path(0), 0) and (path(t), t) lie in Lip_C^½, in one dimension."""
        evident_probability(c, two_times(t), is_time)
        values = {"Omega": Omega, "C": C, "phi": Lambda(path, Reals()), "nu": two_times(t)}
        return c.use(lipschitz_paths_qualify, d=1, sigma=HALF, **values)


def _by_conditionals(c: Context, member: Expr, kappa: Expr) -> Fact:
    """Prove that a context is Lipschitz, with these conditional laws."""
    name, arguments = spine(c.term(member))
    body = definition(c, Expr(name)).theorem.conclusion.args[1](*arguments)
    c.exhibit(Expr(body.args[2]), kappa, unfold=[])
    return c.by_definition(member)


def disintegration(mu: Expr, kappa: Expr, f: Body) -> Expr:
    return Integral(mu, lambda z: Integral(kappa(z.second), lambda y: f(pair(y, z.second)))) == Integral(
        mu, f
    )


def declare_class(c: Context) -> tuple[Expr, Expr, Expr, Expr]:
    """d, Ω, C and σ."""
    return c.size("d"), c.parameter("Omega", TOKENS), c.parameter("C"), c.parameter("sigma")


UNIT_CLASS = {"d": 1, "Omega": UNIT, "C": 1, "sigma": HALF}
"""Values of d, Ω, C and σ for examples."""


@lemma
def lipschitz_paths_qualify(c: Context, excess: int = 0) -> None:
    """Tokens that follow a Lipschitz path make a Lipschitz context."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    phi, nu = c.data("phi", PATH), c.data("nu", Measures(Reals()))
    c.assume(probability(nu, is_time), Integral(nu, lambda s: indicator(s <= 0)) >= sigma)
    inside = c.assume(forall(lambda s: implies(is_time(s), Omega(phi(s)))))
    slow = c.assume(forall(lambda s, t: squared_distance(d, phi(s), phi(t)) <= (C * (s - t)) ** 2))
    mu = along(phi, nu)
    claim = lip.holds(d, Omega, C, sigma + excess if excess else sigma, mu)
    c.claim(claim)
    c.example(**UNIT_CLASS, phi=Lambda(constant, Reals()), nu=two_times(1))
    if excess:
        with (
            c.counterexample(**UNIT_CLASS, phi=Lambda(constant, Reals()), nu=two_times(1)),
            c.suppose(claim) as wrong,
        ):
            c.have(False, by=c.meaning(wrong)[1])
        return
    pushed(c, lambda s: pair(phi(s), s), nu, is_time, _within(Omega))
    c.have(mass(mu, 0) >= sigma, unfold=[mass])
    with c.fix("s") as s, c.fix("t") as t, c.suppose(is_time(s), is_time(t)):
        plan, _, _ = point_mass(pair(phi(s), phi(t))), inside(s), inside(t)
        evident_probability(c, plan, _in_both(Omega))
        near = lip.transport(d, Omega, point_mass(phi(s)), point_mass(phi(t)), (C * (s - t)) ** 2)
        c.by_definition(near, plan, by=slow(s, t))
    with c.fix("s") as s, c.suppose(is_time(s)):
        inside(s)
        evident_probability(c, point_mass(phi(s)), Omega)
    _by_conditionals(c, claim, Lambda(lambda s: point_mass(phi(s))))


@lemma
def masked_contexts_are_the_contexts(c: Context, excess: int = 0) -> None:
    """The masks of Lipschitz contexts are exactly the Lipschitz contexts."""
    m, lip, (d, Omega, C, sigma) = Causality(c), Lipschitz(c), declare_class(c)
    A = Lambda(lambda mu: lip.holds(d, Omega, C, sigma, mu), SPACE_TIME)
    c.assume(sigma > 0)
    own_mask = forall(lambda mu: implies(A(mu), mask(mu, 1 - excess) == mu), SPACE_TIME)
    c.claim(of_contexts(A), m.closed(A), own_mask)
    c.example(**UNIT_CLASS)
    if excess:
        with c.counterexample(**UNIT_CLASS):
            lip.of_two_tokens(c, Omega, C, constant, 1)
            told_apart(c, mask(RISING, 0), RISING)
            with c.suppose(own_mask) as wrong:
                wrong(RISING)
        return
    with c.fix("mu", SPACE_TIME) as mu, c.suppose(A(mu)) as member:
        known = c.record(c.meaning(member).theorem)
        widened(c, mu, _within(Omega), timed)
        context = c.have(CONTEXTS(mu), by=known[1], unfold=[mass])
    with c.fix("mu", SPACE_TIME) as mu, c.suppose(A(mu)):
        context(mu)
        c.have(mask(mu, 1) == mu, by=c.use(contexts_end, mu=mu)[1], unfold=[])
    with c.fix("mu", SPACE_TIME) as mu, c.fix("t") as t, c.suppose(A(mu), is_time(t)) as given:
        member, early = c.record(c.meaning(given[0]).theorem), mask(mu, t)
        kappa, known = c.obtain(member[2], "kappa", Maps(Reals(), LAW))
        context(mu)
        c.use(masks_are_contexts, mu=mu, t=t)
        inside = Lambda(_within(Omega), EVENT)
        c.use(masked_is_probability, mu=mu, t=t, S=inside, T=inside)
        c.have(mass(mu, t) <= 1, by=compared(c, mu, timed, lambda z: indicator(z.second <= t) <= 1, within=1))
        c.use(_ratio_is_larger, a=mass(mu, 0), b=mass(mu, t))
        c.have(mass(early, 0) >= sigma, by=c.use(masked_mass, mu=mu, s=0, t=t), unfold=[])
        with (
            c.fix("f", Maps(EVENT, Reals())) as f,
            c.fix("B") as B,
            c.suppose(_bounded_on(Omega, f, B)) as small,
        ):
            seen = Lambda(lambda z: indicator(z.second <= t) * f(z), EVENT)
            c.have(_bounded_on(Omega, seen, B), only=small)
            c.have(disintegration(early, kappa, f), by=known[1](seen, B), unfold=[mask])
        _by_conditionals(c, A(early), kappa)
        c.have((mass(mu, t) > 0) & A(early), unfold=[])


@lemma
def _ratio_is_larger(c: Context) -> None:
    """Dividing by a mass makes a mass no smaller."""
    a, b = c.parameters("a b")
    c.assume(a > 0, b > 0, b <= 1)
    c.claim(a / b >= a)


def _mean_token(law: Expr) -> Expr:
    return Integral(law, lambda y: y(0))


def _conditionals(c: Context, member: Fact, first: int, last: int) -> tuple[Expr, Fact]:
    """For equal masses at the times 0 and 1: the conditional laws, with their means at those times at hand."""
    kappa, known = c.obtain(c.meaning(member)[2], "kappa", Maps(Reals(), LAW))
    for t, token in enumerate((first, last)):
        at_t = known[1](Lambda(lambda z, t=t: indicator(z.second == t) * z.first(0), EVENT), 1)
        simplified(c, at_t)
        c.have(_mean_token(kappa(t)) == token, unfold=[])
    return kappa, known[2]


@lemma
def _tangents(c: Context) -> None:
    """Lines under the square of y − x, for x and y in [−1, 1], and in {0, 1}."""
    x, y = c.parameters("x y")
    shift = y - x
    wide, apart = shift**2 - (4 * shift - 4), shift**2 - shift
    c.claim(implies(abs(x) <= 1, abs(y) <= 1, (wide >= 0) & (wide <= 16)))
    c.claim(implies((x == 0) | (x == 1), (y == 0) | (y == 1), (apart >= 0) & (apart <= 16)))
    c.have((shift - 2) ** 2 >= 0)
    with c.suppose(abs(x) <= 1, abs(y) <= 1):
        c.have((shift + 2) * (6 - shift) >= 0)
    for u, v in product((0, 1), repeat=2):
        with c.suppose(x == u, y == v) as given:
            reduces(c, (apart >= 0) & (apart <= 16), *given)


def _moves_little(c: Context, near: Fact, Omega: Expr, tangent: Body) -> None:
    """The cost of a transport is at least a tangent of the square, at the shift of the mean."""
    plan, known = c.obtain(c.meaning(near), "plan", COUPLING)
    points = plan.space.parts[0]
    gap = Lambda(lambda p: (p.second(0) - p.first(0)) ** 2 - tangent(p.second(0) - p.first(0)), points)
    with c.fix("p", points) as p, c.suppose(_in_both(Omega)(p)):
        c.use(_tangents, x=p.first(0), y=p.second(0))
        c.by_logic((gap(p) >= 0) & (gap(p) <= 16))
    c.meaning(known[0])[1](gap, 16)
    c.record(c.meaning(known[0])[0].theorem)
    simplified(c, known[4])
    for marginal in known[1], known[2]:
        law, image = map(Expr, marginal.theorem.conclusion.args)
        reduces(c, _mean_token(law) == _mean_token(image), marginal)


@lemma
def discrete_contexts_need_the_diameter(c: Context, least: int = 2) -> None:
    """For the tokens −1 and 1 at the times 0 and 1, C must be the diameter 2 of [−1, 1], not its radius."""
    lip, C, Omega = Lipschitz(c), c.parameter("C"), interval(-1, 1)

    def path(s: Expr) -> Expr:
        return constant(2 * s - 1)

    member = lip.holds(1, Omega, C, HALF, along(path, two_times(1)))
    c.assume(C >= 0)
    c.claim(member == (C >= least))
    if least != 2:
        with c.counterexample(C=least):
            c.use(discrete_contexts_need_the_diameter)
        return
    with c.suppose(C >= 2):
        with c.fix("s") as s, c.fix("t") as t:
            c.have(C**2 >= 4)
            c.have((C**2 - 4) * (s - t) ** 2 >= 0)
        lip.of_two_tokens(c, Omega, C, path, 1)
    with c.suppose(member) as given:
        _, slow = _conditionals(c, given, -1, 1)
        _moves_little(c, slow(0, 1), Omega, lambda shift: 4 * shift - 4)
        c.have(C**2 >= 4, unfold=[])
        c.have(C >= 2, unfold=[])


@lemma
def discrete_contexts_need_a_connected_set(c: Context, connected: bool = False) -> None:
    """In Ω = {0, 1}, the tokens 0 and 1 at the times 0 and 1 are Lipschitz for no C."""
    lip, (C, sigma) = Lipschitz(c), c.parameters("C sigma")
    Omega = UNIT if connected else Lambda(lambda x: (x(0) == 0) | (x(0) == 1), TOKEN)
    member = lip.holds(1, Omega, C, sigma, RISING)
    c.claim(~member)
    if connected:
        with c.counterexample(C=1, sigma=HALF):
            lip.of_two_tokens(c, Omega, C, constant, 1)
        return
    n = ceiling(C**2) + 1
    with c.suppose(member) as given:
        kappa, slow = _conditionals(c, given, 0, 1)
        h = c.let("h", 1 / n)
        c.have(all_of(h > 0, n * h == 1))

        def step(k: Expr, hypothesis: Fact) -> None:
            with c.suppose(k + 1 <= n):
                c.have(all_of(k * h >= 0, (k + 1) * h <= 1), by=(k + 1) * h <= n * h, unfold=[])
                hypothesis()
                _moves_little(c, slow(k * h, (k + 1) * h), Omega, lambda shift: shift)
                c.have(_mean_token(kappa((k + 1) * h)) <= (k + 1) * (C * h) ** 2, unfold=[])

        moved = c.induct(
            lambda k: implies(k <= n, _mean_token(kappa(k * h)) <= k * (C * h) ** 2), step, unfold=[]
        )
        reduces(c, _mean_token(kappa(n * h)) == 1, c.have(n * h == 1))
        c.use(_too_slow, by=moved(n), n=n, h=h, reached=_mean_token(kappa(n * h)))
        c.have(False, unfold=[])


@lemma
def _too_slow(c: Context) -> None:
    """n steps of length 1/n that move C²/n² each cover 1 only if n ≤ C²."""
    n, h, C, reached = c.parameters("n h C reached")
    c.assume(n > 0, n * h == 1, reached == 1, reached <= n * (C * h) ** 2)
    c.claim(n <= C**2)
    c.have(n * 1 <= n * (n * (C * h) ** 2))


@lemma
def equal_weights_bound_the_length(c: Context, share: int = 1) -> None:
    """Of n tokens, those at the times 1/n, …, 1 lie in no Lip_C^σ, and those at 0, …, 1 − 1/n only if n ≤ 1/σ."""
    lip, (d, Omega, C, sigma) = Lipschitz(c), declare_class(c)
    n, x = c.size("n"), c.data("x", PATH)
    c.assume(sigma > 0)
    early, late = (discrete(n, lambda _: 1 / n, lambda i, k=k: pair(x(i), (i + k) / n)) for k in (0, 1))
    members = [lip.holds(d, Omega, C, sigma, mu) for mu in (early, late)]
    c.claim(mass(late, 0) == 0, ~members[1], mass(early, 0) == share / n, implies(members[0], n * sigma <= 1))
    c.example(**UNIT_CLASS, n=2, x=0)
    with c.fix("i", below=n) as i:
        c.have(is_time(i / n) & is_time((i + 1) / n))
    with c.fix("i", below=n) as i:
        c.have(indicator((i + 1) / n <= 0) == 0, by=(i + 1) / n > 0)
        c.have(indicator(i / n <= 0) == indicator(i == 0), by=implies(i > 0, i / n > 0), cases=[i == 0])
    c.summed(every(n, lambda i: indicator((i + 1) / n <= 0) == 0))
    first = c.summed(every(n, lambda i: indicator(i / n <= 0) == indicator(i == 0)))
    c.have(all_of(mass(late, 0) == 0, mass(early, 0) == 1 / n), by=first, unfold=[mass])
    for member, consequence in zip(members, (n * sigma <= 1, lift(False)), strict=True):
        with c.suppose(member) as given:
            c.have(consequence, by=c.meaning(given)[1], unfold=[])
