"""From Σb² ≤ 0 to b = 0 in every entry. A program could use the first only with an unbounded weight."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from certificates.logic.kernel import Theorem
from certificates.logic.normal import Monomial, Polynomial, merge, multiply, polynomial, polynomial_term
from certificates.logic.notation import ZERO, eq, negation
from certificates.logic.terms import substitute
from symbolic.tactics.algebra import ONE, completed_squares, quotient
from symbolic.tactics.rows import Row, added, combined, product, scaled, square
from symbolic.tactics.rules import assume, discharge, farkas, logic
from symbolic.tactics.squares.indices import Fact, Index, below_sum, views
from symbolic.tactics.squares.stated import Stated, apart

MAX_TERMS = 12

WeightedSquares = list[tuple[Fraction, Polynomial]]


def _decomposed(poly: Polynomial) -> WeightedSquares | None:
    found = []
    for part in completed_squares(poly):
        pivot = next(iter(part))
        found.append((poly[merge(pivot, pivot)], part))
        poly = added(poly, scaled(multiply(part, part), -found[-1][0]))
    return None if poly else found


def _zero(
    row: Row, direction: int, scale: Row, squares: WeightedSquares, own: int, *indices: Index
) -> list[Theorem]:
    """direction·row says that scale times the sum of the squares is at most 0."""
    entry, running = indices
    moved = [
        (w, square(polynomial(substitute(polynomial_term(b), {entry.name: running.name}))))
        for w, b in squares
    ]
    summand = combined("le", added(*(scaled(s.poly, w) for w, s in moved)), [(s, {(): w}) for w, s in moved])
    rest = product(scale, Stated.of(below_sum(summand.theorem, running, assume(entry.guard))))
    nonzero = negation(eq(ZERO, polynomial_term(squares[own][1])))
    terms = [
        product(scale, apart(assume(nonzero)) if k == own else square(b)) for k, (_, b) in enumerate(squares)
    ]
    weighted = [
        (row, Fraction(direction)),
        (rest, ONE),
        *((term, w) for term, (w, _) in zip(terms, squares, strict=True)),
    ]
    absurd = farkas((each.theorem.conclusion, weight) for each, weight in weighted)
    return [discharge(nonzero, logic(nonzero.args[0], absurd, *(each.theorem for each, _ in weighted)))]


def vanishing(row: Row, indices: Sequence[Index], sign_of: Callable[[Monomial], Row | None]) -> list[Fact]:
    if row.op == "lt" or not 0 < len(row.poly) <= MAX_TERMS:
        return []
    first, *others = row.poly
    common = tuple((a, p) for a, p in first if a.op != "sum" and all(dict(m).get(a, 0) >= p for m in others))
    for entry in (index for index in indices if not index.rank):
        opened = [(views(quotient(m, common) or (), (entry,)), value) for m, value in row.poly.items()]
        for direction in (1, -1)[: 1 + (row.op == "eq")] if all(found for found, _ in opened) else ():
            squares = _decomposed({found[0]: -direction * value for found, value in opened})
            if squares and (scale := sign_of(common)) and scale.op == "lt":
                running = next(index for index in indices if index.size is entry.size and index.rank)
                zero = partial(_zero, row, direction, scale, squares)
                return [
                    Fact(Row("eq", b, partial(zero, own, entry, running)), frozenset([entry]))
                    for own, (_, b) in enumerate(squares)
                ]
    return []
