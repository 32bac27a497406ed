"""A Lasso minimiser, by an active-set method in exact arithmetic."""

from collections.abc import Sequence
from fractions import Fraction

from certificates.errors import InputError
from certificates.instance.data import Sample, dot
from numeric.problems.constants import exact_matrix, fraction_rows


def lasso_minimiser(training: Sample, penalty: Fraction) -> list[Fraction]:
    """The columns with a sign stay independent, so collinear features and d > N are no special case."""
    d = len(training.gram)
    w, signs = [Fraction(0)] * d, [0] * d
    while True:
        slope = [dot(row, w) - b for row, b in zip(training.gram, training.moment, strict=True)]
        entering = max(range(d), key=lambda k: abs(slope[k]))
        excess = abs(slope[entering]) - penalty
        if excess <= 0:
            return w
        sign = -1 if slope[entering] > 0 else 1
        while excess:
            direction = _direction(training, signs, entering, sign)
            curvature = sign * dot(training.gram[entering], direction)
            blocking = {k: -w[k] / direction[k] for k in range(d) if signs[k] * direction[k] < 0}
            length = min([*blocking.values(), *([excess / curvature] if curvature else [])])
            w = [value + length * change for value, change in zip(w, direction, strict=True)]
            excess -= length * curvature
            for leaving in (k for k, limit in blocking.items() if limit == length):
                signs[leaving] = 0
        signs[entering] = sign


def _direction(training: Sample, signs: list[int], entering: int, sign: int) -> list[Fraction]:
    """Moves the entering weight by `sign`, and keeps the slope along the active ones."""
    direction = _on_active(training, signs, [-sign * row[entering] for row in training.gram])
    direction[entering] = Fraction(sign)
    return direction


def stationary_point(training: Sample, penalty: Fraction, signs: Sequence[int]) -> list[Fraction]:
    """The point, zero where its sign is, at which the objective with these signs fixed has no slope."""
    right = [b - penalty * sign for b, sign in zip(training.moment, signs, strict=True)]
    try:
        return _on_active(training, signs, right)
    except ZeroDivisionError:
        raise InputError("the features that have a sign are linearly dependent") from None


def _on_active(training: Sample, signs: Sequence[int], right: Sequence[Fraction]) -> list[Fraction]:
    """The w that is 0 where the sign is, and has XᵀX/N·w = right elsewhere."""
    active, w = [k for k, sign in enumerate(signs) if sign], [Fraction(0)] * len(signs)
    if active:
        block = exact_matrix([[training.gram[i][j] for j in active] for i in active])
        solution = block.solve(exact_matrix([[right[k]] for k in active]))
        for k, (value,) in zip(active, fraction_rows(solution), strict=True):
            w[k] = value
    return w
