"""The spaces that a user names."""

from functools import reduce

from certificates.errors import InputError
from certificates.logic import terms
from certificates.logic.spaces import Space, maps

Propositions = Space(terms.PROP)


def require_spaces(*spaces: Space) -> tuple[Space, ...]:
    for space in spaces:
        if not isinstance(space, Space):
            raise InputError(f"{space!r} is not a space: write Reals() for numbers, or Reals(d) for vectors")
    return spaces


def Maps(*spaces: Space) -> Space:
    """Functions from all spaces but the last into the last."""
    if not require_spaces(*spaces):
        raise InputError("Maps needs spaces, like Maps(Reals(d), Reals())")
    return reduce(lambda rest, domain: maps(domain, rest), reversed(spaces))


def Pairs(first: Space, second: Space) -> Space:
    require_spaces(first, second)
    return Space(terms.product(first.sort, second.sort), parts=(first, second))


def Measures(points: Space) -> Space:
    require_spaces(points)
    return Space(terms.measure(points.sort), parts=(points,))
