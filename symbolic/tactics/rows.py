"""Polynomial constraints whose proofs are built only if they are used, and the search for Farkas multipliers."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from certificates.logic.kernel import Theorem
from certificates.logic.normal import (
    Monomial,
    Polynomial,
    collect,
    multiply,
    normal,
    polynomial,
    polynomial_term,
)
from certificates.logic.notation import FALSE, ZERO, eq
from certificates.logic.terms import REAL, Operand, Term, make
from symbolic.tactics.rules import assume, axiom, detach, farkas, logic
from symbolic.tactics.session import Session
from symbolic.tactics.smt import SMT_RELATIONS, smt_number, smt_values


@dataclass(frozen=True, eq=False)
class Row:
    """0 ≤ poly, 0 < poly or 0 = poly, as `op` is le, lt or eq."""

    op: str
    poly: Polynomial
    justify: Callable[[], Sequence[Theorem]]
    """Theorems from which it follows propositionally."""

    @cached_property
    def term(self) -> Term:
        return polynomial_term(self.poly)

    @cached_property
    def signs(self) -> list[tuple[Monomial, bool]]:
        """The signs that its monomials can have in a weighted sum. An equation's can have both."""
        signed = [(monomial, value.numerator > 0) for monomial, value in self.poly.items() if monomial]
        return signed + [(monomial, not sign) for monomial, sign in signed if self.op == "eq"]

    @cached_property
    def formula(self) -> Term:
        return make(self.op, ZERO, self.term)

    @cached_property
    def theorem(self) -> Theorem:
        return logic(self.formula, *self.justify())


def scaled(poly: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: value * factor for monomial, value in poly.items()} if factor else {}


def added(*polys: Polynomial) -> Polynomial:
    return collect(part for poly in polys for part in poly.items())


def literal_row(atom: Term, holds: bool) -> Row:
    """From a comparison in normal form, taken as an assumption. It must not be a false equation."""
    poly = polynomial(atom.args[1])
    literal = atom if holds else make("not", atom)
    return Row(atom.op if holds else "lt", poly if holds else scaled(poly, -1), lambda: [assume(literal)])


def row_of(theorem: Theorem) -> Row | None:
    """If it is a comparison of numbers."""
    formula = normal(theorem.conclusion)
    while formula.op == "not" and formula.args[0].op == "not":
        formula = formula.args[0].args[0]
    if formula.op in ("le", "eq") and formula.args[0].sort == REAL:
        return Row(formula.op, polynomial(formula.args[1]), lambda: [theorem])
    if formula.op == "not" and formula.args[0].op == "le":
        return Row("lt", scaled(polynomial(formula.args[0].args[1]), -1), lambda: [theorem])
    return None


def by_combination(goal: Term, weighted: Sequence[tuple[Theorem, Operand]]) -> Theorem:
    """A comparison whose two sides differ by that combination of the theorems' sides, up to a constant."""
    left, right = goal.args
    premises = [theorem for theorem, _ in weighted]
    parts = [(theorem.conclusion, weight) for theorem, weight in weighted]
    if goal.op != "eq":
        denial = right < left if goal.op == "le" else right <= left
        return logic(goal, farkas([*parts, (denial, 1)]), *premises)
    below, above = (
        farkas([*parts, (right < left, 1)]),
        farkas([*((p, -w) for p, w in parts), (left < right, 1)]),
    )
    return logic(eq(left, right), below, above, axiom("antisymmetry", left, right), *premises)


def combined(op: str, poly: Polynomial, parts: Sequence[tuple[Row, Polynomial]]) -> Row:
    """The row that is the sum of these multiples of rows."""

    def justify() -> list[Theorem]:
        weighted = [(row.theorem, polynomial_term(weight)) for row, weight in parts]
        return [by_combination(make(op, ZERO, polynomial_term(poly)), weighted)]

    return Row(op, poly, justify)


def times_anything(equation: Row, factor: Polynomial) -> Row:
    return combined("eq", multiply(equation.poly, factor), [(equation, factor)])


def weak(row: Row) -> Theorem:
    return row.theorem if row.op == "le" else by_combination(row.term >= 0, [(row.theorem, 1)])


