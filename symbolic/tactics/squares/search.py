"""Refute the goal's denial with ever larger programs, and turn the first exact solution into one Farkas step."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from certificates.errors import LimitError
from certificates.logic.kernel import Theorem
from certificates.logic.normal import Polynomial, multiply, polynomial_term
from certificates.logic.notation import FALSE, ZERO, eq, negation
from certificates.logic.terms import REAL, Term
from symbolic.tactics.portfolio import Portfolio, Tactic
from symbolic.tactics.prover import Prover
from symbolic.tactics.rows import Row, added
from symbolic.tactics.rules import assume, axiom, discharge, farkas, logic
from symbolic.tactics.session import SECOND, OutOfTime
from symbolic.tactics.squares.atoms import branches
from symbolic.tactics.squares.attempts import Attempt, attempts, has_parameters, is_quadratic
from symbolic.tactics.squares.classes import INTERPOLATION, LIPSCHITZ, definitions
from symbolic.tactics.squares.gathering import Breadth, gather
from symbolic.tactics.squares.problem import Problem
from symbolic.tactics.squares.program import Program, Solution
from symbolic.tactics.squares.relaxation import Relaxation
from symbolic.tactics.squares.rewriting import Multiples, fraction, weighted

MAX_UNKNOWNS = 2500
MAX_CASES = 3
FEW_ATTEMPTS = 4
MANY_FACTS = 12
SIDE_SECONDS = 0.3
BUILDING_SECONDS = 0.4
CHEAP_SECONDS = 0.15


def _disjuncts(goal: Term) -> list[Term]:
    return [part for arg in goal.args for part in _disjuncts(arg)] if goal.op == "or" else [goal]


def prove(prover: Prover, goal: Term, *, is_side: bool = False) -> Theorem | None:
    """A side condition gets a short search, which asks for no others."""
    if goal.op == "eq" and goal.args[0].sort == REAL:
        left, right = goal.args
        below = prove(prover, left <= right)
        above = below and prove(prover, right <= left)
        return below and above and logic(goal, below, above, axiom("antisymmetry", left, right))
    denials = [part.args[0] if part.op == "not" else negation(part) for part in _disjuncts(goal)]
    found = _Search(prover, [*map(assume, denials)], 0 if is_side else MAX_CASES, is_side).refute()
    for denial in denials:
        found = found and discharge(denial, found)
    return found and logic(goal, found)


def prepare(
    prover: Prover, assumed: Sequence[Theorem], breadth: Breadth = Breadth.SHARP, *, is_side: bool = False
) -> Problem:
    def harder(goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
        inner = prover.citing(*facts)
        with suppress(OutOfTime), prover.session.sliced(SIDE_SECONDS):
            return inner.attempt(goal) if goal.args[1].op == "sum" else prove(inner, goal, is_side=True)
        return None

    if not is_side:
        side = Portfolio((Tactic("", partial(prove, is_side=True), SIDE_SECONDS),))
        descriptions = [LIPSCHITZ, *[INTERPOLATION] * (breadth is Breadth.NARROW)]
        if known := [
            fact for each in descriptions for fact in definitions(replace(prover, fallback=side), each)
        ]:
            prover = replace(prover, ambient=(*known, *prover.ambient))
    return Problem(prover.session, gather(prover, assumed, None if is_side else harder, breadth))


def _absurdity(problem: Problem, solution: Solution, rows: Sequence[Row]) -> Theorem:
    """`rows` are those of the solution's squares."""
    parts: list[tuple[Row, Polynomial]] = []
    for row, (_, weight, _) in zip(rows, solution.squares, strict=True):
        problem.session.tick(500 + 100 * len(row.poly))
        parts.append((row, {(): fraction(weight)}))
    multiples: Multiples = defaultdict(dict)
    for (fact, factor), weight in solution.equations:
        multiples[fact][factor] = fraction(weight)
    parts += weighted(multiples)
    parts += weighted(problem.rewriting.multiples(added(*(multiply(row.poly, w) for row, w in parts))))
    step = farkas((row.formula, polynomial_term(weight)) for row, weight in parts)
    return logic(FALSE, step, *(row.theorem for row, _ in parts))


