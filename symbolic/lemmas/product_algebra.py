"""Sums of products of a family of functions form an algebra, if the family holds the constants 0 and 1.

Every product in a sum has the same number T of factors, as in the paper. So the proofs pad with ones and zeros.
"""

from dataclasses import dataclass

from certificates.logic.spaces import Space
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Maps,
    Measures,
    Reals,
    Sum,
    all_of,
    every,
    exists,
    forall,
    implies,
    lemma,
    natural,
)
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.lemmas.families import joined, split_sum
from symbolic.lemmas.in_context_maps import throughout
from symbolic.lemmas.relu_networks import ROW

ARGUMENTS = Measures(ROW), ROW
MAP = Maps(*ARGUMENTS, Reals())
FACTORS = Maps(Reals(), ROW)
TABLE = Maps(Reals(), FACTORS)
"""The parameters of each term's factors."""


MULTIPLYING = Lambda(lambda _: 1, ROW), lambda k, product: Lambda(lambda f: f(k) * product(f), ROW)
"""The start and the step of `product`."""


def products(c: Context) -> Expr:
    """Define product(k, f), the product of f(0), …, f(k − 1)."""
    return c.sequences(MULTIPLYING[1], product=MULTIPLYING[0])[0]


def as_map(body: Body) -> Expr:
    return Lambda(body, *ARGUMENTS)


@dataclass(frozen=True)
class Algebra:
    """`spanned(N, T, F)`: F is a sum of N products of T functions `gamma(λ)` each."""

    gamma: Expr
    product: Expr
    spanned: Expr

    @property
    def maps(self) -> Space:
        return self.spanned.space.values.values.parts[0]

    def term(self, T: Value, factors: Expr, mu: Expr, x: Expr) -> Expr:
        return self.product(T, Lambda(lambda t: self.gamma(factors(t), mu, x)))

    def total(self, N: Value, T: Value, table: Expr) -> Expr:
        return as_map(lambda mu, x: Sum(N, lambda n: self.term(T, table(n), mu, x)))

    def holds(self, F: Expr) -> Expr:
        return exists(lambda N, T: all_of(natural(N), natural(T), self.spanned(N, T, F)))

    def constant(self, value: Value) -> Expr:
        """Some member of the family is this constant."""
        return exists(lambda p: forall(lambda mu, x: self.gamma(p, mu, x) == value, *ARGUMENTS), ROW)


def algebra(c: Context, gamma: Expr | None = None, Omega: Expr | None = None) -> Algebra:
    """Define the sums of products of a family, by default an arbitrary one; with Ω, as functions on P(Ω) × Ω."""
    family = c.parameter("gamma", Maps(ROW, MAP)) if gamma is None else gamma
    parts = Algebra(family, products(c), family)
    tokens = ROW if Omega is None else Omega.space.parts[0]

    def spanned(N: Expr, T: Expr, F: Expr) -> Expr:
        def lists(table: Expr) -> Expr:
            total = parts.total(N, T, table)
            return (
                agree(F, total)
                if Omega is None
                else throughout(Omega, lambda mu, x: F(mu, x) == total(mu, x))
            )

        return exists(lists, Maps(Reals(), Reals(), family.space.parts[0]))

    maps = Maps(Measures(tokens), tokens, Reals())
    return Algebra(family, parts.product, c.define("spanned", Lambda(spanned, Reals(), Reals(), maps)))


def agree(F: Body, G: Body) -> Expr:
    return forall(lambda mu, x: F(mu, x) == G(mu, x), *ARGUMENTS)


def sizes_of(c: Context, member: Fact, suffix: str = "") -> tuple[Expr, Expr, Fact]:
    """N and T of a member of the algebra, and the fact that it is spanned with them."""
    (N, T), parts = c.obtain_all(member, "N" + suffix, "T" + suffix)
    return N, T, parts[2]


@lemma
def products_agree(c: Context) -> None:
    """Equal factors have equal products."""
    product, T, f, g = products(c), c.size("T", min=0), c.data("f", ROW), c.data("g", ROW)
    equal = c.assume(every(T, lambda t: f(t) == g(t)))
    c.claim(product(T, f) == product(T, g))

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= T):
            c.have(product(k + 1, f) == product(k + 1, g), by=[equal(k), hypothesis()])

    c.induct(lambda k: implies(k <= T, product(k, f) == product(k, g)), step)(T)


