"""Sums of products of elementary maps are dense (Furuya, de Hoop and Peyré, Proposition 1 and Lemma 2)."""

from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Measures,
    Reals,
    all_of,
    every,
    exists,
    forall,
    implies,
    lemma,
    natural,
    zeros,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.continuity import prove_continuous
from symbolic.lemmas.elementary_maps import (
    constants_are_elementary,
    elementary_is_continuous,
    elementary_maps,
    elementary_maps_separate,
    parameters_fit_one_vector,
)
from symbolic.lemmas.families import finite_choice
from symbolic.lemmas.images import reduces
from symbolic.lemmas.in_context_maps import (
    any_context,
    ball,
    bounded,
    compact,
    elementary,
    in_context,
    point_mass,
    throughout,
    token_set,
    weakly_continuous,
)
from symbolic.lemmas.layer_shapes import belongs
from symbolic.lemmas.product_algebra import (
    FACTORS,
    MAP,
    TABLE,
    Algebra,
    agree,
    algebra,
    algebra_adds,
    algebra_multiplies,
    as_map,
    members_are_spanned,
    pad_with_ones,
    pad_with_zeros,
    sizes_of,
)
from symbolic.lemmas.token_sets import compact_is_bounded, unit_ball_is_compact

TABLES = Maps(Reals(), TABLE)
"""A table of parameters for each coordinate of the output."""

_choose_tables = finite_choice.variant(finite_choice.id, sort=TABLE.sort)


def _elementary_algebra(c: Context) -> tuple[Expr, Expr, Algebra]:
    d = c.size("d")
    return d, token_set(c, d), algebra(c, elementary_maps(c, d))


def _continuous_as(c: Context, Omega: Expr, fact: Fact, f: Expr, g: Expr, **how: Value) -> Fact:
    """g is continuous, since f is and the two agree."""
    with c.fix("mu", Measures(Omega.space.parts[0])) as mu, c.fix("x", Omega.space.parts[0]) as x:
        pointwise = c.have(f(mu, x) == g(mu, x), **how)
    with c.fix("mu", Measures(Omega.space.parts[0])) as mu:
        c.axiom("extensionality", f(mu), g(mu))(by=pointwise(mu))
    return c.carry(fact, lambda h: weakly_continuous(h, Omega), c.axiom("extensionality", f, g)())


@lemma
def products_are_continuous(c: Context) -> None:
    """A product of elementary maps is continuous."""
    d, Omega, A = _elementary_algebra(c)
    T, factors = c.size("T", min=0), c.data("factors", FACTORS)
    c.assume(compact(Omega))

    def term(k: Value) -> Expr:
        return as_map(lambda mu, x: A.term(k, factors, mu, x))

    c.claim(weakly_continuous(term(T), Omega))
    one = as_map(lambda mu, x: 1)
    _continuous_as(c, Omega, prove_continuous(c, one, Omega), one, term(0), unfold=[A.product])

    def step(k: Expr, hypothesis: Fact) -> None:
        p = Expr(factors(k).term, Reals(d + 3))
        parameters = {"a": p[:d], "b": p[d], "c": p[d + 1], "v": p[d + 2]}
        formula, factor = in_context(d, elementary(*parameters.values())), A.gamma(p)
        named = _continuous_as(
            c, Omega, c.use(elementary_is_continuous, **parameters), formula, factor, unfold=[A.gamma]
        )
        for known in named, hypothesis:
            c.record(c.meaning(known).theorem)
        longer = as_map(lambda mu, x: factor(mu, x) * term(k)(mu, x))
        _continuous_as(c, Omega, prove_continuous(c, longer, Omega), longer, term(k + 1), unfold=[A.product])

    c.induct(lambda k: weakly_continuous(term(k), Omega), step, unfold=[])(T)


@lemma
def algebra_is_continuous(c: Context) -> None:
    """Every sum of products of elementary maps is continuous."""
    _, Omega, A = _elementary_algebra(c)
    F = c.data("F", MAP)
    c.assume(compact(Omega))
    member = c.assume(A.holds(F))
    c.claim(weakly_continuous(F, Omega))
    N, T, spanned = sizes_of(c, member)
    table, formula = c.obtain(c.meaning(spanned), "table")
    with c.fix("n") as n:
        c.record(c.meaning(c.use(products_are_continuous, T=T, factors=table(n))).theorem)
    total = A.total(N, T, table)
    _continuous_as(c, Omega, prove_continuous(c, total, Omega), total, F, by=formula, unfold=[])


