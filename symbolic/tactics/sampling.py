"""Try a goal on numbers before any search is spent on it. This only saves work, and decides nothing."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from certificates.errors import InputError
from certificates.logic import work
from certificates.logic.evaluation import Evaluator, Undecided, Value
from certificates.logic.notation import forall_below, index_bound, nat, negation, split_guard
from certificates.logic.terms import REAL, Sort, Term, fresh
from certificates.reals import Interval
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import conjuncts

DRAWS = 8
REPAIRS = 12
MAX_FACTS = 40
HORIZON = 7
"""A fact about every natural is held to the first few, which are all that small sizes reach."""
_POOLS = [
    [Fraction(text) for text in pool.split()]
    for pool in ("1/8 1/4 1/3 1/2 2/3", "-4 -2 -1 -1/3 0 1/4 1/2 1 2 5", "1/10 1/2 1 2 3 7")
]
_LARGE_SIZES = (6, 13, 30)

Cell = tuple[Term, tuple[Value, ...]]


def _finite(formula: Term) -> Term:
    if formula.op == "forall" and formula.args[0].sort[1] == REAL:
        guard, _ = split_guard("forall", formula.args[0](k := fresh()))
        if guard is nat(k):
            return forall_below(HORIZON, lambda i: formula.args[0](i).args[1])
    return formula


class _Setting:
    """Seeded values, drawn as they are read."""

    def __init__(self, prover: Prover, naturals: set[Term], seed: int, horizon: float) -> None:
        self._session, self._naturals = prover.session, naturals
        self._definitions = [(equation,) for equation in prover.definitions]
        self._defined = {equation.name for equation in prover.definitions}
        self._names = {name for e in prover.definitions for part in e.parts for name in part.free}
        self._random, self._pool = random.Random(seed), _POOLS[seed % len(_POOLS)]
        self._horizon = horizon
        self._sizes = _LARGE_SIZES if seed >= DRAWS - 2 and horizon > HORIZON else range(4)
        self._cells: dict[Cell, Fraction] = {}
        self._read: dict[Cell, None] = {}

    def _entry(self, name: Term, sort: Sort, at: tuple[Value, ...]) -> Value:
        if sort[:2] == ("function", REAL):
            return lambda index: self._entry(name, sort[2], (*at, index))
        if sort != REAL or any(isinstance(index, Interval) for index in at):
            raise Undecided("only numbers and arrays are drawn")
        if (name, at) not in self._cells:
            self._cells[name, at] = self._drawn(name)
        self._read[name, at] = None
        return self._cells[name, at]

    def _drawn(self, name: Term) -> Fraction:
        return (
            Fraction(self._random.choice(self._sizes))
            if name in self._naturals
            else self._random.choice(self._pool)
        )

    def value(self, term: Term) -> Value | None:
        self._read.clear()
        names = sorted((term.free | self._names) - self._defined, key=lambda name: name.key)
        found = None
        with work.limited(5000) as meter, suppress(InputError):
            values = {name: self._entry(name, name.sort, ()) for name in names}
            found = Evaluator(values, self._definitions, digits=15)(term)
        self._session.tick(50 + 5 * min(term.depth**2, 400))
        return found if meter.spent <= meter.limit else None

    def _culprit(self, formula: Term) -> Term:
        """A comparison to blame, in a formula that does not hold."""
        parts: Iterator[Term] = iter(formula.args[-1:] if formula.op == "implies" else formula.args)
        if formula.op == "forall" and formula.args[0].sort[1] == REAL:
            size = index_bound(split_guard("forall", formula.args[0](i := fresh()))[0], i)
            parts = map(formula.args[0], range(0 if size is None else HORIZON))
        elif formula.op not in ("and", "or", "implies"):
            return formula
        return next((self._culprit(part) for part in parts if self.value(part) is not True), formula)

    def _repair(self, fact: Term) -> bool:
        """Change one number, as if the comparison were linear in it."""
        culprit = self._culprit(fact)
        comparison = culprit.args[0] if culprit.op == "not" else culprit
        if comparison.op not in ("le", "lt", "eq") or comparison.args[0].sort != REAL:
            return False
        gap = (comparison.args[1] - comparison.args[0]) * (-1 if culprit.op == "not" else 1)
        before = self.value(gap)
        cells = [cell for cell in self._read if cell[0] not in self._naturals] or list(self._read)
        if not cells:
            return False
        cell = max(cells, key=lambda each: (each[1], self._random.random()))
        cell = self._random.choice([cell, cell, self._random.choice(cells)])
        old, step = self._cells[cell], Fraction(1, 8)
        self._cells[cell] = old + step
        after = None if cell[0] in self._naturals else self.value(gap)
        if before is None or after is None or before == after:
            self._cells[cell] = self._drawn(cell[0])
            return True
        first, second = Interval.of(before).lower, Interval.of(after).lower
        slack = 0 if culprit.op == "eq" else abs(self._random.choice(self._pool)) / 4
        moved = old + step * (slack - first) / ((second - first) or 1)
        self._cells[cell] = moved.limit_denominator(10**6)
        return True

    def breaks(self, formula: Term) -> bool:
        fails = self.value(negation(formula)) is True
        return fails and all(index < self._horizon for _, at in self._read for index in at)

    def last_read(self) -> list[tuple[Term, Fraction]]:
        cells = sorted(self._read, key=lambda cell: (len(cell[1]), cell[0].data, cell[1]))
        return [(name(*at), self._cells[name, at]) for name, at in cells]

    def meets(self, facts: list[Term]) -> bool:
        for _ in range(REPAIRS):
            broken = next((fact for fact in facts if self.value(fact) is not True), None)
            if broken is None:
                return True
            for _ in range(HORIZON):
                if not self._repair(broken):
                    return False
                if self.value(broken) is True:
                    break
        return False


def _settings(prover: Prover) -> list[_Setting]:
    stated = [part for fact in (*prover.ambient, *prover.cited) for part in conjuncts(fact.conclusion)]
    facts = list(dict.fromkeys(map(_finite, stated)))
    naturals = {fact.args[0] for fact in facts if fact.op == "nat"}
    horizon = math.inf if set(facts) == set(stated) else HORIZON
    found = []
    for seed in range(DRAWS if len(facts) <= MAX_FACTS else 0):
        if (setting := _Setting(prover, naturals, seed, horizon)).meets(facts):
            found.append(setting)
        elif not found and seed >= len(_POOLS) - 1:
            break
    return found


def failing_values(prover: Prover, formula: Term) -> list[tuple[Term, Fraction]] | None:
    """Numbers and entries at which the facts seem to hold, and the formula fails."""
    key = "settings", prover.cited, prover.ambient, prover.definitions
    for setting in prover.session.remember(key, lambda: _settings(prover)):
        if setting.breaks(formula):
            return setting.last_read()
    return None


def plausible(prover: Prover, formula: Term) -> bool:
    return failing_values(prover, formula) is None
