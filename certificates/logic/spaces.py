"""Where a value lives: a sort of the kernel, together with the shapes that the kernel does not keep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

from certificates.errors import InputError
from certificates.logic.notation import TRUE, both, eq, forall, forall_below, iff, implies, lam
from certificates.logic.notions import well_shaped
from certificates.logic.terms import PROP, REAL, Sort, Term, function, make


@dataclass(frozen=True)
class Space:
    sort: Sort
    shape: tuple[Term, ...] = ()
    """The sizes of an array. A number has none."""
    parts: tuple["Space", ...] = ()
    """A map's domain and codomain, a pair's two parts, or a measure's points."""

    def __contains__(self, _: object) -> NoReturn:
        raise InputError("a variable gets its space where it is declared, like c.data('v', Reals(d))")

    @property
    def is_numeric(self) -> bool:
        return bool(self.shape) or self.sort == REAL

    @property
    def values(self) -> "Space":
        """What a map gives, or an array's rows."""
        return arrays(*self.shape[1:]) if self.shape else self.parts[1]

    @property
    def ranks(self) -> tuple[int, ...]:
        """For itself and then for each part, the number of sizes. With the sort and the sizes, these fix it."""
        return (len(self.shape), *(rank for part in self.parts for rank in part.ranks))

    @property
    def sizes(self) -> tuple[Term, ...]:
        return (*self.shape, *(size for part in self.parts for size in part.sizes))

    def changed(self, change: Callable[[Term], Term]) -> "Space":
        return Space(self.sort, tuple(map(change, self.shape)), tuple(p.changed(change) for p in self.parts))


NUMBERS = Space(REAL)


def arrays(*shape: Term) -> Space:
    return Space(function(*[REAL] * len(shape), REAL), shape)


def maps(domain: Space, codomain: Space) -> Space:
    return Space(function(domain.sort, codomain.sort), parts=(domain, codomain))


def whole(sort: Sort) -> Space:
    """All values of a sort. Its functions of a number take every real, and so are no arrays."""
    return Space(sort, parts=tuple(map(whole, sort[1:])))


def space_from(sort: Sort, ranks: Sequence[int], sizes: Sequence[Term]) -> Space:
    """The space with these `ranks` and `sizes`."""
    unread_ranks, unread_sizes = iter(ranks), iter(sizes)
    if sum(ranks) == len(sizes) and all(size.sort == REAL for size in sizes):
        space = _next_space(sort, unread_ranks, unread_sizes)
        if space.sort == sort and space.ranks == tuple(ranks):
            return space
    raise InputError("a shape does not fit its sort")


def _next_space(sort: Sort, ranks: Iterator[int], sizes: Iterator[Term]) -> Space:
    if rank := next(ranks, 0):
        if rank > repr(sort).count("function"):
            raise InputError("a shape does not fit its sort")
        space = arrays(*(next(sizes) for _ in range(rank)))
        if space.sort != sort:
            raise InputError("a shape does not fit its sort")
        return space
    return Space(sort, parts=tuple(_next_space(part, ranks, sizes) for part in sort[1:]))


def alike(space: Space, first: Term, second: Term) -> Term:
    """That two terms are the same member of the space, whatever they hold outside its shapes."""
    if not space.sizes:
        return iff(first, second) if space.sort == PROP else eq(first, second)
    if space.shape:
        return forall_below(space.shape[0], lambda i: alike(space.values, first(i), second(i)))
    inner = space.parts[0]
    if space.sort[0] == "product":
        parts = zip(space.parts, ("first", "second"), strict=True)
        return both(*(alike(part, make(op, first), make(op, second)) for part, op in parts))
    if space.sort[0] == "measure":
        tests = maps(inner, NUMBERS)

        def integrate_alike(f: Term) -> Term:
            return implies(membership(tests, f), eq(make("integral", first, f), make("integral", second, f)))

        return forall(integrate_alike, tests.sort)
    if not inner.sizes:
        return forall(lambda x: alike(space.values, first(x), second(x)), inner.sort)
    return forall(
        lambda x, y: implies(alike(inner, x, y), alike(space.values, first(x), second(y))), *[inner.sort] * 2
    )


def membership(space: Space, term: Term) -> Term:
    """That a map reads its arguments within their shapes only. A function of the kernel may read past them."""
    return well_shaped(lam(lambda f: alike(space, f, f), space.sort), term) if _takes_arrays(space) else TRUE


def _takes_arrays(space: Space) -> bool:
    if space.sort[0] == "function" and space.parts and space.parts[0].sizes:
        return True
    return any(map(_takes_arrays, space.parts))