@lemma
def elementary_maps_are_members(c: Context) -> None:
    """Each elementary map is in the algebra."""
    d = c.size("d")
    A, a, (b, s, v) = algebra(c, elementary_maps(c, d)), c.parameter("a", d), c.parameters("b c v")
    F = in_context(d, elementary(a, b, s, v))
    c.claim(A.holds(F))
    p, listed = c.obtain(c.use(parameters_fit_one_vector), "p")
    c.use(members_are_spanned, F=F, p=p, by=c.have(agree(F, A.gamma(p)), by=listed, unfold=[]))
    c.exhibit(A.holds(F), 1, 1, unfold=[])


def _is_an_algebra(A: Algebra, no_terms: bool = False) -> tuple[Expr, Expr]:
    """It holds the constants, and is closed under sums and products."""
    contexts, tokens = A.maps.parts[0], A.maps.values.parts[0]

    def constant(b: Value) -> Expr:
        F = Lambda(lambda mu, x: b, contexts, tokens)
        return A.spanned(0, 1, F) if no_terms else A.holds(F)

    def closed(F: Expr, G: Expr) -> Expr:
        return implies(A.holds(F), A.holds(G), all_of(*map(A.holds, _combined(F, G))))

    return forall(constant), forall(closed, A.maps, A.maps)


def _combined(F: Expr, G: Expr) -> list[Expr]:
    spaces = F.space.parts[0], F.space.values.parts[0]
    return [
        Lambda(lambda mu, x: F(mu, x) + G(mu, x), *spaces),
        Lambda(lambda mu, x: F(mu, x) * G(mu, x), *spaces),
    ]


@lemma
def formulas_form_an_algebra(c: Context) -> None:
    """The formulas of the sums of products of elementary maps form an algebra, whatever the measure is."""
    d = c.size("d")
    A = algebra(c, elementary_maps(c, d))
    c.claim(*_is_an_algebra(A))
    c.use(constants_are_elementary, b=1)
    with c.fix("b") as b:
        c.use(elementary_maps_are_members, a=zeros(d), b=b, c=0, v=0)
    with c.fix("F", MAP) as F, c.fix("G", MAP) as G, c.suppose(A.holds(F), A.holds(G)):
        both = [c.use(closure, F=F, G=G) for closure in (algebra_adds, algebra_multiplies)]
        c.have(all_of(*(fact.formula for fact in both)))


@lemma
def elementary_products_form_an_algebra(c: Context, no_terms: bool = False) -> None:
    """The sums of products of elementary maps hold the constants, and are closed under sums and products."""
    d = c.size("d")
    Omega = token_set(c, d)
    A = algebra(c, elementary_maps(c, d), Omega)
    c.assume(bounded(Omega))
    claims = _is_an_algebra(A, no_terms)
    c.claim(*claims)
    with (c.counterexample if no_terms else c.example)(d=1, Omega=ball(1)):
        c.use(unit_ball_is_compact)
        if no_terms:
            with c.deny(all_of(*claims)) as claimed:
                c.obtain(c.meaning(claimed[0](1)), "table")[1](point_mass(zeros(1)), zeros(1))
            return
    constants, closed = c.use(formulas_form_an_algebra)

    def listed(N: Expr, T: Expr, F: Expr) -> Expr:
        return exists(lambda table: agree(F, A.total(N, T, table)), TABLE)

    def formula_of(member: Fact) -> tuple[Expr, Fact]:
        """The formula of a member, on all measures, and that the two agree on P(Ω) × Ω."""
        N, T, spanned = sizes_of(c, member)
        table, agreement = c.obtain(c.meaning(spanned), "table")
        F = A.total(N, T, table)
        c.exhibit(listed(N, T, F), table, unfold=[])
        c.exhibit(exists(lambda N, T: all_of(natural(N), natural(T), listed(N, T, F))), N, T, unfold=[])
        return F, agreement

    def restricted(F: Expr, member: Fact, *agreements: Fact) -> Fact:
        N, T, spanned = sizes_of(c, member)
        table, formula = c.obtain(spanned, "table")
        with any_context(c, Omega) as (mu, x):
            formula(mu, x)
            reduces(c, F(mu, x) == A.total(N, T, table)(mu, x), *(each(mu, x) for each in agreements))
        c.by_definition(A.spanned(N, T, F), table)
        return c.exhibit(A.holds(F), N, T, unfold=[])

    with c.fix("b") as b:
        restricted(as_map(lambda mu, x: b), constants(b))
    with (
        c.fix("F", A.maps) as F,
        c.suppose(belongs(A.maps, F)),
        c.fix("G", A.maps) as G,
        c.suppose(belongs(A.maps, G)),
        c.suppose(A.holds(F), A.holds(G)) as given,
    ):
        formulas, agreements = zip(*map(formula_of, given), strict=True)
        results = zip(_combined(F, G), closed(*formulas), strict=True)
        c.have(all_of(*(restricted(H, member, *agreements).formula for H, member in results)), unfold=[])


