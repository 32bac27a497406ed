"""Finite families: splitting a sum, joining two families, and making finitely many choices."""

from functools import cache

from certificates.logic.notation import ZERO, lam
from certificates.logic.spaces import whole
from certificates.logic.terms import REAL, Sort, Term
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Lambda,
    Lemma,
    Maps,
    Propositions,
    Reals,
    Sum,
    every,
    exists,
    forall,
    identical,
    implies,
    indicator,
    lemma,
)
from symbolic.language.expressions import Value, lift


@lemma
def split_sum(c: Context) -> None:
    """A sum splits into its first m terms and the rest."""
    (m, n), f = c.sizes("m n", min=0), c.data("f", Maps(Reals(), Reals()))
    c.claim(Sum(m + n, f) == Sum(m, f) + Sum(n, lambda j: f(m + j)))
    c.induct(lambda k: Sum(m + k, f) == Sum(m, f) + Sum(k, lambda j: f(m + j)))


@lemma
def term_at_most_sum(c: Context) -> None:
    """No term is larger in size than the sum of the sizes."""
    n, f = c.size("n", min=0), c.data("f", Maps(Reals(), Reals()))
    total = Sum(n, lambda j: abs(f(j)))
    c.claim(every(n, lambda i: abs(f(i)) <= total))
    with c.fix("i", below=n) as i:
        c.summed(every(n, lambda j: indicator(j == i) * abs(f(j)) <= abs(f(j))))
        c.have(Sum(n, lambda j: indicator(j == i) * abs(f(j))) == abs(f(i)))
        c.have(abs(f(i)) <= total)


def _blend(condition: Expr, first: Term, second: Term) -> Term:
    if first.sort == REAL:
        return indicator(condition).term * first + indicator(~condition).term * second
    return lam(lambda at: _blend(condition, first(at), second(at)), first.sort[1])


@lemma
def families_join(c: Context, sort: Sort = REAL) -> None:
    """One family can follow the first n members of another."""
    families = Maps(Reals(), whole(sort))
    n, f, g = c.parameter("n"), c.data("f", families), c.data("g", families)

    def joins(h: Expr) -> Expr:
        early = forall(lambda i: implies(i < n, identical(h(i), f(i))))
        return early & forall(lambda j: implies(j >= 0, identical(h(n + j), g(j))))

    c.claim(exists(joins, families))
    c.exhibit(exists(joins, families), Lambda(lambda i: _blend(i < n, f(i).term, g(i - n).term)))


@cache
def _families_join(sort: Sort) -> Lemma:
    return families_join.variant(families_join.id, sort=sort)


def joined(c: Context, name: str, n: Value, first: Expr, second: Expr) -> tuple[Expr, Fact]:
    """The family h with h(i) = first(i) for i < n, and h(n + j) = second(j)."""
    exists_joined = c.use(_families_join(first.term.sort[2]), n=lift(n), f=first, g=second)
    return c.obtain(exists_joined, name, first.space)


@lemma
def finite_choice(c: Context, sort: Sort = REAL) -> None:
    """Finitely many choices can be made at once."""
    n, values = c.size("n", min=0), whole(sort)
    fits = c.parameter("fits", Maps(Reals(), values, Propositions))
    each = c.assume(every(n, lambda i: exists(fits(i), values)))

    def chosen(k: Expr) -> Expr:
        return exists(lambda f: every(k, lambda i: fits(i, f(i))), Maps(Reals(), values))

    c.claim(chosen(n))
    c.exhibit(chosen(lift(0)), lam(lambda _: _zero(sort)))

    def step(k: Expr, hypothesis: Fact) -> None:
        with c.suppose(k + 1 <= n):
            (f, earlier), (value, _) = c.obtain(hypothesis(), "f"), c.obtain(each(k), "value")
            g, parts = joined(c, "g", k, f, Lambda(lambda _: value, Reals()))
            with c.fix("i", below=k + 1) as i:
                c.have(fits(i, g(i)), by=[earlier, parts[0], parts[1](0)], cases=[i < k])
            c.exhibit(chosen(k + 1), g)

    c.induct(lambda k: implies(k <= n, chosen(k)), step)(n)


def _zero(sort: Sort) -> Term:
    return ZERO if sort == REAL else lam(lambda _: _zero(sort[2]), sort[1])
