"""From points in floats that meet a system, to one of simple fractions that still does."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from symbolic.tactics.instances.climbing import Climber
from symbolic.tactics.instances.floats import Floats

_SIMPLEST = np.array(
    [0, 1, -1, 2, -2, 1 / 2, -1 / 2, 3, -3, 4, 1 / 4, 1 / 3, 3 / 2, 5, -4, -5, 10, -10, 1 / 10]
)
_SINGLY = 60
"""With more unknowns, only whole arrays are simplified."""


def _roundings(values: Floats) -> Iterator[Floats]:
    """To one digit of the largest entry, and then to more."""
    decade = 10 ** np.floor(np.log10(np.abs(values).max() or 1))
    for parts in (1, 2, 4, 10, 100, 10**3, 10**4, 10**6, 10**9):
        yield np.rint(values / decade * parts) / parts * decade


def _nearer_to_one(values: Floats) -> Iterator[Floats]:
    """For one number, others of one digit and of two, from 1 towards it."""
    if len(values) == 1:
        sizes = np.geomspace(1, abs(values[0]), 40)
        for digits in (0, 1):
            unit = 10 ** (np.floor(np.log10(sizes)) - digits)
            yield np.sign(values)[:, None] * np.rint(sizes / unit) * unit


def _smaller(naturals: Floats) -> Floats:
    """The naturals up to a hundred, and then a hundred more on the way to these."""
    steps = np.r_[np.arange(100), np.rint(np.geomspace(100, max(naturals.max(), 100), 100))]
    return np.minimum(naturals[:, None], steps)


def _simpler(values: Floats) -> Floats:
    """What may stand in place of these entries, as columns, the simplest first."""
    unit = values / (np.abs(values).max() or 1)
    constants = np.broadcast_to(_SIMPLEST, (len(values), len(_SIMPLEST)))
    rescaled = [np.rint(unit * top) for top in (1, 2, 3, 4, 10)]
    return np.column_stack(
        [
            constants[:, :3],
            *rescaled[:1],
            constants[:, 3:],
            *rescaled[1:],
            *_nearer_to_one(values),
            *_roundings(values),
        ]
    )


def _fraction(value: float) -> Fraction:
    simple = Fraction(value).limit_denominator(1000)
    return simple if abs(simple - value) <= 1e-13 * abs(value) else Fraction(f"{value:.12g}")


def shrunk(found: Floats, climber: Climber) -> list[Fraction]:
    if not len(found):
        return []
    roughness = np.abs(np.log2(np.abs(found) + (found == 0))) + (found != 0) + 4 * (found * 4 % 1 != 0)
    point = found[:, roughness.sum(0).argmin()]
    rows = np.arange(len(point))
    arrays = [rows[climber.groups == group] for group in range(climber.groups.max() + 1)]
    parts = [rows[~climber.whole], *(array for array in arrays if len(array) > 1)]
    parts += [rows[k : k + 1] for k in rows if len(rows) <= _SINGLY or len(arrays[climber.groups[k]]) == 1]
    for _ in range(3):
        before = point
        for part in (part for part in parts if point[part].any()):
            options = (_smaller if climber.whole[part].all() else _simpler)(point[part])
            tried = np.repeat(point[:, None], options.shape[1], 1)
            tried[part] = options
            if (kept := climber.holds(tried)).any():
                point = tried[:, kept.argmax()]
        if np.array_equal(point, before):
            break
    return [_fraction(float(value)) for value in point]
