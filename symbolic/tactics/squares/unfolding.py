"""Bring facts to one form however the iterates are written: defined names go, and so do sums of a few terms."""

from collections.abc import Sequence
from functools import cached_property

from certificates.logic.definitions import Equation
from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal, polynomial
from certificates.logic.notation import ZERO, eq, nat
from certificates.logic.terms import REAL, Term, fresh, spine, subterms
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume, chained, logic, rewritten, right_side, specialize
from symbolic.tactics.simplifier import MAX_UNROLLED, Simplifier


def _is_dimension(total: Term) -> bool:
    """Whether the sum runs over the entries of a map's value."""
    index = fresh()
    return any(
        part.op == "app" and part.args[1] is index and any(arg.sort != REAL for arg in spine(part)[1])
        for part in subterms(total.args[1](index))
    )


class Unfolding:
    def __init__(self, prover: Prover, formulas: Sequence[Term]) -> None:
        self._prover, self._formulas = prover, formulas
        self._known: dict[Term, Theorem | None] = {}
        self._equations = {
            equation.name: equation
            for equation in prover.definitions
            if prover.unfold is None or equation.name in prover.unfold
        }

    @cached_property
    def _dimensions(self) -> set[Term]:
        bodies = [equation.body for equation in self._equations.values()]
        sums = (part for part in subterms(*self._formulas, *bodies) if self._is_short_sum(part))
        return {normal(total.args[0]) for total in sums if _is_dimension(total)}

    @staticmethod
    def _is_short_sum(term: Term) -> bool:
        size = normal(term.args[0]) if term.op == "sum" else term
        return term.op == "sum" and size.op == "num" and size.data <= MAX_UNROLLED

    @cached_property
    def _short_sizes(self) -> set[Term]:
        bodies = [equation.body for equation in self._equations.values()]
        parts = subterms(*self._formulas, *bodies)
        return {normal(part.args[0]) for part in parts if self._is_short_sum(part)} - self._dimensions

    @cached_property
    def _simplifier(self) -> Simplifier:
        return Simplifier(self._prover.knowledge, [])

    def __call__(self, fact: Theorem) -> Theorem:
        fact = self._defined(fact)
        if self._short_sizes and fact.conclusion.op != "forall":
            sizes = (normal(part.args[0]) for part in subterms(fact.conclusion) if part.op == "sum")
            if not self._short_sizes.isdisjoint(sizes):
                return self._defined(self._simplifier.fact(fact))
        return fact

    def _defined(self, fact: Theorem) -> Theorem:
        while equations := self._meanings(fact.conclusion):
            change = rewritten(fact.conclusion, equations, raw=True)
            fact = logic(right_side(change), change, fact)
        return fact

    def _meanings(self, term: Term) -> list[Theorem]:
        if term.free.isdisjoint(self._equations):
            return []
        parts = [part for part in subterms(term) if not part.loose]
        found = [equation for part in parts if (equation := self._closed(part))]
        self._prover.session.tick(30 * len(parts) * (1 + len(found)))
        return found

    def _closed(self, term: Term) -> Theorem | None:
        """⊢ term = its value, with nothing left to unfold."""
        if term not in self._known:
            equation = self._meaning(term)
            while equation and (inside := self._meanings(right_side(equation))):
                equation = chained(equation, rewritten(right_side(equation), inside, raw=True))
            self._known[term] = equation
        return self._known[term]

    def _meaning(self, term: Term) -> Theorem | None:
        if term in self._equations and not self._equations[term].is_step:
            return assume(*self._equations[term].facts())
        if term.op == "app" and not term.loose and term.args[0] in self._equations:
            equation = self._equations[term.args[0]]
            return self._step(term, equation) if equation.is_step else None
        return None

    def _step(self, term: Term, equation: Equation) -> Theorem | None:
        start, step = map(assume, equation.facts())
        if normal(term.args[1]) is ZERO:
            return logic(eq(term, start.conclusion.args[1]), start)
        before = normal(term.args[1] - 1)
        if (
            polynomial(before).get((), 0) < 0
            or (natural := self._prover.knowledge.quickly(nat(before))) is None
        ):
            return None
        return logic(eq(term, equation.body(before)), specialize(step, before), natural)