def _close(Omega: Expr, F: Body, target: Body, eps: Expr) -> Expr:
    return throughout(Omega, lambda mu, x: abs(F(mu, x) - target(mu, x)) <= eps)


def _approximable(A: Algebra, Omega: Expr, N: Value, T: Value, target: Body, eps: Expr) -> Expr:
    return exists(lambda table: _close(Omega, A.total(N, T, table), target, eps), TABLE)


@lemma
def stone_weierstrass_applies(c: Context) -> None:
    """The algebra of the elementary maps meets the hypotheses of the Stone-Weierstrass theorem."""
    d, Omega, A = _elementary_algebra(c)
    target, eps = c.data("Lambda", MAP), c.parameter("eps")
    c.assume(compact(Omega), weakly_continuous(target, Omega), eps > 0)
    goal = exists(lambda N, T: all_of(natural(N), natural(T), _approximable(A, Omega, N, T, target, eps)))
    c.claim(goal)
    c.use(compact_is_bounded)
    c.use(formulas_form_an_algebra)
    with c.fix("F", MAP) as F, c.suppose(A.holds(F)):
        c.use(algebra_is_continuous, F=F)

    def members_agree(mu: Expr, x: Expr, nu: Expr, y: Expr) -> Expr:
        return forall(lambda F: implies(A.holds(F), F(mu, x) == F(nu, y)), MAP)

    with (
        any_context(c, Omega) as (mu, x),
        any_context(c, Omega) as (nu, y),
        c.suppose(members_agree(mu, x, nu, y)) as alike,
    ):
        with c.fix("a", d) as a, c.fix("b") as b, c.fix("s") as s, c.fix("v") as v:
            c.use(elementary_maps_are_members, a=a, b=b, c=s, v=v)
            alike(in_context(d, elementary(a, b, s, v)))
        c.use(elementary_maps_separate, mu=mu, nu=nu, x=x, y=y)
    F, found = c.obtain(c.cite("stone_weierstrass", Omega, d, Lambda(A.holds, MAP), target, eps), "F")
    N, T, spanned = sizes_of(c, found[0])
    table, formula = c.obtain(c.meaning(spanned), "table")
    _close_as(c, Omega, found[1], A.total(N, T, table), target, eps, formula)
    c.exhibit(_approximable(A, Omega, N, T, target, eps), table, unfold=[])
    c.exhibit(goal, N, T, unfold=[])


def _close_as(
    c: Context, Omega: Expr, close: Fact, F: Expr, target: Expr, eps: Expr, agreement: Fact
) -> None:
    """F is close to the target, since it agrees with something that is."""
    with any_context(c, Omega) as (mu, x):
        close(mu, x), agreement(mu, x)
        c.have(abs(F(mu, x) - target(mu, x)) <= eps, unfold=[])


