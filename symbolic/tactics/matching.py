"""Find values for a pattern's variables under which it is a given term. Under a sum, a vector takes any entries."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from certificates.logic.normal import monomial_term, normal, polynomial
from certificates.logic.notation import ONE, times
from certificates.logic.terms import Term, abstract, fresh, spine, substitute
from symbolic.tactics.algebra import root

MAX_GROUPINGS = 32

Values = dict[Term, Term]


def bare(term: Term) -> Term:
    """Without the factor 1 that 1/a is written with."""
    return term.args[1] if term.op == "mul" and len(term.args) == 2 and term.args[0] is ONE else term


def _factors(term: Term) -> list[Term]:
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data in (2, 3, 4):
        return [term.args[0]] * int(term.args[1].data)
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "mul" else [term]


@dataclass(frozen=True)
class Matcher:
    names: frozenset[Term]
    regroups: bool = True
    """Whether a product's factors may be shared out anew, and a constant moved across a sum."""
    opened: frozenset[Term] = frozenset()
    """The variables that stand for the binders passed. No value may mention one."""

    def __call__(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        if pattern.sort != term.sort:
            return
        pattern, term = bare(pattern), bare(term)
        unknown = (pattern.free & self.names) - values.keys()
        head, arguments = spine(pattern)
        if not unknown:
            if normal(substitute(pattern, values)) is normal(term):
                yield values
        elif head in unknown and len(self.opened.intersection(arguments)) == len(arguments):
            for argument in reversed(arguments):
                term = abstract(argument, term)
            if term.free.isdisjoint(self.opened):
                yield values | {head: term}
        elif pattern.op == "lam":
            point = fresh(pattern.sort[1])
            yield from replace(self, opened=self.opened | {point})(pattern(point), term(point), values)
        else:
            if (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args)):
                yield from self._each(pattern.args, term.args, values)
            if self.regroups:
                yield from self._regrouped(pattern, term, values)

    def _each(self, patterns: Sequence[Term], terms: Sequence[Term], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        for more in self(patterns[0], terms[0], values):
            yield from self._each(patterns[1:], terms[1:], more)

    def _regrouped(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        if pattern.op == "add":
            known = [part for part in pattern.args if part.free & self.names <= values.keys()]
            if len(known) == 1 and len(pattern.args) == 2:
                (rest,) = (part for part in pattern.args if part is not known[0])
                yield from self(rest, normal(term - substitute(known[0], values)), values)
        elif pattern.op == "mul" and len(pattern.args) == 2 and pattern.args[0].op == "num":
            if pattern.args[0].data:
                yield from self(pattern.args[1], normal(term / pattern.args[0]), values)
        elif pattern.op == "pow" and pattern.args[1].data == 2:
            if term.op == "mul" and len(term.args) == 2 and term.args[0] is term.args[1]:
                yield from self(pattern.args[0], term.args[0], values)
            elif list(polynomial(term).values()) == [1] and (half := root(*polynomial(term))):
                yield from self(pattern.args[0], monomial_term(half), values)
        elif pattern.op == "mul" and len(factors := _factors(term)) > 1:
            slots = range(len(pattern.args))
            for owners in itertools.islice(itertools.product(slots, repeat=len(factors)), MAX_GROUPINGS):
                if len(set(owners)) == len(slots):
                    groups = ([f for f, o in zip(factors, owners, strict=True) if o == s] for s in slots)
                    yield from self._each(pattern.args, [times(*group) for group in groups], values)