@dataclass
class _Search:
    prover: Prover
    assumed: Sequence[Theorem]
    cases_left: int
    is_side: bool = False
    breadth: Breadth = Breadth.USUAL
    _cases: dict[Term, Theorem | None] = field(default_factory=dict)

    def refute(self) -> Theorem | None:
        problem = prepare(self.prover, self.assumed, self.breadth, is_side=self.is_side)
        kinks = [branches(atom)[0][0] for atom in problem.kinks()]
        if 0 < len(kinks) <= self.cases_left:
            return self._by_cases(kinks[0], negation(kinks[0]))
        if self.is_side:
            return self._solved(problem, FEW_ATTEMPTS)
        if found := self._narrowly(problem):
            return found
        if not (self.cases_left and self.breadth is Breadth.USUAL and problem.gathered.borderline):
            return self._solved(problem, None)
        weak, self.breadth = problem.gathered.borderline[0], Breadth.SHARP
        q = weak.conclusion.args[1]
        exhaustive = weak, axiom("antisymmetry", ZERO, q)
        return self._solved(problem, FEW_ATTEMPTS) or self._by_cases(q > 0, eq(ZERO, q), *exhaustive)

    def _narrowly(self, problem: Problem) -> Theorem | None:
        """Each parameter multiplies the size of a program, so with them the fewest vectors are tried first."""
        seeds = [row.poly for row in problem.targets]
        is_large = self.breadth is Breadth.USUAL and len(problem.inequalities) > MANY_FACTS
        if not (is_large and is_quadratic(problem, seeds) and has_parameters(problem, seeds)):
            return None
        narrow = prepare(self.prover, self.assumed, Breadth.NARROW)
        return self._solved(narrow, 2) if len(narrow.inequalities) < len(problem.inequalities) else None

    def _solved(self, problem: Problem, count: int | None) -> Theorem | None:
        if absurd := problem.absurdity():
            return problem.atoms.unnamed(logic(FALSE, absurd.theorem))
        for program in self._programs(problem, count):
            from symbolic.tactics.squares import faces

            solution = faces.solve(program, problem.session.tick)
            if solution and (rows := self._rows(problem, solution)):
                return problem.atoms.unnamed(_absurdity(problem, solution, rows))
        return None

    def _by_cases(self, one: Term, other: Term, *exhaustive: Theorem) -> Theorem | None:
        first = self._excluded(one)
        second = first and self._excluded(other)
        return first and second and logic(FALSE, first, second, *exhaustive)

    def _excluded(self, condition: Term) -> Theorem | None:
        """⊢ condition → ⊥"""
        if condition not in self._cases:
            prover = self.prover.citing(assume(condition))
            case = _Search(prover, self.assumed, self.cases_left - 1, breadth=self.breadth).refute()
            self._cases[condition] = case and discharge(condition, case)
        return self._cases[condition]

    def _positive(self, weak: Row) -> Row | None:
        if (case := self._excluded(eq(ZERO, weak.term))) is None:
            return None
        return Row("lt", weak.poly, lambda: [weak.theorem, case, axiom("antisymmetry", ZERO, weak.term)])

    def _rows(self, problem: Problem, solution: Solution) -> list[Row] | None:
        """One must be strict. If it has a factor that might be zero, that case is refuted apart."""
        tags = (block.tag for block, _, _ in solution.squares if block.strict)
        strict, fulfilled = min(tags, key=lambda tag: len(tag.hopes)), {}
        for hope in strict.hopes:
            fulfilled[hope] = self._positive(hope)
            if fulfilled[hope] is None:
                return None
        return [
            strict.positive(problem.atoms, fulfilled)
            if block.tag is strict
            else block.tag.row(problem.atoms, vector)
            for block, _, vector in solution.squares
        ]

    def _built(self, problem: Problem, attempt: Attempt, seconds: float) -> Program | None:
        hopeful = attempt.hopeful and self.cases_left > 0 and all(self._cases.values())
        problem.session.tick()
        with suppress(LimitError), problem.session.sliced(seconds):
            program = Relaxation(problem, attempt.targets, attempt.seeds, attempt.effort).program(
                hopeful=hopeful
            )
            problem.session.tick(15 * program.unknowns)
            program = program.pruned()
            return program if program.unknowns <= MAX_UNKNOWNS and program.has_strict else None
        return None

    def _programs(self, problem: Problem, count: int | None) -> Iterator[Program]:
        """The first, then the other cheap ones, and then the dear ones that the budget allows."""
        session, shapes, dear = problem.session, set(), []
        for number, attempt in enumerate(itertools.islice(attempts(problem), count)):
            program = self._built(problem, attempt, BUILDING_SECONDS if number else session.seconds_left)
            if (
                program is not None
                and (shape := (program.unknowns, frozenset(program.constraints))) not in shapes
            ):
                shapes.add(shape)
                if number and program.cost > CHEAP_SECONDS * SECOND:
                    dear.append(program)
                else:
                    yield program
        for program in sorted(dear, key=lambda program: program.cost):
            if 2 * program.cost < session.seconds_left * SECOND:
                yield program
