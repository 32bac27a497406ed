"""Where a value lives: a kernel sort, together with the shapes that the kernel does not keep."""

from dataclasses import dataclass

from certificates.errors import InputError
from certificates.logic import terms
from certificates.logic.terms import PROP, REAL, Sort, Term
from symbolic.language.refusals import refused


@dataclass(frozen=True)
class Space:
    sort: Sort
    shape: tuple[Term, ...] = ()
    """The sizes of an array. A number has none."""
    parts: tuple["Space", ...] = ()
    """A map's domain and codomain, a pair's two parts, or a measure's points."""

    __contains__ = refused("a variable gets its space where it is declared, like c.data('v', Reals(d))")

    @property
    def is_numeric(self) -> bool:
        return bool(self.shape) or self.sort == REAL


NUMBERS = Space(REAL)
Propositions = Space(PROP)


def require_spaces(*spaces: Space) -> tuple[Space, ...]:
    for space in spaces:
        if not isinstance(space, Space):
            raise InputError(f"{space!r} is not a space: write Reals() for numbers, or Reals(d) for vectors")
    return spaces


def arrays(*shape: Term) -> Space:
    return Space(terms.function(*[REAL] * len(shape), REAL), shape)


def Maps(*spaces: Space) -> Space:
    """Functions from all spaces but the last into the last."""
    if not require_spaces(*spaces):
        raise InputError("Maps needs spaces, like Maps(Reals(d), Reals())")
    if len(spaces) == 1:
        return spaces[0]
    rest = Maps(*spaces[1:])
    return Space(terms.function(spaces[0].sort, rest.sort), parts=(spaces[0], rest))


def Pairs(first: Space, second: Space) -> Space:
    require_spaces(first, second)
    return Space(terms.product(first.sort, second.sort), parts=(first, second))


def Measures(points: Space) -> Space:
    require_spaces(points)
    return Space(terms.measure(points.sort), parts=(points,))


def of_sort(sort: Sort) -> Space:
    """The space of a term about whose shapes nothing is known."""
    return Space(sort, parts=tuple(map(of_sort, sort[1:])))
