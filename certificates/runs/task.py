"""What a problem asks of a run, and the hypotheses that the problems share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certificates.fields import Field
from certificates.instance.data import Data, Vector
from certificates.linear_algebra import is_positive_semidefinite
from certificates.reals import Interval

MAX_CONSTANT_LENGTH = 120
MAX_MAGNITUDE = Fraction(10**400)


@dataclass(frozen=True)
class Outcome:
    """The forward pass on one prompt, enclosed."""

    query: int
    prediction: Interval


@dataclass(frozen=True)
class Goal:
    quantity: str
    required: Fraction
    measure: Callable[[Outcome], Interval]


@dataclass(frozen=True)
class Task:
    """A problem posed on data whose hypotheses have been tested."""

    hypotheses: str
    claim: str
    references: Sequence[Interval]
    """The right prediction for each query, before the offset."""
    goals: Sequence[Goal]
    """The first is the one that ε bounds."""
    norm_limit: Fraction | None = None
    output: str = "y"


def distance(left: Sequence[Interval], right: Sequence[Interval | Fraction]) -> Interval:
    gaps = [absolute(a - b) for a, b in zip(left, right, strict=True)]
    return sum((gap * gap for gap in gaps), Interval.of(0)).rounded().sqrt()


def absolute(value: Interval) -> Interval:
    return Interval(max(value.lower, -value.upper, Fraction(0)), value.magnitude)


def prediction_goal(references: Sequence[Interval], required: Fraction) -> Goal:
    return Goal("prediction error", required, lambda run: absolute(run.prediction - references[run.query]))


def shifted(matrix: Sequence[Vector], shift: Fraction) -> list[list[Fraction]]:
    """matrix + shift·I."""
    return [[a + shift if i == j else a for j, a in enumerate(row)] for i, row in enumerate(matrix)]


def short_number(field: Field) -> Fraction:
    value = field.number()
    largest = max(map(abs, value.as_integer_ratio()))
    short = len(field.text()) <= MAX_CONSTANT_LENGTH and largest <= MAX_MAGNITUDE
    field.require(short, f"is past the limit of {MAX_CONSTANT_LENGTH} characters and 1e±400")
    return value


def constant(parameter: Field, *, positive: bool = True) -> Fraction:
    value = short_number(parameter)
    parameter.require(value > 0 if positive else value >= 0, f"must be {'>' if positive else '≥'} 0")
    return value


def require_bounds(data: Data, parameters: Field) -> str:
    """Test the sizes and each of α, β and B_x that is a parameter. Gives the hypotheses in words."""
    for key, size in (("N", len(data.training)), ("d", data.dimension)):
        parameters[key].require(parameters[key].count() == size, f"the data give {size}")
    gram, beta, radius = data.training.gram, parameters["beta"], parameters["B_x"]
    below = is_positive_semidefinite(shifted([[-a for a in row] for row in gram], constant(beta)))
    beta.require(below, "is below the largest eigenvalue of XᵀX/N")
    words = f"XᵀX/N ⪯ {beta.text()}"
    if alpha := parameters.get("alpha"):
        above = is_positive_semidefinite(shifted(gram, -constant(alpha, positive=False)))
        alpha.require(above, "is above the smallest eigenvalue of XᵀX/N")
        words = f"{alpha.text()} ⪯ {words}"
    radius.require(data.longest_squared <= constant(radius) ** 2, "is below the norm of a row")
    words += f", ‖x‖ ≤ {radius.text()}"
    return words


def require_small_minimiser(parameters: Field, norm_squared: Fraction) -> str:
    bound = parameters["B_w"]
    bound.require(4 * norm_squared <= constant(bound) ** 2, "is below twice the norm of the minimiser")
    return f"2‖w*‖ ≤ {bound.text()}"
