"""Polynomial equations are solved by elimination, and polynomials are split into factors whose signs decide theirs."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from certificates.logic.kernel import Theorem
from certificates.logic.normal import (
    UNIT,
    Monomial,
    Polynomial,
    multiply,
    normal,
    polynomial,
    polynomial_term,
)
from certificates.logic.notation import ONE, eq, times
from certificates.logic.terms import Term, subterms
from symbolic.tactics.algebra import atoms_of, degree, factors, quotient
from symbolic.tactics.problem import Problem, problems
from symbolic.tactics.prover import Prover
from symbolic.tactics.rows import Row, added, by_combination, combined, row_of, scaled
from symbolic.tactics.rules import axiom
from symbolic.tactics.session import Session
from symbolic.tactics.theory import all_atoms, is_comparison

MAX_ATOMS = 10
MAX_BASIS = 30
MAX_TERMS = 80

Order = Callable[[Monomial], list[int]]


def _remainder(
    poly: Polynomial, basis: list[Row], order: Order, session: Session
) -> tuple[Polynomial, list[tuple[Row, Polynomial]]]:
    """What is left of the polynomial, and the multiples of equations that were added to it."""
    leads, weights = [(row, max(row.poly, key=order)) for row in basis], dict[Row, Polynomial]()
    while True:
        session.tick(10 * len(poly) * (1 + len(basis)))
        steps = ((m, row, lead) for m in sorted(poly, key=order, reverse=True) for row, lead in leads)
        found = next(((m, row, lead) for m, row, lead in steps if quotient(m, lead) is not None), None)
        if found is None:
            return poly, list(weights.items())
        monomial, row, lead = found
        weight = {quotient(monomial, lead) or (): -poly[monomial] / row.poly[lead]}
        poly, weights[row] = added(poly, multiply(weight, row.poly)), added(weights.get(row, {}), weight)


def _reduced(row: Row, basis: list[Row], order: Order, session: Session) -> Row:
    rest, weights = _remainder(row.poly, basis, order, session)
    return combined(row.op, rest, [(row, UNIT), *weights]) if weights else row


def _crossed(first: Row, second: Row, order: Order) -> Row | None:
    """The combination in which the leading terms cancel, if they have an atom in common."""
    a, b = max(first.poly, key=order), max(second.poly, key=order)
    shared = tuple((atom, min(power, dict(b)[atom])) for atom, power in a if atom in dict(b))
    if not shared:
        return None
    parts = [
        (first, {quotient(b, shared) or (): 1 / first.poly[a]}),
        (second, {quotient(a, shared) or (): -1 / second.poly[b]}),
    ]
    return combined("eq", added(*(multiply(row.poly, weight) for row, weight in parts)), parts)


def _basis(equations: list[Row], order: Order, session: Session) -> list[Row]:
    """Buchberger's algorithm, cut short at the limits. Each equation found carries its proof."""
    basis: list[Row] = []
    pending = list(equations)
    for _ in range(10 * MAX_BASIS):
        if not pending or len(basis) > MAX_BASIS:
            break
        pending.sort(key=lambda row: order(max(row.poly, key=order, default=())), reverse=True)
        row = _reduced(pending.pop(), basis, order, session)
        if row.poly and len(row.poly) <= MAX_TERMS:
            lead = max(row.poly, key=order)
            stale = [old for old in basis if quotient(max(old.poly, key=order), lead) is not None]
            basis = [old for old in basis if old not in stale]
            pending += [*stale, *filter(None, (_crossed(row, old, order) for old in basis))]
            basis.append(row)
    return [_reduced(row, [other for other in basis if other is not row], order, session) for row in basis]


def _relations(problem: Problem) -> Iterator[Theorem]:
    """The equations that make a reciprocal, a root or an absolute value what it is."""
    for atom in (part for part in subterms(*problem.atoms(problem.facts)) if not part.loose):
        if atom.op in ("inv", "sqrt", "abs"):
            (a,) = atom.args
            sides = {"inv": (a * atom, ONE), "sqrt": (atom * atom, a), "abs": (atom * atom, a * a)}[atom.op]
            yield from filter(None, [problem.knowledge.quickly(eq(*sides))])


def _factored(poly: Polynomial, problem: Problem) -> Iterator[Theorem]:
    if len(poly) > MAX_TERMS or max(map(degree, poly), default=0) < 2:
        return
    problem.session.tick(1000 + 200 * len(poly))
    parts = [polynomial_term(factor) for factor, power in factors(poly) for _ in range(power)]
    for position in range(1, len(parts)):
        yield problem.knowledge.library.instance("sign-of-product", times(*parts[:position]), parts[position])
    for factor in dict.fromkeys(parts):
        yield from _definite(polynomial(factor), problem)


def _definite(poly: Polynomial, problem: Problem) -> Iterator[Theorem]:
    """For a quadratic in one atom, the square that completes it."""
    if len(atoms := atoms_of(poly)) == 1 and max(map(degree, poly)) == 2:
        shift = poly.get(((atoms[0], 1),), Fraction(0)) / (2 * poly[((atoms[0], 2),)])
        yield axiom("square_nonnegative", atoms[0] + shift)


def _by_algebra(problem: Problem) -> Theorem | None:
    session, own = problem.session, problem.atoms()
    rows = [row for row in map(row_of, [*problem.facts, *_relations(problem)]) if row]
    equations = [row for row in rows if row.op == "eq"]
    atoms = list(dict.fromkeys(atom for row in equations for atom in atoms_of(row.poly)))
    comparisons = [
        polynomial(a.args[1]) for a in all_atoms(normal(problem.form), session) if is_comparison(a)
    ]
    # The atoms to eliminate come first: those that the goal lacks, and reciprocals and roots before the others.
    atoms.sort(key=lambda atom: (atom in own and atom.op not in ("inv", "sqrt"), -atom.depth))
    turns = range(min(len(atoms), 3)) if len(atoms) <= MAX_ATOMS else ()
    for ranking in [
        [*atoms[: len(atoms) - 1 - k], *atoms[len(atoms) - k :], atoms[-1 - k]] for k in turns
    ] or [[]]:

        def order(monomial: Monomial, ranking: list[Term] = ranking) -> list[int]:
            return [*(dict(monomial).get(atom, 0) for atom in ranking), degree(monomial)]

        basis = _basis(equations, order, session) if ranking else []
        facts, polys = [row.theorem for row in basis], [row.poly for row in basis]
        for poly in (*comparisons, *(row.poly for row in rows if row.op != "eq")):
            rest, weights = _remainder(poly, basis, order, session)
            polys.append(rest)
            if weights:
                multiples = [(row.theorem, polynomial_term(scaled(weight, -1))) for row, weight in weights]
                facts.append(by_combination(eq(polynomial_term(rest), polynomial_term(poly)), multiples))
        facts += [fact for poly in polys for fact in _factored(poly, problem)]
        if facts and (found := problem.decide(facts, 2)):
            return found
    return None


def by_algebra(prover: Prover, goal: Term) -> Theorem | None:
    return next(filter(None, map(_by_algebra, problems(prover, goal))), None)