@lemma
def one_more_factor(c: Context) -> None:
    """Every product can take one more factor."""
    A, (N, T) = algebra(c), c.sizes("N T", min=0)
    F, G, p = c.data("F", MAP), c.data("G", MAP), c.data("p", ROW)
    given, result = map(c.assume, (A.spanned(N, T, F), agree(G, lambda mu, x: F(mu, x) * A.gamma(p, mu, x))))
    c.claim(A.spanned(N, T + 1, G))
    table, formula = c.obtain(c.meaning(given), "table")
    by_factor = Lambda(lambda t, n: table(n, t))
    longer, parts = joined(c, "longer", T, by_factor, Lambda(lambda t, n: p))
    last = parts[1](0)
    with c.fix("mu", ARGUMENTS[0]) as mu, c.fix("x", ROW) as x, c.fix("n") as n:
        new, old = (Lambda(lambda t, s=s: A.gamma(s(t, n), mu, x), Reals()) for s in (longer, by_factor))
        same = c.use(products_agree, f=new, g=old, by=parts[0])
        terms = c.have(
            A.product(T + 1, new) == A.product(T, old) * A.gamma(p, mu, x),
            by=[same, last],
            unfold=[A.product],
        )
    c.by_definition(A.spanned(N, T + 1, G), Lambda(lambda n, t: longer(t, n)), by=[result, formula, terms])


@lemma
def sums_join(c: Context) -> None:
    """Sums of products of one length add up."""
    A, (N, M), T = algebra(c), c.sizes("N M", min=0), c.parameter("T")
    F, G, H = (c.data(name, MAP) for name in "FGH")
    first, second = map(c.assume, (A.spanned(N, T, F), A.spanned(M, T, G)))
    result = c.assume(agree(H, lambda mu, x: F(mu, x) + G(mu, x)))
    c.claim(A.spanned(N + M, T, H))
    (early, left), (late, right) = c.obtain(c.meaning(first), "early"), c.obtain(c.meaning(second), "late")
    table, parts = joined(c, "table", N, early, late)
    with c.fix("mu", ARGUMENTS[0]) as mu, c.fix("x", ROW) as x:
        split = c.use(split_sum, m=N, n=M, f=Lambda(lambda n: A.term(T, table(n), mu, x)))
        c.have(H(mu, x) == A.total(N + M, T, table)(mu, x), by=[result, left, right, split, parts], unfold=[])
    c.by_definition(A.spanned(N + M, T, H), table)


@lemma
def members_are_spanned(c: Context) -> None:
    """A member of the family is a sum of one product of one factor."""
    A, F, p = algebra(c), c.data("F", MAP), c.data("p", ROW)
    member = c.assume(agree(F, A.gamma(p)))
    c.claim(A.spanned(1, 1, F))
    table = Lambda(lambda n, t: p)
    c.have(agree(F, A.total(1, 1, table)), by=member, unfold=[A.product])
    c.by_definition(A.spanned(1, 1, F), table)


@lemma
def pad_with_ones(c: Context) -> None:
    """Products can be made longer."""
    A, (N, T, more), F = algebra(c), c.sizes("N T more", min=0), c.data("F", MAP)
    has_one = c.assume(A.constant(1))
    c.assume(A.spanned(N, T, F))
    c.claim(A.spanned(N, T + more, F))
    p, one = c.obtain(has_one, "p")
    c.have(agree(F, lambda mu, x: F(mu, x) * A.gamma(p, mu, x)), by=one, unfold=[])
    longer = c.induct(
        lambda k: A.spanned(N, T + k, F), lambda k, _: c.use(one_more_factor, T=T + k, G=F, p=p), unfold=[]
    )
    longer(more)


@lemma
def pad_with_zeros(c: Context) -> None:
    """Sums can be made longer, if the products are not empty."""
    A, (N, T, more), F = algebra(c), c.sizes("N T more", min=0), c.data("F", MAP)
    has_zero = c.assume(A.constant(0))
    c.assume(A.spanned(N, T + 1, F))
    c.claim(A.spanned(N + more, T + 1, F))
    p, zero = c.obtain(has_zero, "p")
    nothing, table = as_map(lambda mu, x: 0), Lambda(lambda n, t: p)
    c.have(agree(nothing, A.total(more, T + 1, table)), by=zero, unfold=[A.product])
    c.by_definition(A.spanned(more, T + 1, nothing), table)
    c.use(sums_join, M=more, T=T + 1, G=nothing, H=F)


