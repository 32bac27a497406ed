"""Sums of symbolic size, opened at an index and closed again. The normal form does the symmetrisation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from certificates.logic.kernel import Theorem
from certificates.logic.normal import Monomial, factors_of, merge, monomial_term, polynomial
from certificates.logic.notation import ZERO, eq, indicator, is_index, times
from certificates.logic.terms import Term, abstract, fresh, make, substitute
from certificates.logic.work import remembered
from symbolic.tactics.algebra import quotient
from symbolic.tactics.rows import Row, by_combination, weak
from symbolic.tactics.rules import axiom, discharge, farkas, generalize, logic, specialize
from symbolic.tactics.squares.stated import Stated, gap


class Index(NamedTuple):
    """A variable that runs below a size. `rank` tells apart those of one size."""

    name: Term
    size: Term
    rank: int

    @property
    def guard(self) -> Term:
        return is_index(self.name, self.size)


Indices = tuple[Index, ...]


class Fact(NamedTuple):
    """A row that holds wherever its indices are in range."""

    row: Row
    indices: frozenset[Index] = frozenset()

    @property
    def ordered(self) -> Indices:
        return tuple(sorted(self.indices, key=lambda index: (index.size.key, index.rank)))


def _summands(atom: Term, index: Index) -> Iterator[Term]:
    """Each way to write a multiple sum as the sum of something over the index."""
    size, summand = atom.args
    if size is index.size:
        yield summand(index.name)
    outer = fresh()
    factors = factors_of(summand(outer))
    for position, factor in enumerate(factors):
        if factor.op == "sum":
            for inner in _summands(factor, index):
                body = times(*factors[:position], inner, *factors[position + 1 :])
                yield make("sum", size, abstract(outer, body))


@remembered
def _opened(atom: Term, index: Index) -> list[Monomial]:
    return list(dict.fromkeys(monomial for part in _summands(atom, index) for monomial in polynomial(part)))


def views(monomial: Monomial, indices: Indices) -> list[Monomial]:
    """The monomials whose sum over the indices is this one."""
    found = [monomial]
    for index in indices:
        found = [
            merge(inside, quotient(whole, ((atom, 1),)) or ())
            for whole in found
            for atom, _ in whole
            if atom.op == "sum"
            for inside in _opened(atom, index)
        ]
    return list(dict.fromkeys(found))


def sum_over(indices: Indices, term: Term) -> Term:
    for index in reversed(indices):
        term = make("sum", index.size, abstract(index.name, term))
    return term


@remembered
def _closed(varying: Monomial, indices: Indices) -> Monomial:
    (monomial,) = polynomial(sum_over(indices, monomial_term(varying)))
    return monomial


def closed(monomial: Monomial, indices: Indices) -> Monomial:
    """Its sum over the indices."""
    if not indices:
        return monomial
    names = {index.name for index in indices}
    varying = tuple(factor for factor in monomial if not names.isdisjoint(factor[0].free))
    return merge(_closed(varying, indices), tuple(f for f in monomial if names.isdisjoint(f[0].free)))


def summed(theorem: Theorem, indices: Indices) -> Theorem:
    """From a ≤ b or a = b at the indices, to 0 ≤ Σ(b − a) or 0 = Σ(b − a)."""
    for index in reversed(indices):
        op, summand = theorem.conclusion.op, abstract(index.name, gap(theorem.conclusion))
        law = "sum_monotone" if op == "le" else "sum_congruence"
        theorem = logic(
            make(op, ZERO, make("sum", index.size, summand)),
            axiom(law, index.size, abstract(index.name, ZERO), summand),
            generalize([index.name], discharge(index.guard, theorem)),
        )
    return theorem


def total(row: Row, indices: Indices) -> Row:
    """The row, summed over the indices."""
    return Stated.of(summed(row.theorem if row.op == "eq" else weak(row), indices)) if indices else row


def below_sum(sign: Theorem, index: Index, place: Theorem) -> Theorem:
    """From 0 ≤ f(i) at the index and `is_index(k, size)`, to 0 ≤ Σf − f(k)."""
    term, k = gap(sign.conclusion), place.conclusion.args[0].args[0]
    flag = indicator(eq(index.name, k))
    cases = axiom("indicator_cases", flag.args[0])
    others = logic(
        (1 - flag) * term >= 0,
        sign,
        cases,
        axiom("product_nonnegative", 1 - flag, term),
        *(farkas([(eq(flag, value), 1), (flag > 1, 1)]) for value in (0, 1)),
    )
    summand = abstract(index.name, term)
    pick = axiom("sum_pick", index.size, k, summand)
    parts = [(summed(others, (index,)), 1), (logic(pick.conclusion.args[1], pick, place), -1)]
    return by_combination(make("sum", index.size, summand) - summand(k) >= 0, parts)


def at_place(fact: Fact, place: Theorem) -> Fact:
    """A fact with one index, at a value k with `is_index(k, size)`."""
    ((index,), k) = fact.indices, place.conclusion.args[0].args[0]

    def justify() -> list[Theorem]:
        return [specialize(generalize([index.name], discharge(index.guard, fact.row.theorem)), k), place]

    return Fact(Row(fact.row.op, polynomial(substitute(fact.row.term, {index.name: k})), justify))


def are_canonical(indices: Iterable[Index]) -> bool:
    """Whether, of each size, they are the first."""
    taken = {(index.size, index.rank) for index in indices}
    return all(not rank or (size, rank - 1) in taken for size, rank in taken)
