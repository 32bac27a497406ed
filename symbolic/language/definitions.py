"""`@definition`: a named map that every lemma shares, and that a statement lists once."""

import inspect
from collections.abc import Callable, Container, Iterable
from functools import cache, update_wrapper

from certificates.errors import InputError
from certificates.logic.definitions import Definition, shared
from certificates.logic.marks import erased
from certificates.logic.spaces import NUMBERS, Space, arrays
from certificates.logic.terms import Term, fresh, substitute
from symbolic.language.callbacks import argument_names
from symbolic.language.expressions import Expr, Value, bound, lift, require_same, unsettled

# A name ends in the hash of its body, so an entry never changes its meaning.
_SHARED: dict[Term, Definition] = {}

Body = Callable[..., Value]


def shared_in(terms: Iterable[Term]) -> list[Definition]:
    """The definitions that the terms use, each after those that it uses itself."""
    names = sorted(
        {name for term in terms for name in term.free if name in _SHARED}, key=lambda name: name.data
    )
    groups = (group for name in names for group in (*shared_in([_SHARED[name][0].body]), _SHARED[name]))
    return list(dict.fromkeys(groups))


def inlined(term: Term, kept: Container[str] = ()) -> Term:
    """With the shared definitions written out, apart from those that are named."""
    bodies = {name: _SHARED[name][0].body for name in term.free if name in _SHARED and name.data not in kept}
    return (
        inlined(substitute(term, {name: erased(body) for name, body in bodies.items()}), kept)
        if bodies
        else term
    )


class Shared:
    """What `@definition` makes of a function. Call it, or list it in `unfold`."""

    def __init__(self, body: Body, applied: Callable[..., Expr], name: Callable[[], Term]) -> None:
        update_wrapper(self, body)
        self._applied, self._name = applied, name

    def __call__(self, *arguments: Value, **named: Value) -> Expr:
        return self._applied(*arguments, **named)

    @property
    def term(self) -> Term:
        return self._name()

    @property
    def names(self) -> frozenset[Term]:
        return self.term.free


def _define(body: Body, shapes: dict[str, str | Space]) -> Shared:
    signature = inspect.signature(body)
    if strangers := shapes.keys() - signature.parameters.keys():
        raise InputError(f"{body.__name__} has no argument {min(strangers)}")
    given = [shapes.get(name, NUMBERS) for name in signature.parameters]
    sizes = {name: fresh() for shape in given if isinstance(shape, str) for name in shape.split()}
    spaces = [arrays(*map(sizes.__getitem__, s.split())) if isinstance(s, str) else s for s in given]

    @cache
    def generic() -> tuple[Term, Space]:
        """Its name, as a function of the sizes and then of the arguments; and the space of its values."""
        points = [Expr(fresh(space.sort), space) for space in spaces]
        value = unsettled(body(*points))
        term = (value[...] if value.shape else value).written
        named = [
            *zip(map(Expr, sizes.values()), sizes, strict=True),
            *zip(points, argument_names(body), strict=False),
        ]
        for point, name in reversed(named):
            term = bound(point, term, name)
        group = shared(body.__name__, term)
        return _SHARED.setdefault(group[0].name, group)[0].name, value.space

    def applied(*arguments: Value, **named: Value) -> Expr:
        values = [lift(value) for value in signature.bind(*arguments, **named).arguments.values()]
        found: dict[Term, Term] = {}
        for parameter, space, value in zip(signature.parameters, spaces, values, strict=True):
            if (space.sort, len(space.shape)) != (value.space.sort, len(value.shape)):
                wanted = shapes.get(parameter, "")
                shape = (
                    f"the shape ({', '.join(wanted.split())})" if isinstance(wanted, str) else "another space"
                )
                raise InputError(f"the argument {parameter} of {body.__name__} must have {shape}")
            found = {
                s: t for s, t in zip(space.shape, value.space.shape, strict=True) if s.op == "var"
            } | found
            expected = [substitute(size, found) for size in space.shape]
            require_same(expected, value.space.shape, f"the argument {parameter} of {body.__name__}")
        name, space = generic()
        term = name(*map(found.__getitem__, sizes.values()), *(value.written for value in values))
        return Expr(term, space.changed(lambda size: substitute(size, found)))

    return Shared(body, applied, lambda: generic()[0])


def definition(**shapes: str | Space) -> Callable[[Body], Shared]:
    """Make a function a definition, which prints by its name and is the same object in every lemma.

    Give each argument that is no number its sizes, like `K="n d"`, or a space.
    """
    return lambda body: _define(body, shapes)