def product(first: Row, second: Row) -> Row:
    if "eq" in (first.op, second.op):
        return times_anything(first, second.poly) if first.op == "eq" else times_anything(second, first.poly)
    strict = first.op == second.op == "lt"

    def justify() -> list[Theorem]:
        if strict:
            return [detach(axiom("product_positive", first.term, second.term), first.theorem, second.theorem)]
        return [detach(axiom("product_nonnegative", first.term, second.term), weak(first), weak(second))]

    return Row("lt" if strict else "le", multiply(first.poly, second.poly), justify)


def pinched(above: Row, below: Row) -> Row:
    return Row(
        "eq", above.poly, lambda: [axiom("antisymmetry", ZERO, above.term), above.theorem, below.theorem]
    )


def square(poly: Polynomial) -> Row:
    return Row("le", multiply(poly, poly), lambda: [axiom("square_nonnegative", polynomial_term(poly))])


def _usable(rows: Sequence[Row]) -> list[Row]:
    """Drop each row with a monomial that no other row can cancel."""
    current = list(rows)
    while True:
        offered = Counter(itertools.chain.from_iterable(row.signs for row in current))
        kept = [
            row
            for row in current
            if all(
                offered[m, not sign] + (row.op == "eq") * (offered[m, sign] - 2) > 0 for m, sign in row.signs
            )
        ]
        if len(kept) == len(current):
            return kept
        current = kept


def multipliers(rows: Sequence[Row], session: Session) -> list[tuple[Row, Fraction]] | None:
    """Weights under which the rows add up to an absurdity."""
    session.tick()
    rows = _usable(rows)
    if not rows:
        return None
    columns: dict[Monomial, list[str]] = defaultdict(list)
    script = ["(push)"]
    for i, row in enumerate(rows):
        script.append(f"(declare-const y{i} Real)" + (f"(assert (>= y{i} 0.0))" if row.op != "eq" else ""))
        for monomial, value in row.poly.items():
            columns[monomial].append(f"(* {smt_number(value)} y{i})")
    constant = f"(+ 0.0 0.0 {' '.join(columns.pop((), []))})"
    strict = " ".join(f"y{i}" for i, row in enumerate(rows) if row.op == "lt")
    script += [f"(assert (= 0.0 (+ 0.0 {' '.join(column)})))" for column in columns.values()]
    script.append(
        f"(assert (<= {constant} 0.0)) (assert (= (+ 0.0 {strict} (- {constant})) 1.0)) (check-sat)"
    )
    try:
        if session.ask("".join(script)) != "sat":
            return None
        values = smt_values(session.ask(f"(get-value ({' '.join(f'y{i}' for i in range(len(rows)))}))"))
    finally:
        session.tell("(pop)")
    return [(rows[i], value) for i, value in values.items()]


class Feasibility:
    """Quick questions, without proof, about what a growing set of rows rules out. A session has one at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._names: dict[Monomial, str] = {}
        self._learned = 0
        session.tell("(pop) (push)", scratch=True)

    def _assertion(self, op: str, poly: Polynomial) -> str:
        for monomial in poly:
            if monomial and monomial not in self._names:
                self._names[monomial] = f"m{len(self._names)}"
                self._session.tell(f"(declare-const {self._names[monomial]} Real)", scratch=True)
        terms = " ".join(f"(* {smt_number(value)} {self._names.get(m, '1.0')})" for m, value in poly.items())
        return f"(assert ({SMT_RELATIONS[op]} 0.0 (+ 0.0 0.0 {terms})))"

    def learn(self, rows: Sequence[Row]) -> None:
        """`rows` starts with those learned before."""
        script = "".join([self._assertion(row.op, row.poly) for row in rows[self._learned :]])
        self._session.tell(script, scratch=True)
        self._learned = len(rows)

    def excludes(self, op: str, poly: Polynomial) -> bool:
        return (
            self._session.ask(f"(push) {self._assertion(op, poly)} (check-sat) (pop)", scratch=True)
            == "unsat"
        )


def absurdity(weighted: Sequence[tuple[Row, Fraction]]) -> Theorem:
    return logic(
        FALSE, farkas((row.formula, weight) for row, weight in weighted), *(r.theorem for r, _ in weighted)
    )
