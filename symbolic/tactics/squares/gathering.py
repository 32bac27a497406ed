"""From a prover's facts to comparisons of numbers, at no index or at a few."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.terms import VECTOR, Term, subterms
from symbolic.tactics.algebra import atoms_of
from symbolic.tactics.arithmetic import entail
from symbolic.tactics.facts import Clause, clauses
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import axiom, conjuncts, generalize, logic, specialize
from symbolic.tactics.session import Session
from symbolic.tactics.squares.conditions import Conditions, Harder
from symbolic.tactics.squares.elimination import Elimination
from symbolic.tactics.squares.forms import Form, quadratic_form
from symbolic.tactics.squares.indices import Fact, Index
from symbolic.tactics.squares.points import Points
from symbolic.tactics.squares.stated import row_of
from symbolic.tactics.squares.unfolding import Unfolding

MAX_SIZES = 3
MAX_RANK = 3


class Breadth(Enum):
    """How much is drawn from the facts about all points."""

    NARROW = auto()
    """Only instances that name no new vector."""
    USUAL = auto()
    SHARP = auto()
    """With points that divide by a difference like L − μ."""


class Gathered(NamedTuple):
    targets: list[Fact]
    """What was assumed for the sake of a contradiction."""
    facts: list[Fact]
    forms: list[Form]
    indices: list[Index]
    conditions: Conditions
    unfolded: Unfolding
    borderline: list[Theorem]


def _related(facts: Sequence[Theorem], targets: Sequence[Theorem], prover: Prover) -> list[Theorem]:
    """The facts that a chain of shared variables and definitions links to the targets."""
    links = [fact.conclusion.free for fact in facts]
    reached = frozenset[Term]().union(*(target.conclusion.free for target in targets))
    known = 0
    while known < len(reached):
        known = len(reached)
        for equation in prover.definitions:
            if equation.name in reached:
                reached = reached.union(*(part.free for part in equation.parts))
        reached = reached.union(*(link for link in links if link & reached))
    return [fact for fact, link in zip(facts, links, strict=True) if link & reached]


def _indices(prover: Prover, formulas: Sequence[Term]) -> list[Index]:
    session = prover.session
    sums = (part for part in subterms(*formulas) if part.op == "sum" and not part.args[0].loose)
    sizes = list(dict.fromkeys(normal(total.args[0]) for total in sums))[:MAX_SIZES]
    return [
        Index(session.remember(("index", size, rank), session.variable), size, rank)
        for size in sizes
        for rank in range(MAX_RANK)
    ]


def _parts(fact: Theorem) -> list[Theorem]:
    return [logic(part, fact) for part in conjuncts(fact.conclusion)]


def _without_abs(clause: Clause, session: Session) -> list[Clause]:
    """A bound on |a| at all vectors, as the two bounds on a and −a."""
    if clause.guard is None and clause.body.op == "le" and clause.variables[0].sort == VECTOR:
        smaller, larger = clause.body.args
        if smaller.op == "abs":
            instance = specialize(clause.theorem, *clause.variables)
            sides = (
                entail(sign * smaller.args[0] <= larger, [instance], session, rounds=0) for sign in (1, -1)
            )
            return [
                part
                for side in sides
                if side
                for part in clauses(generalize(clause.variables, side), session)
            ]
    return [clause]


def _rows(
    theorems: Iterable[tuple[Theorem, frozenset[Index]]], conditions: Conditions, session: Session
) -> list[Fact]:
    facts = []
    for theorem, indices in theorems:
        row = row_of(theorem)
        session.tick(300 + 40 * len(row.poly if row else ()))
        if row is not None and (row.poly or row.op == "lt"):
            facts.append(Fact(row, indices))
            if any(atom.op == "sqrt" for atom in atoms_of(row.poly)):
                conditions.notice(theorem.conclusion)
    return facts


def gather(prover: Prover, assumed: Sequence[Theorem], harder: Harder | None, breadth: Breadth) -> Gathered:
    session = prover.session
    related = _related(prover.knowledge.facts, assumed, prover)
    unfolded = Unfolding(prover, [fact.conclusion for fact in (*assumed, *related)])
    denied, given = (
        [clause for fact in facts for part in _parts(fact) for clause in clauses(unfolded(part), session)]
        for facts in (assumed, related)
    )
    conditions = Conditions(session, denied + given, harder)
    indices = _indices(prover, [clause.theorem.conclusion for clause in denied + given])
    universal = [
        part for clause in denied + given if clause.variables for part in _without_abs(clause, session)
    ]
    forms = [form for clause in universal if (form := quadratic_form(clause, indices, session))]
    is_narrow = breadth is Breadth.NARROW
    elimination = Elimination([] if is_narrow else universal, indices, conditions, breadth is Breadth.SHARP)
    derived = elimination.derived
    counts = (axiom("sum_of_ones", index.size) for index in indices if not index.rank)

    def ground(theorems: Iterable[Theorem]) -> list[tuple[Theorem, frozenset[Index]]]:
        granted = (conditions.granted(theorem, frozenset()) for theorem in theorems)
        return [(theorem, frozenset()) for theorem in granted if theorem]

    targets = ground(clause.theorem for clause in denied if not clause.variables)
    facts = ground([*(clause.theorem for clause in given + derived if not clause.variables), *counts])
    if universal:
        points = Points(
            session, conditions, [index for index in indices if index.rank < 2], unfolded, is_narrow
        )
        points.note(*(theorem.conclusion for theorem, _ in targets + facts))
        points.note(*(clause.theorem.conclusion for clause in universal), opened=False)
        done = {*elimination.implied, *(form.clause for form in forms)}
        facts += points.instances([c for c in universal + derived if c.variables and c not in done])
    denials, known = (_rows(theorems, conditions, session) for theorems in (targets, facts))
    return Gathered(denials, known, forms, indices, conditions, unfolded, elimination.borderline)
