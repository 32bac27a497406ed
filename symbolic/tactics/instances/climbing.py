"""A seeded population search for a point with no shortfall. Its moves know which unknowns form one array."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from symbolic.tactics.instances.floats import Floats, Tape, as_float

ISLANDS = 8
"""They don't mix, and each weighs shortfalls in its own way."""
REACH = 1e40
SIMPLE = (0, 0, 1, 1, 1, -1, -1, 2, -2, 1 / 2, -1 / 2, 3, 1 / 4)
FURTHER = (3 / 5, 4 / 5, -3 / 5, -4 / 5, 1 / 3, 2 / 3, 3 / 2, 3 / 4, 4, 5, -3, 10, 1 / 10, 9 / 10, 99 / 100)


class Climber:
    def __init__(
        self,
        tape: Tape,
        places: Sequence[tuple[Hashable, Hashable]],
        whole: Sequence[bool],
        constants: Sequence[Fraction],
        charge: Callable[[int], None],
    ) -> None:
        """The tape gives the hypotheses' shortfall and the goal's. `places` has each unknown's array and position."""
        self._tape, self._charge = tape, charge
        self.whole = np.array(whole, dtype=bool)
        self.groups, self._firsts = _numbered([group for group, _ in places])
        self._positions, self._leaders = _numbered([position for _, position in places])
        numbers = [number for number in map(as_float, constants) if 1e-30 < number < 1e30]
        self._pool = np.array([*SIMPLE, *FURTHER, *numbers, *(-number for number in numbers)])
        self._decades = float(np.log10(max([100, *numbers]))) + 1
        self._count = ISLANDS * (32 if tape.size < 1500 else 12 if tape.size < 10_000 else 4)

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        self._charge(self._tape.cost(points.shape[1]))
        return np.equal(self._tape(points).sum(0), 0)  # type: ignore[no-any-return]

    def climb(self, steps: int, seed: int, *, wide: bool) -> Floats:
        """Points with no shortfall, as columns; or none."""
        reach = REACH if wide else 10**self._decades
        self._random = random = np.random.default_rng(seed)
        island = np.arange(self._count) * ISLANDS // self._count
        softness, barrier = np.array([0, 0, 1, 0.01])[island % 4], 1.0 * (island < ISLANDS // 2)
        points, scores = self._drawn(), np.full(self._count, np.inf)
        for step in range(steps if len(points) else 1):
            tried = self._tidy(self._drawn() if step <= steps // 10 + 1 else self._moved(points), reach)
            self._charge(self._tape.cost(self._count) + 250 + tried.size // 12)
            unmet, short = self._tape(tried, softness)
            score = 3 * unmet + short + barrier * (unmet > 0)
            if not score.all():
                return tried[:, score == 0]
            better = score <= scores
            points[:, better], scores[better] = tried[:, better], score[better]
            if step % 4 == 3:
                ranked = np.lexsort((scores, island)).reshape(ISLANDS, -1)
                quarter = ranked.shape[1] // 4
                best, worst = ranked[:, random.integers(quarter, size=quarter)], ranked[:, -quarter:]
                points[:, worst], scores[worst] = points[:, best], scores[best]
        return points[:, :0]

    def _tidy(self, points: Floats, reach: float) -> Floats:
        points = np.where(np.abs(points) < 1 / reach, 0, points.clip(-reach, reach))
        points[self.whole] = np.rint(np.abs(points[self.whole]))
        return points

    def _by_array(self, chance: float) -> NDArray[np.bool_]:
        return (self._random.random((len(self._firsts), self._count)) < chance)[self.groups]

    def _drawn(self) -> Floats:
        """Simple numbers or normal ones; constant, equal, sparse or positive arrays; and scales far from 1."""
        random, shape = self._random, (len(self.groups), self._count)
        kind = random.integers(8, size=self._count)
        simple = self._pool[
            (random.random(shape) * np.where(kind < 2, len(SIMPLE), len(self._pool))).astype(int)
        ]
        points = np.where(kind < 4, simple, random.standard_normal(shape))
        points = np.where(self._by_array(0.25), points[self._firsts[self.groups]], points)
        points = np.where(self._by_array(0.5) & (kind == 1), points[self._leaders[self._positions]], points)
        points = np.where(self._by_array(0.4), np.abs(points), points)
        points[self._by_array(0.2) & (random.random(shape) < 0.7)] = 0
        own = random.standard_normal((len(self._firsts), self._count))[self.groups] * (kind % 4 == 3)
        common = (
            random.standard_normal(self._count) * (kind >= 6) * random.choice((0.4, 1, 1, 4), self._count)
        )
        return points * 2 ** np.rint((own + common) * self._decades * 1.2)  # type: ignore[no-any-return]

    def _moved(self, points: Floats) -> Floats:
        """In each point, one entry, one array, some entries or all of them make one kind of move."""
        random, (size, count) = self._random, points.shape
        extent, move, row = (random.integers(top, size=count) for top in (5, 12, size))
        rows, columns = np.arange(size)[:, None], np.arange(count)
        chosen = np.select(
            [extent < 2, extent == 2, extent == 3],
            [rows == row, self.groups[rows] == self.groups[row], random.random((size, count)) < 0.4],
            True,
        )
        step, noise = 10 ** random.uniform(-2.5, 0.5, count), random.standard_normal((size, count))
        members = count // ISLANDS
        first, second = columns // members * members + random.integers(members, size=(2, count))
        alike = np.argsort(self._positions + random.random(size))
        twins = np.empty(size, dtype=int)
        twins[alike] = np.roll(alike, 1)
        moves = [
            (move < 2, points + step * noise * (np.abs(points).mean(0) + self.whole[:, None])),
            (move < 4, points * (1 + step * noise)),
            (move < 6, points * np.exp(step * noise[0])),
            (move < 8, points + (points[:, first] - points[:, second]) * random.random(count)),
            (move == 8, self._pool[random.integers(len(self._pool), size=(size, count))]),
            (move == 9, points * random.integers(-1, 1, count)),
            (move == 10, points[twins] + step * noise * random.integers(2, size=count) / 10),
        ]
        moved = np.select([case for case, _ in moves], [result for _, result in moves], points[row, columns])
        return np.where(chosen, moved, points)


def _numbered(keys: Sequence[Hashable]) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """A number for each key, equal ones alike; and where each number first stands."""
    numbers: dict[Hashable, int] = {}
    listed = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
    return listed, np.unique(listed, return_index=True)[1]
