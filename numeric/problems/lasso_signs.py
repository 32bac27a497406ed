"""The signs of a Lasso minimiser, by an active-set method in exact arithmetic."""

from fractions import Fraction

from certificates.instance.data import Sample, dot
from certificates.runs.lasso import gradient
from numeric.problems.constants import exact_matrix, fraction_rows


def minimiser_signs(training: Sample, penalty: Fraction) -> list[int]:
    """The columns with a sign stay independent, so collinear features and d > N are no special case."""
    d = len(training.gram)
    w, signs = [Fraction(0)] * d, [0] * d
    while True:
        slope = gradient(training, w)
        entering = max(range(d), key=lambda k: abs(slope[k]))
        excess = abs(slope[entering]) - penalty
        if excess <= 0:
            return signs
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
    active = [k for k, active_sign in enumerate(signs) if active_sign]
    changes = {entering: Fraction(sign)}
    if active:
        block = exact_matrix([[training.gram[i][j] for j in active] for i in active])
        solution = block.solve(exact_matrix([[-sign * training.gram[k][entering]] for k in active]))
        changes |= {k: value for k, (value,) in zip(active, fraction_rows(solution), strict=True)}
    return [changes.get(k, Fraction(0)) for k in range(len(signs))]