@lemma
def approximants_can_be_padded(c: Context) -> None:
    """More terms and more factors do no harm."""
    _, Omega, A = _elementary_algebra(c)
    (N, T, M, S), target, eps = c.sizes("N T M S", min=0), c.data("Lambda", MAP), c.parameter("eps")
    given = c.assume(_approximable(A, Omega, N, T, target, eps))
    goal = _approximable(A, Omega, N + M, T + S + 1, target, eps)
    c.claim(goal)
    table, close = c.obtain(given, "table")
    F = A.total(N, T, table)
    c.by_definition(A.spanned(N, T, F), table)
    c.use(pad_with_ones, more=S + 1, F=F, by=c.use(constants_are_elementary, b=1))
    padded = c.use(pad_with_zeros, T=T + S, more=M, F=F, by=c.use(constants_are_elementary, b=0))
    larger, formula = c.obtain(c.meaning(padded), "larger")
    _close_as(c, Omega, close, A.total(N + M, T + S + 1, larger), target, eps, formula)
    c.exhibit(goal, larger, unfold=[])


def vector_target(c: Context, d: Expr, e: Expr, Omega: Expr) -> tuple[Expr, Fact]:
    """Declare Λ, from P(Ω) × Ω to ℝᵉ, and assume it continuous."""
    target = c.data("Lambda", Maps(Measures(Reals(d)), Reals(d), Reals(e)))
    return target, c.assume(every(e, lambda h: weakly_continuous(lambda mu, x: target(mu, x)[h], Omega)))


def close_in_each_coordinate(A: Algebra, Omega: Expr, target: Expr, e: Expr, eps: Expr) -> Expr:
    def close(N: Expr, T: Expr, tables: Expr) -> Expr:
        each = every(
            e, lambda h: _close(Omega, A.total(N, T, tables(h)), lambda mu, x: target(mu, x)[h], eps)
        )
        return all_of(natural(N), natural(T), T >= 1, each)

    return exists(close, Reals(), Reals(), TABLES)


@lemma
def coordinates_share_their_sizes(c: Context) -> None:
    """All coordinates of a continuous map are approximated with one N and one T."""
    d, Omega, A = _elementary_algebra(c)
    e, eps = c.size("d_out"), c.parameter("eps")
    c.assume(compact(Omega), eps > 0)
    target, continuous = vector_target(c, d, e, Omega)
    goal = close_in_each_coordinate(A, Omega, target, e, eps)
    c.claim(goal)

    def coordinate(h: Expr) -> Expr:
        return in_context(d, lambda mu, x: target(mu, x)[h])

    def fit(N: Value, T: Value, h: Expr) -> Expr:
        return _approximable(A, Omega, N, T, coordinate(h), eps)

    def shared(k: Value) -> Expr:
        return exists(lambda N, T: all_of(natural(N), natural(T), every(k, lambda h: fit(N, T + 1, h))))

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= e):
            N, T, earlier = sizes_of(c, hypothesis())
            M, S, _ = sizes_of(
                c, c.use(stone_weierstrass_applies, Lambda=coordinate(k), by=continuous(k)), "_k"
            )
            last = c.use(approximants_can_be_padded, N=M, T=S, M=N, S=T + 1, Lambda=coordinate(k))
            with c.fix("h", below=k + 1) as h:
                with c.suppose(h < k):
                    c.use(
                        approximants_can_be_padded,
                        N=N,
                        T=T + 1,
                        M=M,
                        S=S,
                        Lambda=coordinate(h),
                        by=earlier(h),
                    )
                with c.suppose(h >= k):
                    c.carry(last, lambda j: fit(N + M, T + S + 2, j), c.have(k == h, unfold=[]))
                c.by_logic(fit(N + M, T + S + 2, h))
            c.exhibit(shared(k + 1), N + M, T + S + 1, unfold=[])

    with c.fix("h", below=0) as h:
        c.by_logic(fit(0, 1, h))
    c.exhibit(shared(0), 0, 0, unfold=[])
    N, T, _ = sizes_of(c, c.induct(lambda k: implies(k <= e, shared(k)), step, unfold=[])(e))
    fits = Lambda(
        lambda h, table: _close(Omega, A.total(N, T + 1, table), coordinate(h), eps), Reals(), TABLE
    )
    tables, _ = c.obtain(c.use(_choose_tables, n=e, fits=fits), "tables")
    c.exhibit(goal, N, T + 1, tables, unfold=[])
