"""Forward passes on lists of numbers: exact rationals, mpmath and Arb.

Tokens with the same query share one scan over the keys, so few distinct queries cost linear time.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

from certificates.errors import InputError
from certificates.networks.weights import Attention, DeepMlp, Layer, Matrix, ResidualMlp
from certificates.reals import Interval
from numeric.forward import Rows, require_context, require_rows
from numeric.forward.compact import compact_heads

Number = Any
Vector = list[Number]
Tokens = list[Vector]

MAX_EXPONENT = 2**17


class Irrational(InputError):
    """A softmax head's result is not a rational number."""


def rational(value: Number) -> Fraction:
    try:
        return Fraction(value.item() if hasattr(value, "item") else value)
    except (ValueError, OverflowError):
        raise InputError(f"a token holds {value}, which is not a finite number") from None


class Scalars(ABC):
    """The forward pass, given a type of number."""

    @abstractmethod
    def number(self, value: Fraction) -> Number: ...

    @abstractmethod
    def softmax_means(self, scores: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        """For each of the increasing `counts`, the softmax mean of that many first values."""

    def relu(self, value: Number) -> Number:
        return value if value > 0 else self.zero

    def identity(self, value: Number) -> Hashable:
        """Equal for numbers that may stand in for each other."""
        key: Hashable = value
        return key

    def precision(self) -> AbstractContextManager[object]:
        return nullcontext()

    @cached_property
    def zero(self) -> Number:
        return self.number(Fraction(0))

    def dot(self, left: Sequence[Number], right: Sequence[Number]) -> Number:
        return sum((a * b for a, b in zip(left, right, strict=True) if a and b), self.zero)

    def dots(self, rows: Sequence[Sequence[Number]], vector: Vector) -> Vector:
        return [self.dot(row, vector) for row in rows]

    def load(self, tokens: Rows, width: int) -> Tokens:
        require_rows(tokens, width)
        with self.precision():
            return [[self.number(rational(x)) for x in token] for token in tokens]

    def prepare(self, layer: Layer) -> Callable[[Tokens], Tokens]:
        with self.precision():
            attend, mlp = self._attention(layer.attention), self._mlp(layer.mlp)

        def step(tokens: Tokens) -> Tokens:
            with self.precision():
                return [mlp(token) for token in attend(tokens)]

        return step

    def _linear(self, matrix: Matrix) -> Callable[..., Vector]:
        """(vector, start) ↦ start + matrix·vector."""
        entries = [(r, c, None if x == 1 else self.number(x)) for (r, c), x in matrix.entries.items() if x]
        zero = self.zero
        zeros = [zero] * matrix.rows

        def apply(vector: Vector, start: Vector = zeros) -> Vector:
            result = list(start)
            for row, column, entry in entries:
                # Most weights copy a value, and half of all ReLUs give zero.
                if (term := vector[column]) is not zero:
                    term = term if entry is None else entry * term
                    result[row] = term if result[row] is zero else result[row] + term
            return result

        return apply

    def _mlp(self, mlp: ResidualMlp | DeepMlp | None) -> Callable[[Vector], Vector]:
        if mlp is None:
            return lambda token: token
        if isinstance(mlp, ResidualMlp):
            first, second = self._linear(mlp.first), self._linear(mlp.second)
            return lambda token: second([self.relu(x) for x in first(token)], token)
        maps = [
            (self._linear(m.weight), [self.number(b) if b else self.zero for b in m.bias]) for m in mlp.maps
        ]

        def apply(token: Vector) -> Vector:
            for index, (weight, bias) in enumerate(maps):
                token = weight([self.relu(x) for x in token] if index else token, bias)
            return token

        return apply

    def _attention(self, attention: Attention) -> Callable[[Tokens], Tokens]:
        heads = [
            [self._linear(matrix) for matrix in (head.query, head.key, head.value, head.output)]
            for head in compact_heads(attention)
        ]

        def attend(tokens: Tokens) -> Tokens:
            require_context(attention.mask, len(tokens))
            seen = tokens[:-1] if attention.mask == "context" else tokens
            result = list(tokens)
            for query, key, value, output in heads:
                keys, values = [key(token) for token in seen], [value(token) for token in seen]
                queries = [query(token) for token in tokens]
                sharing = defaultdict(list)
                for index, vector in enumerate(queries):
                    sharing[tuple(map(self.identity, vector))].append(index)
                for indices in sharing.values():
                    counts = [i + 1 for i in indices] if attention.mask == "causal" else [len(seen)]
                    scores = self.dots(keys[: counts[-1]], queries[indices[0]])
                    means = list(self._means(attention, scores, values, counts))
                    for place, index in enumerate(indices):
                        result[index] = output(means[place % len(means)], result[index])
            return result

        return attend

    def _means(
        self, attention: Attention, scores: Vector, values: Tokens, counts: Sequence[int]
    ) -> Iterator[Vector]:
        if attention.activation == "softmax":
            return self.softmax_means(scores, values, counts)
        weights = [self.relu(s) for s in scores] if attention.activation == "relu" else scores
        sums = self.weighted_sums(weights, values, counts)
        return ([x / count for x in total] for count, total in zip(counts, sums, strict=True))

    def weighted_sums(self, weights: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        total, start = [self.zero] * len(values[0]), 0
        for stop in counts:
            added = self.dots(list(zip(*values[start:stop], strict=True)), weights[start:stop])
            total = [t + x for t, x in zip(total, added, strict=True)]
            start = stop
            yield total

    def normalised(self, weights: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        one = self.number(Fraction(1))
        for *total, mass in self.weighted_sums(weights, [[*v, one] for v in values[: counts[-1]]], counts):
            yield [x / mass for x in total]


@dataclass(frozen=True)
class Exact(Scalars):
    """Fractions. Raises `Irrational` at a softmax head whose mean of values is not rational."""

    name = "exact"

    def number(self, value: Fraction) -> Fraction:
        return value

    def softmax_means(self, scores: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        # Exponentials of distinct rationals are linearly independent over the rationals (Lindemann and
        # Weierstrass). So the mean is rational exactly when every score's tokens have the same plain mean.
        levels: dict[Fraction, tuple[int, Vector]] = {}
        start = 0
        for stop in counts:
            touched = set(scores[start:stop])
            for score, value in zip(scores[start:stop], values[start:stop], strict=True):
                size, total = levels.get(score, (0, [self.zero] * len(value)))
                levels[score] = (size + 1, [t + x for t, x in zip(total, value, strict=True)])
            # The untouched levels agreed at the last count, so one speaks for all.
            touched.add(next((score for score in levels if score not in touched), scores[0]))
            mean, *others = ([x / levels[score][0] for x in levels[score][1]] for score in touched)
            if any(other != mean for other in others):
                raise Irrational("a softmax head's result is irrational on these tokens; use Arb or mpmath")
            start = stop
            yield mean


@dataclass(frozen=True)
class Mpmath(Scalars):
    """Floats of `digits` decimal digits, or of `bits` bits, in a context of their own. Rounding is not bounded."""

    digits: int = 50
    bits: int | None = None

    def __post_init__(self) -> None:
        if self.digits < 1:
            raise InputError(f"mpmath needs at least 1 digit, not {self.digits}")

    @property
    def name(self) -> str:
        return f"mpmath, {self.bits} bits" if self.bits else f"mpmath, {self.digits} digits"

    @cached_property
    def context(self) -> Any:
        import mpmath

        context = mpmath.mp.clone()
        context.dps = self.digits
        context.prec = self.bits or context.prec
        return context

    def number(self, value: Fraction) -> Number:
        return self.context.fdiv(value.numerator, value.denominator)

    def dot(self, left: Sequence[Number], right: Sequence[Number]) -> Number:
        return self.context.fdot(left, right)

    def softmax_means(self, scores: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        return self.normalised([self.context.exp(s) for s in scores], values, counts)

    @staticmethod
    def fraction(value: Number) -> Fraction:
        negative, mantissa, exponent, _ = value._mpf_
        return Fraction(-int(mantissa) if negative else int(mantissa)) * Fraction(2) ** int(exponent)


@dataclass(frozen=True)
class Arb(Scalars):
    """Balls of `bits` bits that contain the exact result. A sparse layer loses about 1.6 bits, and a dense one more."""

    bits: int = 128

    def __post_init__(self) -> None:
        if self.bits < 2:
            raise InputError(f"Arb needs at least 2 bits, not {self.bits}")

    @property
    def name(self) -> str:
        return f"Arb, {self.bits} bits"

    def precision(self) -> AbstractContextManager[object]:
        import flint

        manager: AbstractContextManager[object] = flint.ctx.workprec(self.bits)
        return manager

    def number(self, value: Fraction) -> Number:
        import flint

        return flint.arb(flint.fmpq(value.numerator, value.denominator))

    def dots(self, rows: Sequence[Sequence[Number]], vector: Vector) -> Vector:
        import flint

        left = flint.arb_mat(len(rows), len(vector), list(chain.from_iterable(rows)))
        return list((left * flint.arb_mat(len(vector), 1, vector)).entries())

    def relu(self, value: Number) -> Number:
        # Python's max would drop a ball that straddles zero.
        return value if value >= 0 else self.zero if value <= 0 else value.max(self.zero)

    def identity(self, value: Number) -> Hashable:
        return (value.mid().man_exp(), value.rad().man_exp()) if value.is_finite() else None

    def softmax_means(self, scores: Vector, values: Tokens, counts: Sequence[int]) -> Iterator[Vector]:
        return self.normalised([s.exp() for s in scores], values, counts)

    @staticmethod
    def interval(value: Number) -> Interval:
        """Arb's exponents are unbounded, so a number like exp(−10¹²) is widened before it is written out."""
        if not value.is_finite():
            raise InputError("an Arb ball is not finite; use more bits")
        parts, lost = [], Fraction(0)
        for mantissa, exponent in (map(int, part.man_exp()) for part in (value.mid(), value.rad())):
            if exponent > MAX_EXPONENT:
                raise InputError("an Arb ball is too wide or too large to write out")
            if exponent + mantissa.bit_length() < -MAX_EXPONENT:
                mantissa, exponent, lost = 0, 0, lost + Fraction(1, 2**MAX_EXPONENT)
            parts.append(mantissa * Fraction(2) ** exponent)
        middle, radius = parts
        return Interval(middle - radius - lost, middle + radius + lost)
