"""Theorems as rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from certificates.logic.kernel import Theorem
from certificates.logic.normal import UNIT, normal, polynomial
from certificates.logic.notation import ZERO
from certificates.logic.terms import Term
from symbolic.tactics.rows import Row, added, product, scaled
from symbolic.tactics.rules import axiom, logic
from symbolic.tactics.theory import is_comparison


def gap(comparison: Term) -> Term:
    left, right = comparison.args
    return right if left is ZERO else right - left


@dataclass(frozen=True, eq=False)
class Stated(Row):
    """A row that keeps the comparison as it was written, so that a certificate need not spell it out."""

    source: Theorem

    @staticmethod
    def of(theorem: Theorem) -> "Stated":
        left, right = theorem.conclusion.args
        poly = added(polynomial(right), scaled(polynomial(left), -1))
        return Stated(theorem.conclusion.op, poly, lambda: [theorem], theorem)

    @cached_property
    def formula(self) -> Term:
        return self.source.conclusion

    @cached_property
    def theorem(self) -> Theorem:
        return self.source


def product_of(rows: Sequence[Row]) -> Row:
    return reduce(product, rows) if rows else Row("lt", UNIT, list)


def apart(different: Theorem) -> Row:
    """From a ≠ b to 0 < (b − a)²."""
    left, right = different.conclusion.args[0].args

    def justify() -> list[Theorem]:
        products = (axiom("product_positive", side, side) for side in (right - left, left - right))
        return [different, axiom("antisymmetry", left, right), *products]

    return Row("lt", polynomial((right - left) ** 2), justify)


def row_of(theorem: Theorem) -> Row | None:
    """None unless it compares two numbers."""
    formula = theorem.conclusion
    if formula.op == "lt" or is_comparison(formula):
        return Stated.of(theorem)
    if formula.op == "not" and formula.args[0].op in ("le", "lt"):
        left, right = formula.args[0].args
        return Stated.of(logic(right < left if formula.args[0].op == "le" else right <= left, theorem))
    if formula.op == "not" and is_comparison(formula.args[0]):
        return apart(theorem)
    return Stated.of(logic(normal(formula), theorem)) if is_comparison(normal(formula)) else None
