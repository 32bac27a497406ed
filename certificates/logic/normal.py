"""The normal form. Two terms that have the same one are equal, whatever their variables are.

A real term becomes a polynomial with rational coefficients in atoms, whose own arguments are normal.
Sums and integrals are linear. Nested and multiplied finite sums merge into one multiple sum, with its
indices in a canonical order, and move out of integrals. Nothing is cancelled against a denominator.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from typing import Any

from certificates.errors import LimitError
from certificates.logic.notation import FALSE, TRUE, ZERO, negation, plus, times
from certificates.logic.terms import (
    MAX_BITS,
    REAL,
    Rational,
    Sort,
    Term,
    abstract,
    close_body,
    fresh,
    make,
    open_body,
    rebuild,
    shift,
    short,
    substitute,
    variable,
)
from certificates.logic.work import Cache, remembered, spend

MAX_DEGREE = 256
MAX_INDICES = 12
MAX_PRODUCTS = 20_000

Monomial = tuple[tuple[Term, int], ...]
Polynomial = dict[Monomial, Fraction]
"""Never changed once made, since they are cached."""
Expansion = dict[Monomial, Fraction | int]
"""A polynomial whose whole coefficients may be `int`s, which are many times faster. Never divide them with `/`."""

UNIT: Polynomial = {(): Fraction(1)}
_UNIT: Expansion = {(): 1}

EXACT: dict[str, Callable[..., Fraction]] = {
    "relu": lambda a: max(a, Fraction(0)),
    "abs": abs,
    "max": max,
    "min": min,
    "ceil": lambda a: Fraction(max(math.ceil(a), 0)),
}


def is_natural(value: Fraction) -> bool:
    return value.denominator == 1 and value >= 0


def collect(parts: Iterable[tuple[Monomial, Rational]]) -> dict[Monomial, Rational]:
    result: dict[Monomial, Any] = {}
    for monomial, coefficient in parts:
        result[monomial] = total = result[monomial] + coefficient if monomial in result else coefficient
        numerator, denominator = total.as_integer_ratio()
        bits = numerator.bit_length() + denominator.bit_length()
        if bits > MAX_BITS:
            short(total)
        spend(1 + bits // 128)
    if all(result.values()):
        return result
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def merge(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    spend((len(first) + len(second)) // 4)
    powers = dict(first)
    for atom, power in second:
        powers[atom] = powers.get(atom, 0) + power
        if powers[atom] > MAX_DEGREE:
            raise LimitError(f"a power is past the limit of {MAX_DEGREE}")
    return tuple(sorted(powers.items(), key=lambda factor: factor[0].key))


def multiply(first: dict[Monomial, Rational], second: dict[Monomial, Rational]) -> dict[Monomial, Rational]:
    if first == _UNIT:
        return second
    if second == _UNIT:
        return first
    if len(first) * len(second) > MAX_PRODUCTS:
        raise LimitError(f"a product expands past the limit of {MAX_PRODUCTS:,} terms")
    spend(2 * len(first) * len(second))
    return collect((merge(m, n), a * b) for m, a in first.items() for n, b in second.items())


def monomial_term(monomial: Iterable[tuple[Term, int]]) -> Term:
    return times(*[atom if power == 1 else atom**power for atom, power in monomial])


def _rank(monomial: Monomial) -> tuple[bool, list[tuple[bytes, int]]]:
    return not monomial, [(atom.key, power) for atom, power in monomial]


def polynomial_term(poly: Polynomial | Expansion) -> Term:
    return plus(*[_part_term(monomial, poly[monomial]) for monomial in _in_order(poly)])


def _in_order(monomials: Collection[Monomial]) -> list[Monomial]:
    return sorted(monomials, key=_rank) if len(monomials) > 1 else list(monomials)


def _part_term(monomial: Monomial, coefficient: Fraction | int) -> Term:
    term = monomial[0][0] if len(monomial) == 1 and monomial[0][1] == 1 else monomial_term(monomial)
    return term if coefficient == 1 else times(coefficient, term)


_polynomials = Cache[Polynomial]()
_expansions = Cache[Expansion]()
_normal_forms = Cache[Term]()


def polynomial(term: Term) -> Polynomial:
    poly = _polynomials.entries.get(term)
    if poly is None:
        poly = {monomial: Fraction(value) for monomial, value in expansion(term).items()}
        spend(len(poly))
        _polynomials.keep(term, poly)
    return poly


def expansion(term: Term) -> Expansion:
    poly = _expansions.entries.get(term)
    return _expansions.keep(term, _expand(term)) if poly is None else poly


def normal(term: Term) -> Term:
    form = _normal_forms.entries.get(term)
    if form is None:
        form = polynomial_term(expansion(term)) if term.sort == REAL else _normal_inside(term)
        _normal_forms.keep(term, form)
    return form


def difference(minuend: Term, subtrahend: Term) -> Expansion:
    negated = [(monomial, -value) for monomial, value in expansion(subtrahend).items()]
    return collect([*expansion(minuend).items(), *negated])


def _atom(term: Term) -> Expansion:
    return {((term, 1),): 1}


def _constant(value: Fraction) -> Expansion:
    return {(): value.numerator if value.denominator == 1 else value} if value else {}


def _product(factors: Iterable[Term]) -> Expansion:
    result = _UNIT
    for factor in factors:
        result = multiply(result, expansion(factor))
    return result


def _expand(term: Term) -> Expansion:
    if term.op == "num":
        return _constant(term.data)
    if term.op == "add":
        return collect(part for arg in term.args for part in expansion(arg).items())
    if term.op == "mul":
        return _product(term.args)
    if term.op in ("sum", "integral"):
        return collect(_by_linearity(term))
    atom = _normal_inside(term)
    args = atom.args
    if term.op == "pow" and args[1].op == "num" and is_natural(args[1].data) and args[1].data <= MAX_DEGREE:
        return _product([args[0]] * int(args[1].data))
    if term.op in EXACT and all(arg.op == "num" for arg in args):
        return _constant(EXACT[term.op](*(arg.data for arg in args)))
    if term.op == "inv" and args[0].op == "num" and args[0].data:
        return _constant(1 / args[0].data)
    if term.op == "indicator" and args[0] in (TRUE, FALSE):
        return _UNIT if args[0] is TRUE else {}
    return _atom(atom)


def _normal_inside(term: Term) -> Term:
    if term.op == "lt":
        return normal(negation(term.args[1] <= term.args[0]))
    if term.op in ("le", "eq") and term.args[0].sort == REAL:
        return _comparison(term.op, difference(term.args[1], term.args[0]))
    args = tuple(map(normal, term.args))
    if term.op == "eq" and args[0] is args[1]:
        return TRUE
    if term.op == "nat" and args[0].op == "num":
        return TRUE if is_natural(args[0].data) else FALSE
    if term.op == "not" and args[0] in (TRUE, FALSE):
        return FALSE if args[0] is TRUE else TRUE
    if args == term.args:
        spend(term.cost)
        return term
    return rebuild(term, args)


def _comparison(op: str, poly: Expansion) -> Term:
    """0 ≤ poly or 0 = poly, scaled so that the first coefficient is ±1, or 1 in an equation."""
    if not any(poly):
        return TRUE if not poly or (op == "le" and poly[()] > 0) else FALSE
    monomials = _in_order(poly)
    leading = poly[monomials[0]]
    scale = -leading if op == "le" and leading < 0 else leading
    factor = scale if scale in (1, -1) else 1 / Fraction(scale)
    return make(op, ZERO, plus(*[_part_term(monomial, poly[monomial] * factor) for monomial in monomials]))


def _by_linearity(term: Term) -> Iterable[tuple[Monomial, Fraction | int]]:
    domain, function = normal(term.args[0]), term.args[1]
    for monomial, coefficient in expansion(open_body(function)).items():
        constant = tuple([factor for factor in monomial if not factor[0].loose & 1])
        varying = tuple([factor for factor in monomial if factor[0].loose & 1])
        inside = _over(term.op, domain, function.sort[1], varying)
        outside = expansion(shift(monomial_term(constant), -1)) if constant else _UNIT
        spend(len(monomial) // 4)
        for part, value in multiply(outside, inside).items():
            yield part, coefficient * value


@remembered
def _over(op: str, domain: Term, points: Sort, monomial: Monomial) -> Expansion:
    """The sum or integral of a monomial, in all of whose atoms the bound variable 0 stands."""
    function = close_body(points, monomial_term(monomial))
    if not any(atom.op == "sum" for atom, _ in monomial):
        return _atom(make(op, domain, function))
    return _multiple_sum(domain, function) if op == "sum" else _integral(domain, function)


def factors_of(term: Term) -> list[Term]:
    """The factors of a product, with natural powers written out."""
    if term.op == "mul":
        return [factor for arg in term.args for factor in factors_of(arg)]
    if term.op == "pow" and term.args[0].op == "sum" and term.args[1].op == "num":
        power = term.args[1].data
        return [term.args[0]] * int(power) if is_natural(power) and power <= MAX_DEGREE else [term]
    return [term]


@remembered
def _index(position: int, sort: Sort) -> Term:
    """Each multiple sum opens with the same variables, so that the caches serve them all.

    They are bound again, or replaced, before anything is made normal; so no summand ever holds one.
    """
    return fresh(sort)


def _flatten(function: Term, sizes: dict[Term, Term], point: Term) -> list[Term]:
    """The factors of function(point), with each sum of independent size opened and entered in `sizes`."""
    factors = []
    for factor in factors_of(function(point)):
        if factor.op == "sum" and factor.args[0].free.isdisjoint(sizes):
            index = _index(len(sizes), REAL)
            sizes[index] = factor.args[0]
            if len(sizes) > MAX_INDICES:
                raise LimitError(f"a multiple sum has more than the limit of {MAX_INDICES} indices")
            factors += _flatten(factor.args[1], sizes, index)
        else:
            factors.append(factor)
    return factors


def _summed(indices: Iterable[Term], sizes: dict[Term, Term], body: Term) -> Term:
    for index in indices:
        body = make("sum", sizes[index], abstract(index, body))
    return body


def _integral(mu: Term, integrand: Term) -> Expansion:
    point = _index(0, mu.sort[1])
    sizes = {point: mu}
    body = times(*_flatten(integrand, sizes, point))
    if len(sizes) == 1:
        return _atom(make("integral", mu, integrand))
    return expansion(_summed(list(sizes)[1:], sizes, make("integral", mu, abstract(point, body))))


def _multiple_sum(size: Term, summand: Term) -> Expansion:
    first = _index(0, REAL)
    sizes = {first: size}
    factors = _flatten(summand, sizes, first)
    if len(sizes) == 1:
        return _atom(make("sum", size, summand))
    candidates = []
    for order in index_orders(sizes, factors):
        candidates.append(normal_summand(_summed(order, sizes, times(*factors)), len(order)))
    return _atom(min(candidates, key=lambda candidate: candidate.key))


def normal_summand(term: Term, levels: int) -> Term:
    if not levels:
        return normal(term)
    return make(
        "sum", normal(term.args[0]), close_body(REAL, normal_summand(open_body(term.args[1]), levels - 1))
    )


def index_orders(sizes: dict[Term, Term], factors: list[Term]) -> Iterable[list[Term]]:
    """Orders of the indices, narrowed by how each is used. Any order is sound; this one choice is canonical."""
    colours = {index: size.key for index, size in sizes.items()}
    for _ in range(3):
        if max(Counter(colours.values()).values()) == 1:
            break
        marks = {index: variable(f"%{colour.hex()}.") for index, colour in colours.items()}
        for index in sizes:
            seen_from_index = marks | {index: variable("%here")}
            uses = times(*(substitute(factor, seen_from_index) for factor in factors if index in factor.free))
            colours[index] = make("pair", marks[index], normal(uses)).key
    ties = [
        [index for index in sizes if colours[index] == colour] for colour in sorted(set(colours.values()))
    ]
    spend(math.prod(math.factorial(len(tie)) for tie in ties))
    for choice in itertools.product(*map(itertools.permutations, ties)):
        yield [index for tie in choice for index in tie]
