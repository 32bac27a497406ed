"""The best value of a constant in an inequality, in floats. It is only a proposal: the proof comes after."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from certificates.errors import InputError, LimitError
from certificates.logic.normal import Polynomial
from certificates.logic.notation import negation
from certificates.logic.terms import Term
from symbolic.tactics.algebra import atoms_of, quotient
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume
from symbolic.tactics.squares import floats
from symbolic.tactics.squares.attempts import DIRECT, QUICK, has_parameters, is_quadratic
from symbolic.tactics.squares.problem import Problem
from symbolic.tactics.squares.program import Program, Vector
from symbolic.tactics.squares.relaxation import Relaxation
from symbolic.tactics.squares.rounding import Echelon
from symbolic.tactics.squares.search import MAX_UNKNOWNS, prepare

IMPROVEMENT = 1e-6


class Optimum(NamedTuple):
    value: float
    direction: int
    """1 if the inequality holds for larger values too, and −1 if for smaller ones."""


def _parts(problem: Problem, constant: Term) -> tuple[Polynomial, Polynomial]:
    """a and b, where the denial is 0 < a + constant·b."""
    poly = problem.targets[0].poly
    fixed = {monomial: value for monomial, value in poly.items() if constant not in dict(monomial)}
    slope = {rest: v for m, v in poly.items() if (rest := quotient(m, ((constant, 1),))) is not None}
    if not slope or any(constant in atom.free for atom in atoms_of(fixed) + atoms_of(slope)):
        raise InputError("the claim must be linear in the constant, as `lhs <= constant * rhs` is")
    return fixed, slope


def _programs(problem: Problem, fixed: Polynomial, slope: Polynomial) -> Iterator[Program]:
    parts = [fixed, slope]
    is_whole = is_quadratic(problem, parts) and not has_parameters(problem, parts)
    for effort in QUICK[:1] if is_whole else QUICK + DIRECT:
        with suppress(LimitError):
            program = Relaxation(problem, [], parts, effort).program()
            own: dict[Hashable, Vector] = {
                "fixed": problem.rewriting.vector(fixed),
                "slope": problem.rewriting.vector(slope),
            }
            program = Program({**own, **program.equations}, program.blocks).pruned()
            if own.keys() <= program.equations.keys() and program.blocks and program.unknowns <= MAX_UNKNOWNS:
                problem.session.tick(2 * program.cost)
                yield program


def optimum(prover: Prover, goal: Term, constant: Term) -> Optimum | None:
    """None if no program bounds the constant."""
    problem, best = prepare(prover, [assume(negation(goal))]), None
    for program in _programs(problem, *_parts(problem, constant)):
        rows = Echelon(program, problem.session.tick).independent
        for direction in (1, -1) if best is None else (best.direction,):
            if (value := floats.extreme(program, rows, direction)) is not None:
                if best is None or direction * (best.value - value) > IMPROVEMENT * abs(value):
                    best = Optimum(value, direction)
                break
    return best
