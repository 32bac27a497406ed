"""How far a table's constants must be widened, so that weights made for it also serve tables like it."""

from fractions import Fraction

import numpy as np

from certificates.instance.data import Column, Sample

RESAMPLES = 64
RESCALING = Fraction(5, 4)
"""The features, and apart from them the targets, may be multiplied or divided by this."""
SPARE = 1.25
"""For the resamples that were not drawn."""
WIDEST = 8
"""A resample of a handful of rows can be nearly singular, and no affordable class holds them all."""


def _floats(column: Column) -> tuple[np.ndarray, Fraction]:
    """Entries of at most 1, which no float overflows on, and their unit."""
    largest = max(map(abs, column.counts)) or 1
    return np.array([count / largest for count in column.counts]), largest * column.unit


def _spread(training: Sample, penalty: Fraction) -> tuple[float, float, float]:
    """Over seeded resamples: how far α falls, how far β rises, and how far the ridge solution's norm rises."""
    columns = [_floats(column) for column in training.x]
    unit = max(scale for _, scale in columns)
    x = np.stack([entries * float(scale / unit) for entries, scale in columns], axis=1)
    y, shift = _floats(training.y)[0], float(min(penalty / unit**2, Fraction(10**100))) * np.eye(len(columns))
    draws = np.random.default_rng(0).multinomial(len(y), np.full(len(y), 1 / len(y)), size=RESAMPLES)
    found = []
    for weights in (np.ones(len(y)), *draws):
        weighted = x.T * (weights / len(y))
        gram = weighted @ x
        # Scaled to the whole table's diagonal, the least eigenvalue keeps its digits whatever the columns' units.
        lengths = np.sqrt((x**2).mean(axis=0)) + 1e-150
        least = np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[0]
        solution = np.linalg.lstsq(gram + shift, weighted @ y, rcond=None)[0]
        found.append((1 / max(least, 1e-300), np.linalg.eigvalsh(gram)[-1], np.linalg.norm(solution)))
    own, worst = np.array(found[0]), np.array(found).max(axis=0)
    falls, rises, grows = np.minimum(SPARE * (worst + 1e-300) / (own + 1e-300), WIDEST).tolist()
    return falls, rises, grows


def widening(training: Sample, penalty: Fraction) -> dict[str, Fraction]:
    """The factors for alpha, beta, B_x, B_y and B_w. That of alpha is below 1."""
    falls, rises, grows = (Fraction(round(100 * ratio), 100) for ratio in _spread(training, penalty))
    return {
        "alpha": 1 / (falls * RESCALING**2),
        "beta": rises * RESCALING**2,
        "B_x": RESCALING,
        "B_y": RESCALING,
        "B_w": grows * RESCALING**2,
    }
