"""Matrices for a description whose exact entries are irrational, like 1/√d, or too long to write out."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from certificates.enclosure.limits import length
from certificates.errors import InputError
from certificates.logic import work
from certificates.logic.evaluation import Evaluator, Value
from certificates.logic.terms import Term
from certificates.networks.description import Description
from certificates.networks.instantiation import MAX_WORK, Builder
from certificates.networks.weights import Transformer
from certificates.reals import Interval, round_down

DIGITS = 50
WORKING_DIGITS = 150
MOST_EXACT_BITS = 2000


def _shortened(value: Value) -> Value:
    is_long = isinstance(value, Fraction) and length(value) > MOST_EXACT_BITS
    return Interval.of(value).rounded(WORKING_DIGITS) if is_long else value


class _RoundingEvaluator(Evaluator):
    def _total(self, values: Iterable[Value]) -> Value:
        return _shortened(super()._total(values))

    def _times(self, first: Value, second: Value) -> Value:
        return _shortened(super()._times(first, second))


class _RoundingBuilder(Builder):
    def _weight(self, value: Value) -> Fraction:
        if isinstance(value, Fraction):
            return value
        if value.width * 10**DIGITS > max(value.magnitude, Fraction(1, 10**DIGITS)):
            raise InputError(f"a weight can't be computed to {DIGITS} digits")
        return Fraction(0) if 0 in value else Fraction(round_down(value.lower, DIGITS))


def rounded_transformer(description: Description, bound: Mapping[Term, Value]) -> Transformer:
    """Short rational weights are exact, and the others have 50 digits. No verdict may rest on it."""
    with work.limited(MAX_WORK):
        evaluate = _RoundingEvaluator(bound, description.definitions, WORKING_DIGITS)
        return _RoundingBuilder(description, bound, evaluate).transformer()
