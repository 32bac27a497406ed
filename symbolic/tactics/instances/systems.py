"""A problem at fixed sizes: formulas in finitely many unknown numbers, and the way back from those to values."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal

from certificates.logic.evaluation import Evaluator, Undecided, Value
from certificates.logic.normal import is_natural
from certificates.logic.notation import ZERO, both, eq, indicator, plus
from certificates.logic.spaces import Space, whole
from certificates.logic.terms import Operand, Term, fresh, make
from symbolic.tactics.instances.problems import Problem
from symbolic.tactics.instances.unrolling import NotFixed, Unroller, curried, known, lifted
from symbolic.tactics.instances.values import (
    Family,
    Position,
    Sampler,
    Values,
    constant,
    patterned,
    rank_of,
    sparse,
)

Point = Mapping[Term, Operand]


@dataclass(frozen=True)
class Style:
    family: Family = "affine"
    arrays: Literal["free", "patterned", "constant"] = "free"
    """Few distinct entries suit large sizes."""


class System:
    """An entry of an array becomes an unknown when it is read, so a vast shape costs nothing by itself."""

    def __init__(self, problem: Problem, fixed: Values, style: Style) -> None:
        self.fixed, self._style = fixed, style
        self.unknowns: dict[Term, tuple[Term, Position]] = {}
        """For each, its variable and its place in it."""
        self._sizes = Unroller({name: name for name in problem.naturals - fixed.keys()}, problem.given(fixed))
        self._builders: dict[Term, Callable[[Point], Term]] = {}
        try:
            self._write_out(problem)
        except NotFixed as error:
            raise NotFixed(self.unknowns.get(each, (each,))[0] for each in error.unknowns) from None

    def _write_out(self, problem: Problem) -> None:
        values, templates = {}, dict(self.fixed)
        for name, space in problem.spaces.items():
            if name in self.fixed:
                continue
            rank = rank_of(name.sort) if space is None or space.is_numeric else None
            if rank is None:
                templates[name] = self._template(name, partial(self._member, space or whole(name.sort)))
            elif rank and self._style.arrays != "free":
                templates[name] = self._template(
                    name, partial(patterned if self._style.arrays == "patterned" else constant, rank)
                )
            else:
                values[name] = self._array(name, rank, space)
        scalars = {unknown: unknown for unknown in self.unknowns}
        unroller = Unroller(scalars | values, problem.given(templates), problem.centres)
        self.hypotheses = unroller.formula(both(*problem.hypotheses))
        self.wanted = unroller.formula(problem.wanted, trusting=False)

    def _unknown(self, name: Term, at: Position) -> Term:
        self.unknowns[unknown := fresh()] = name, at
        return unknown

    def _length(self, size: Term) -> int:
        return math.ceil(known(self._sizes(size)))

    def _member(self, space: Space, draw: Callable[[], Operand]) -> Term:
        return Sampler(draw, self._length, self._style.family).member(space)

    def _template(self, name: Term, build: Callable[[Callable[[], Operand]], Term]) -> Term:
        coefficients: list[Term] = []

        def draw() -> Term:
            coefficients.append(self._unknown(name, (len(coefficients),)))
            return coefficients[-1]

        self._builders[name] = lambda point: build(iter([point.get(c, 0) for c in coefficients]).__next__)
        return build(draw)

    def _array(self, name: Term, rank: int, space: Space | None) -> Value:
        shape = [*map(self._length, space.shape)] if space else [math.inf] * rank
        entries: dict[Position, Term] = {}

        def entry(at: tuple[Value, ...]) -> Term:
            for axis, index in enumerate(at):
                if isinstance(index, Term) and index.free and shape[axis] <= 16:
                    choices = [(*at[:axis], Fraction(k), *at[axis + 1 :]) for k in range(int(shape[axis]))]
                    return plus(*(indicator(eq(index, each[axis])) * entry(each) for each in choices))
            indices = [*map(known, at)]
            if not all(is_natural(i) and i < size for i, size in zip(indices, shape, strict=True)):
                return make("inv", ZERO)
            position = tuple(map(int, indices))
            if position not in entries:
                entries[position] = self._unknown(name, position)
            return entries[position]

        self._builders[name] = lambda point: sparse(rank, {at: point.get(u, 0) for at, u in entries.items()})
        return curried(rank, entry)

    def values(self, point: Point) -> Values:
        return self.fixed | {name: build(point) for name, build in self._builders.items()}


def completed(point: Mapping[Term, Fraction], solved: Mapping[Term, Term]) -> Iterator[tuple[Term, Term]]:
    """The unknowns that equations settle, as rationals if they are, and else as closed terms."""
    unroller = Unroller(point)
    for unknown, formula in solved.items():
        try:
            value = unroller(formula)
            exact = Evaluator({})(value) if isinstance(value, Term) else value
        except Undecided:
            value = exact = Fraction(0)
        yield unknown, lifted(exact if isinstance(exact, Fraction) else value)
