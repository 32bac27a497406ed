"""Ridge regression: the exact solution."""

from fractions import Fraction

from certificates.instance.data import Sample
from certificates.linear_algebra import solve
from certificates.runs.task import shifted


def minimiser(training: Sample, penalty: Fraction) -> list[Fraction]:
    return list(solve(shifted(training.gram, penalty), training.moment))
