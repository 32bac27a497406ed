"""A straight-line program, and how a certificate writes it.

Values are numbered: first the box's variables, then each instruction's results in turn.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from certificates.fields import Field
from certificates.programs.expression import FUNCTIONS, NAME
from certificates.programs.polynomials import MAX_BITS
from certificates.programs.quantities import MAX_MAGNITUDE
from certificates.reals import Interval

MAX_VARIABLES = 64
MAX_OUTPUTS = 64
MAX_VALUES = 3_000
MAX_ENTRIES = 50_000
MAX_FOLDS = 150


@dataclass(frozen=True)
class AffineMap:
    constant: Fraction
    terms: tuple[tuple[Fraction, int], ...]

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(value for _, value in self.terms)


@dataclass(frozen=True)
class Rescale(AffineMap):
    """The affine map of one value that takes `on` to [−1, 1]. A polynomial's variable."""

    on: Interval

    @staticmethod
    def of(value: int, on: Interval) -> "Rescale":
        return Rescale(-(on.lower + on.upper) / on.width, ((2 / on.width, value),), on)


@dataclass(frozen=True)
class Products:
    """One result a pair. They run side by side, through `folds` hidden layers."""

    pairs: tuple[tuple[int, int], ...]
    folds: int

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(value for pair in self.pairs for value in pair)


@dataclass(frozen=True)
class Means:
    """One attention layer, with a head and a result for each value. A leak saves a slot a head."""

    reads: tuple[int, ...]
    leak: Fraction


@dataclass(frozen=True)
class Approximation:
    """`value` is a polynomial in the rescaled `variable`. From here on it stands for the function."""

    function: str
    variable: int
    value: int
    series: tuple[Fraction, ...]

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.value,)


Instruction = AffineMap | Products | Means | Approximation


def result_count(instruction: Instruction) -> int:
    if isinstance(instruction, Products):
        return len(instruction.pairs)
    return len(instruction.reads) if isinstance(instruction, Means) else 1


@dataclass(frozen=True)
class Program:
    box: Mapping[str, Interval]
    causal: bool
    instructions: tuple[Instruction, ...]
    outputs: tuple[int, ...]


def entries(field: Field, least: int, most: int) -> list[Field]:
    fits = isinstance(field.value, list) and least <= len(field.value) <= most
    field.require(fits, f"must be a list of {least} to {most} entries")
    return field.elements()


def number(field: Field) -> Fraction:
    value = field.number()
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    field.limit(bits <= MAX_BITS, f"{MAX_BITS:,} bits")
    return value


def _interval(field: Field) -> Interval:
    bounds = Interval(*map(number, field.elements(2)))
    field.require(bounds.lower <= bounds.upper, "has its ends the wrong way round")
    field.limit(bounds.magnitude <= MAX_MAGNITUDE, "1e30")
    return bounds


def read(evidence: Field) -> Program:
    box: dict[str, Interval] = {}
    for entry in entries(evidence["box"], 1, MAX_VARIABLES):
        entry.only("name", "range")
        name = entry["name"].text()
        fresh = NAME.fullmatch(name) and name not in box and name not in FUNCTIONS
        entry["name"].require(fresh, "must be a new variable's name")
        box[name] = _interval(entry["range"])
    instructions, count, size = [], len(box), 0
    for entry in entries(evidence["instructions"], 0, MAX_VALUES):
        instruction = _instruction(entry, count - 1)
        instructions.append(instruction)
        count += result_count(instruction)
        size += len(instruction.series if isinstance(instruction, Approximation) else instruction.reads)
        entry.limit(count <= MAX_VALUES, f"{MAX_VALUES:,} values")
        entry.limit(size <= MAX_ENTRIES, f"{MAX_ENTRIES:,} operands and coefficients")
    outputs = tuple(output.count(count - 1) for output in entries(evidence["outputs"], 1, MAX_OUTPUTS))
    return Program(box, evidence["causal"].flag(), tuple(instructions), outputs)


def _instruction(entry: Field, last: int) -> Instruction:
    match entry["op"].choice(("affine", "product", "mean", "rescale", "polynomial")):
        case "affine":
            entry.only("op", "constant", "terms")
            terms = [term.elements(2) for term in entries(entry["terms"], 0, MAX_VALUES)]
            return AffineMap(number(entry["constant"]), tuple((number(c), v.count(last)) for c, v in terms))
        case "product":
            entry.only("op", "pairs", "folds")
            pairs = [pair.elements(2) for pair in entries(entry["pairs"], 1, MAX_VALUES)]
            folds = entry["folds"].count(MAX_FOLDS)
            return Products(tuple((a.count(last), b.count(last)) for a, b in pairs), folds)
        case "mean":
            entry.only("op", "values", "leak")
            values = tuple(value.count(last) for value in entries(entry["values"], 1, MAX_VALUES))
            entry["leak"].require(0 <= number(entry["leak"]) <= 1, "must lie between 0 and 1")
            return Means(values, number(entry["leak"]))
        case "rescale":
            entry.only("op", "value", "on")
            on = _interval(entry["on"])
            entry["on"].require(on.width, "must have two different ends")
            return Rescale.of(entry["value"].count(last), on)
    entry.only("op", "function", "variable", "value", "series")
    return Approximation(
        entry["function"].choice(("inverse", "sqrt", "exp", "log")),
        entry["variable"].count(last),
        entry["value"].count(last),
        tuple(number(c) for c in entries(entry["series"], 0, MAX_VALUES)),
    )
