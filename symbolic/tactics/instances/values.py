"""Closed terms for a statement's variables: tables, and simple maps and measures with given coefficients."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from certificates.logic.normal import normal
from certificates.logic.notation import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    absolute,
    both,
    eq,
    indicator,
    lam,
    negation,
    plus,
    times,
)
from certificates.logic.spaces import Space, whole
from certificates.logic.terms import PROP, REAL, Operand, Sort, Term, as_term, make
from certificates.logic.work import spend

Values = dict[Term, Term]
Position = tuple[int, ...]
Family = Literal["radial", "affine", "curved", "stepped", "geometric"]

FAMILIES: tuple[Family, ...] = ("radial", "affine", "curved", "stepped", "geometric")
CORNER = 3
"""A sampled map reads, and writes, only so many indices of an array."""


def _combination(weighted: Sequence[tuple[Operand, Term]]) -> Term:
    return plus(*(times(weight, part) for weight, part in weighted if as_term(weight) is not ZERO))


def sparse(rank: int, entries: Mapping[Position, Operand]) -> Term:
    """An array with these entries, and zeros elsewhere."""

    def body(*indices: Term) -> Term:
        def chosen(at: Position) -> Term:
            return times(*(indicator(eq(i, k)) for i, k in zip(indices, at, strict=True)))

        return _combination([(entries[at], chosen(at)) for at in sorted(entries)])

    return lam(body, *[REAL] * rank) if rank else as_term(entries.get((), 0))


def table(shape: Sequence[int], entry: Callable[[Position], Operand]) -> Term:
    spend(sum(shape))  # Before a vast range is laid out.
    return sparse(len(shape), {at: entry(at) for at in itertools.product(*map(range, shape))})


def constant(rank: int, draw: Callable[[], Operand]) -> Term:
    return lam(lambda *_: draw(), *[REAL] * rank)


def patterned(rank: int, draw: Callable[[], Operand]) -> Term:
    """An array of any size with few distinct entries: its first row, first column and diagonal stand out."""

    def body(*indices: Term) -> Term:
        row, column = indices[0], indices[-1]
        tests = (
            [eq(row, 0)]
            if rank == 1
            else [both(eq(row, 0), eq(column, 0)), eq(row, 0), eq(column, 0), eq(row, column)]
        )
        cases = [both(*map(negation, tests[:k]), *tests[k : k + 1]) for k in range(len(tests) + 1)]
        weights = [as_term(draw()) for _ in cases]
        if len(set(weights)) == 1:
            return weights[0]
        return _combination([*zip(weights, map(indicator, cases), strict=True)])

    return lam(body, *[REAL] * rank)


@dataclass(frozen=True)
class Sampler:
    """Simple members of spaces. A map is a combination of features of the numbers read off its arguments.

    A radial map is c‖x‖²/2 or its gradient c·x, so that a function and its gradient are easily drawn to match.
    """

    draw: Callable[[], Operand]
    length: Callable[[Term], int] = lambda size: 1
    family: Family = "affine"

    def member(self, space: Space, inputs: tuple[Term, ...] = ()) -> Term:
        if space.sort == REAL and self.family == "radial" and inputs:
            parts = [plus(*(x**2 for x in inputs)) / 2, *(x for x in inputs if x.op == "var")]
            return _combination([(self.draw(), part) for part in parts])
        if space.sort == REAL:
            return _combination([(self.draw(), part) for part in (*self._features(inputs), ONE)])
        if space.sort == PROP:
            return self._condition(self.member(whole(REAL), inputs))
        if space.shape:
            return table(self._corner(space), lambda _: self.member(whole(REAL), inputs))
        if space.sort[0] == "product":
            return make("pair", *(self.member(part, inputs) for part in space.parts))
        if space.sort[0] == "function":
            domain, codomain = space.parts
            if self.family == "radial" and domain.shape and codomain.shape == domain.shape:
                factor = self.draw()
                return lam(
                    lambda x, *at: _combination([(factor, x(*at))]), domain.sort, *[REAL] * len(domain.shape)
                )
            return lam(lambda x: self.member(codomain, (*inputs, *self._readings(domain, x))), domain.sort)
        first, second = self.member(space.parts[0]), self.member(space.parts[0])
        share = normal(1 / (2 + absolute(self.draw())))
        weights = make("weighted", make("counting", 2), lam(lambda i: normal(_blend(i, 1 - share, share))))
        return make("push", weights, lam(lambda i: _blend(i, first, second)))

    @staticmethod
    def _condition(height: Term) -> Term:
        return height >= 0 if height.op != "num" else TRUE if height.data >= 0 else FALSE

    def _corner(self, space: Space) -> list[int]:
        return [min(self.length(size), CORNER) for size in space.shape]

    def _features(self, inputs: tuple[Term, ...]) -> Iterator[Term]:
        for x in inputs:
            match self.family:
                case "affine":
                    yield x
                case "curved":
                    yield from (x, x**2 / 2, absolute(x))
                case "stepped":
                    yield from (indicator(x <= 0), indicator(x <= 1))
                case "geometric":
                    yield as_term(self.draw()) ** x

    def _readings(self, space: Space, term: Term) -> Iterator[Term]:
        if space.sort == REAL:
            yield term
        elif space.shape:
            yield from (term(*at) for at in itertools.product(*map(range, self._corner(space))))
        elif space.sort[0] == "product":
            for part, op in zip(space.parts, ("first", "second"), strict=True):
                yield from self._readings(part, make(op, term))
        elif space.sort[:2] == ("function", REAL):
            yield from self._readings(space.parts[1], term(0))


def sample(sort: Sort, draw: Callable[[], Fraction]) -> Term:
    return Sampler(draw).member(whole(sort))


def _blend(i: Term, first: Term, second: Term) -> Term:
    """`first` at i = 0 and `second` at i = 1."""
    if first.sort[0] == "product":
        return make(
            "pair", *(_blend(i, make(part, first), make(part, second)) for part in ("first", "second"))
        )
    if first.sort[0] == "function":
        return lam(lambda x: _blend(i, first(x), second(x)), first.sort[1])
    return (1 - i) * first + i * second if first.sort == REAL else first


def rank_of(sort: Sort) -> int | None:
    """How many indices a number or an array takes; None for another sort."""
    if sort[:2] == ("function", REAL) and (inner := rank_of(sort[2])) is not None:
        return inner + 1
    return 0 if sort == REAL else None
