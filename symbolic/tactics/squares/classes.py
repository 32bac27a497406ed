"""Other ways to say that a convex function is smooth, turned into the definition by the library's lemmas."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.notation import ONE, sqrt, total
from certificates.logic.terms import REAL, VECTOR, Sort, Term, as_term, function, subterms
from symbolic.tactics.facts import Clause
from symbolic.tactics.index import settled
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import detach
from symbolic.tactics.session import Stuck


class Function(NamedTuple):
    """The variables of the library's lemmas about a smooth function, in their order."""

    size: Term
    f: Term
    g: Term
    L: Term

    def distance(self, u: Term, v: Term) -> Term:
        return total(self.size, lambda i: (u(i) - v(i)) ** 2)


class Description(NamedTuple):
    lemma: str
    spellings: Callable[[Function, Term, Term], list[Term]]


def _lipschitz(it: Function, u: Term, v: Term) -> list[Term]:
    moved, apart = it.distance(it.g(u), it.g(v)), it.distance(u, v)
    return [moved <= it.L**2 * apart, sqrt(moved) <= it.L * sqrt(apart)]


def _interpolates(it: Function, u: Term, v: Term) -> list[Term]:
    excess = it.f(u) - it.f(v) - total(it.size, lambda i: it.g(v, i) * (u(i) - v(i)))
    moved = it.distance(it.g(u), it.g(v))
    return [excess >= moved / (2 * it.L), excess >= moved / it.L / 2, 2 * it.L * excess >= moved]


LIPSCHITZ = Description("lipschitz-gradient-is-smooth", _lipschitz)
"""No finite set of its instances says as much as the definition."""
INTERPOLATION = Description("interpolation-gives-smooth-convex", _interpolates)
"""The definition says no more, but names fewer gradients."""


def _maps(clause: Clause, values: Sort) -> list[Term]:
    found = (name for name in clause.body.free if name.sort == function(VECTOR, values))
    return sorted(found, key=lambda name: name.data)


def _functions(clause: Clause, others: list[Clause]) -> Iterator[Function]:
    """Of which the clause might speak."""
    parts = [part for part in subterms(clause.body) if not part.loose]
    numbers = [part for part in parts if part.sort == REAL and all(name.sort == REAL for name in part.free)]
    for value in [abs(number.data) for number in numbers if number.op == "num" and number.data]:
        numbers += map(as_term, (Fraction(*map(math.isqrt, value.as_integer_ratio())), value / 2))
    sizes = dict.fromkeys(part.args[0] for part in parts if part.op == "sum")
    for g in _maps(clause, VECTOR)[:1]:
        functions = dict.fromkeys(
            f for other in others if _maps(other, VECTOR) == [g] for f in _maps(other, REAL)
        )
        choices = itertools.product(sizes, functions, [g], dict.fromkeys([*numbers, ONE]))
        yield from itertools.starmap(Function, choices)


def definitions(prover: Prover, description: Description) -> list[Theorem]:
    """The lemma's conclusion for each function that the facts so describe. The prover shows its hypotheses."""
    pairs = [c for c in prover.knowledge.clauses if [name.sort for name in c.variables] == [VECTOR, VECTOR]]
    found = []
    for clause in (clause for clause in pairs if bool(_maps(clause, REAL)) == (description is INTERPOLATION)):
        for it in _functions(clause, pairs):
            prover.session.tick(3000)
            orders = itertools.permutations(clause.variables)
            if normal(clause.body) in (normal(s) for u, v in orders for s in description.spellings(it, u, v)):
                with suppress(Stuck):
                    instance = prover.library.instance(description.lemma, *it)
                    fact = detach(instance, prover.prove(instance.conclusion.args[0]))
                    found.append(settled(fact, prover.library.law(description.lemma), prover.session))
                    break
    return found
