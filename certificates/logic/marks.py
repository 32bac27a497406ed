"""Marks on the terms of a statement. They say what the kernel does not need, and no proof has them.

    over(f, space)            the function f, whose argument has a name and ranges over the space
    over(f, n)                the array with the entries f(0), …, f(n − 1)
    within(value, index, n)   the value, which was read at that index of an array of size n

Applying a function drops its mark. `erased` gives the term that a proof is about.
"""

from collections.abc import Callable

from certificates.errors import InputError
from certificates.logic.notation import TRUE, both, implies
from certificates.logic.spaces import NUMBERS, Space, membership, space_from, whole
from certificates.logic.terms import REAL, Term, abstract, fresh, make, marked, rebuild
from certificates.logic.work import remembered, spend

INDEX = ()
"""In place of a space's ranks, it marks an array."""


def over(function: Term, space: Space, name: str = "") -> Term:
    if function.sort[:2] != ("function", space.sort):
        raise InputError("a function is marked with a space of another sort")
    return marked("over", (name, space.ranks), function, *space.sizes)


def indexed(function: Term, size: Term, name: str = "") -> Term:
    if function.sort[:2] != ("function", REAL) or size.sort != REAL:
        raise InputError("only a function of a number can be an array")
    return marked("over", (name, INDEX), function, size)


def within(value: Term, index: Term, size: Term) -> Term:
    if not value.sort == index.sort == size.sort == REAL:
        raise InputError("an entry, its index and a size are numbers")
    return marked("within", None, value, index, size)


def array_size(function: Term) -> Term | None:
    return function.args[1] if function.op == "over" and function.data[1] == INDEX else None


def domain(function: Term) -> Space:
    """What the function's argument ranges over, by its mark."""
    if function.op != "over":
        return whole(function.sort[1])
    ranks = function.data[1]
    return NUMBERS if ranks == INDEX else space_from(function.sort[1], ranks, function.args[1:])


def argument_name(function: Term) -> str:
    """The author's name for it, or nothing."""
    return str(function.data[0]) if function.op == "over" else ""


def _mapped(term: Term, change: Callable[[Term], Term]) -> Term:
    spend()
    args = [change(arg) for arg in term.args]
    return term if all(new is old for new, old in zip(args, term.args, strict=True)) else rebuild(term, args)


@remembered
def erased(term: Term) -> Term:
    """Without marks. A quantifier over maps of arrays then says that they stay within their shapes."""
    if term.op in ("over", "within"):
        return erased(term.args[0])
    if term.op in ("forall", "exists") and term.args[0].op == "over":
        predicate, member = term.args[0], fresh(term.args[0].sort[1])
        if (guard := membership(domain(predicate).changed(erased), member)) is not TRUE:
            body = erased(predicate)(member)
            return make(term.op, abstract(member, (implies if term.op == "forall" else both)(guard, body)))
    return _mapped(term, erased)


@remembered
def unnamed(term: Term) -> Term:
    """Without the names of bound variables, on which no hash depends."""
    term = _mapped(term, unnamed)
    return marked("over", ("", term.data[1]), *term.args) if term.op == "over" else term