@lemma
def algebra_adds(c: Context) -> None:
    """The algebra is closed under sums."""
    A, F, G = algebra(c), c.data("F", MAP), c.data("G", MAP)
    c.assume(A.constant(1))
    first, second = map(c.assume, (A.holds(F), A.holds(G)))
    total = as_map(lambda mu, x: F(mu, x) + G(mu, x))
    c.claim(A.holds(total))
    (N, T, _), (M, S, _) = sizes_of(c, first), sizes_of(c, second, "_G")
    c.use(pad_with_ones, N=N, T=T, more=S)
    c.use(pad_with_ones, N=M, T=S, more=T, F=G)
    c.use(sums_join, N=N, M=M, T=T + S, H=total)
    c.exhibit(A.holds(total), N + M, T + S, unfold=[])


@lemma
def times_a_product(c: Context) -> None:
    """Every product can take the factors of another."""
    A, (N, T, S), F, factors = (
        algebra(c),
        c.sizes("N T S", min=0),
        c.data("F", MAP),
        c.data("factors", FACTORS),
    )
    given = c.assume(A.spanned(N, T, F))

    def scaled(k: Value) -> Expr:
        return as_map(lambda mu, x: F(mu, x) * A.term(k, factors, mu, x))

    c.claim(A.spanned(N, T + S, scaled(S)))
    table, formula = c.obtain(c.meaning(given), "table")
    c.have(agree(scaled(0), A.total(N, T, table)), by=formula, unfold=[A.product])
    c.by_definition(A.spanned(N, T, scaled(0)), table)

    def step(k: Expr, _: Fact) -> None:
        following = agree(scaled(k + 1), lambda mu, x: scaled(k)(mu, x) * A.gamma(factors(k), mu, x))
        c.have(following, unfold=[A.product])
        c.use(one_more_factor, T=T + k, F=scaled(k), G=scaled(k + 1), p=factors(k))

    c.induct(lambda k: A.spanned(N, T + k, scaled(k)), step, unfold=[])(S)


@lemma
def algebra_multiplies(c: Context) -> None:
    """The algebra is closed under products."""
    A, F, G = algebra(c), c.data("F", MAP), c.data("G", MAP)
    first, second = map(c.assume, (A.holds(F), A.holds(G)))
    both = as_map(lambda mu, x: F(mu, x) * G(mu, x))
    c.claim(A.holds(both))
    (N, T, _), (M, S, spanned) = sizes_of(c, first), sizes_of(c, second, "_G")
    table, formula = c.obtain(c.meaning(spanned), "table")

    def partial(k: Value) -> Expr:
        return as_map(lambda mu, x: F(mu, x) * A.total(k, S, table)(mu, x))

    def step(k: Expr, _: Fact) -> None:
        c.use(times_a_product, N=N, T=T, S=S, factors=table(k))
        term = as_map(lambda mu, x: F(mu, x) * A.term(S, table(k), mu, x))
        c.have(agree(partial(k + 1), lambda mu, x: partial(k)(mu, x) + term(mu, x)), unfold=[])
        c.axiom("natural_closure", N, k)()
        c.use(sums_join, N=N * k, M=N, T=T + S, F=partial(k), G=term, H=partial(k + 1))

    c.by_definition(A.spanned(0, T + S, partial(0)), table)
    whole = c.induct(lambda k: A.spanned(N * k, T + S, partial(k)), step, unfold=[])(M)
    long_table, long_formula = c.obtain(c.meaning(whole), "long_table")
    with c.fix("mu", ARGUMENTS[0]) as mu, c.fix("x", ROW) as x:
        c.have(
            both(mu, x) == A.total(N * M, T + S, long_table)(mu, x),
            by=[formula(mu, x), long_formula(mu, x)],
            unfold=[],
        )
    c.by_definition(A.spanned(N * M, T + S, both), long_table)
    c.axiom("natural_closure", N, M)()
    c.exhibit(A.holds(both), N * M, T + S, unfold=[])
