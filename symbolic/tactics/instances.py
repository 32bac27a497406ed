"""The search for small exact values: examples of a statement's hypotheses, and witnesses against it."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from certificates.errors import InputError, LimitError
from certificates.logic import work
from certificates.logic.instances import Instance, first_entries, varies
from certificates.logic.kernel import Theorem
from certificates.logic.notation import (
    FALSE,
    TRUE,
    both,
    eq,
    indicator,
    lam,
    nat,
    negation,
    plus,
    times,
)
from certificates.logic.obligations import Obligation, obligations
from certificates.logic.statement import Statement, Variable
from certificates.logic.terms import PROP, REAL, Sort, Term, as_term, make
from symbolic.tactics.obligations import Unshown, discharged
from symbolic.tactics.prover import Prover, instance_prover
from symbolic.tactics.rules import assume
from symbolic.tactics.session import Session, Stuck
from symbolic.tactics.unrolling import solve

SAMPLES = 120
PROOF_ATTEMPTS = 4
_POOLS = [
    [Fraction(text) for text in pool.split()]
    for pool in ("0 1", "0 1 -1", "1 2 1/2", "0 1 -1 2 -2 1/2 -1/2 3 1/4")
]

Values = dict[Term, Term]


class ProofScope(Protocol):
    prover: Prover

    def export(self, theorem: Theorem) -> Theorem: ...


@dataclass
class Suggestion:
    """Values that the user gave for an example or a counterexample, with anything proved about them."""

    values: Values
    scope: ProofScope | None = None


@dataclass(frozen=True)
class Confirmed:
    instance: Instance
    hypotheses: list[Theorem | None]
    """None where exact evaluation shows it."""
    disproof: Theorem | None = None
    defined: Sequence[Theorem] = ()
    """For a witness, the obligations that evaluation does not settle there."""


def table(shape: Sequence[int], entry: Callable[[tuple[int, ...]], Fraction]) -> Term:
    """An array as a closed term, zero outside its shape."""

    def body(*indices: Term) -> Term:
        entries = ((at, entry(at)) for at in itertools.product(*map(range, shape)))
        return plus(
            *(
                times(v, *(indicator(eq(i, k)) for i, k in zip(indices, at, strict=True)))
                for at, v in entries
                if v
            )
        )

    return lam(body, *[REAL] * len(shape)) if shape else as_term(entry(()))


def sample(sort: Sort, draw: Callable[[], Fraction], inputs: tuple[Term, ...] = ()) -> Term:
    """A simple member of a sort. A function is affine in the numbers that can be read off its arguments."""
    if sort == REAL:
        return plus(*(times(weight, part) for part in (*inputs, as_term(1)) if (weight := draw())))
    if sort == PROP:
        return TRUE if draw() else FALSE
    if sort[0] == "product":
        return make("pair", sample(sort[1], draw, inputs), sample(sort[2], draw, inputs))
    if sort[0] == "function":
        return lam(lambda x: sample(sort[2], draw, inputs + _readings(x)), sort[1])
    first, second = sample(sort[1], draw), sample(sort[1], draw)
    halves = make("weighted", make("counting", 2), lam(lambda _: Fraction(1, 2)))
    return make("push", halves, lam(lambda i: _blend(i, first, second)))


def _readings(term: Term) -> tuple[Term, ...]:
    if term.sort[0] == "product":
        return _readings(make("first", term)) + _readings(make("second", term))
    return _readings(term(0)) if term.sort[:2] == ("function", REAL) else (term,) * (term.sort == REAL)


def _blend(i: Term, first: Term, second: Term) -> Term:
    """`first` at i = 0 and `second` at i = 1."""
    if first.sort[0] == "product":
        return make(
            "pair", *(_blend(i, make(part, first), make(part, second)) for part in ("first", "second"))
        )
    if first.sort[0] == "function":
        return lam(lambda x: _blend(i, first(x), second(x)), first.sort[1])
    return (1 - i) * first + i * second if first.sort == REAL else first


class Finder:
    def __init__(self, statement: Statement, session: Session) -> None:
        self._statement, self._session = statement, session
        self.naturals = [
            entry.name
            for entry in statement.variables
            if entry.name.sort == REAL and nat(entry.name) in statement.hypotheses
        ]
        self._proofs_left = 0

    def example(self, suggestions: Sequence[Suggestion]) -> Confirmed | None:
        return self._search(suggestions[0] if suggestions else Suggestion({}), TRUE)

    def witness(self, suggestions: Sequence[Suggestion]) -> Confirmed | None:
        denial = negation(both(*self._statement.conclusions))
        return next(
            (
                found
                for s in suggestions or [Suggestion({})]
                if (found := self._search(s, denial, refuting=True))
            ),
            None,
        )

    def sampled_witness(self, examples: Sequence[Suggestion]) -> Confirmed | None:
        """A short search: the user's examples of the hypotheses, and a few samples that need no proof."""
        denial = negation(both(*self._statement.conclusions))
        given = [s.values for s in examples if len(s.values) == len(self._statement.variables)]
        for values in itertools.chain(given, itertools.islice(self._samples({}), 0, None, SAMPLES // 12)):
            self._proofs_left = int(values in given)
            ordered = {entry.name: values[entry.name] for entry in self._statement.variables}
            if found := self._confirm(Instance(self._statement, ordered), denial, None, True, by_proof=False):
                return found
        return None

    def variations(
        self, first: Confirmed, suggestions: Sequence[Suggestion]
    ) -> tuple[list[Confirmed], Term | None]:
        """Examples in which each tied parameter changes while the input stays; and a parameter that did not."""
        examples, values = [first], first.instance.values
        for suggestion in suggestions:
            if (
                found := self._search(Suggestion(values | suggestion.values, suggestion.scope), TRUE)
            ) is None:
                raise InputError("one of the later examples is not seen to meet the hypotheses")
            examples.append(found)
        for parameter in self._statement.tied_parameters:
            if any(varies(parameter, first.instance, other.instance) for other in examples[1:]):
                continue
            changed = negation(
                both(*(eq(entry, first.instance.at(entry)) for entry in first_entries(parameter)))
            )
            alone = {name: value for name, value in values.items() if name is not parameter}
            inputs = {
                name: value
                for name, value in alone.items()
                if name in self._statement.input_data or name in self.naturals
            }
            found = self._search(Suggestion(alone), changed) or self._search(Suggestion(inputs), changed)
            if found is None:
                return examples, parameter
            examples.append(found)
        return examples, None

    def _search(self, suggestion: Suggestion, wanted: Term, *, refuting: bool = False) -> Confirmed | None:
        complete = len(suggestion.values) == len(self._statement.variables)
        self._proofs_left = PROOF_ATTEMPTS
        candidates = [suggestion.values] if complete else self._candidates(suggestion.values, wanted)
        seen: set[tuple[Term, ...]] = set()
        for values in candidates:
            self._session.tick()
            ordered = {entry.name: values[entry.name] for entry in self._statement.variables}
            if tuple(ordered.values()) not in seen:
                seen.add(tuple(ordered.values()))
                instance = Instance(self._statement, ordered)
                if found := self._confirm(instance, wanted, suggestion.scope, refuting, by_proof=complete):
                    return found
        return None

    def _confirm(
        self, instance: Instance, wanted: Term, scope: ProofScope | None, refuting: bool, *, by_proof: bool
    ) -> Confirmed | None:
        formulas, outcomes = [*self._statement.hypotheses, wanted], []
        for formula in formulas:
            try:
                with work.limited(work.MAX_WORK if by_proof else work.MAX_WORK // 20):
                    outcomes.append(instance.value(formula))
            except LimitError:
                outcomes.append(None)
            if outcomes[-1] is False:
                return None
        if outcomes[-1] is None and not (refuting and by_proof):
            return None
        if None in outcomes:
            self._proofs_left -= 1
            if self._proofs_left < 0:
                return None
        prover = scope.prover if scope else instance_prover(self._statement, instance.values, self._session)
        try:
            proofs = [
                None if outcome else prover.prove(instance.at(f))
                for f, outcome in zip(formulas, outcomes, strict=True)
            ]
        except Stuck:
            if by_proof:
                raise
            return None
        proofs = [proof and (scope.export(proof) if scope else proof) for proof in proofs]
        defined = self._within_shapes(instance, prover) if refuting else []
        if defined is None:
            return None
        return Confirmed(
            instance, proofs[:-1], proofs[-1], [*map(scope.export, defined)] if scope else defined
        )

    @cached_property
    def _obligations(self) -> list[Obligation]:
        return [*map(Obligation, self._statement.memberships), *obligations(self._statement)]

    def _within_shapes(self, instance: Instance, prover: Prover) -> list[Theorem] | None:
        """Proofs of the obligations that can't be evaluated at the instance; None if one fails or is not shown."""
        undecided = []
        for obligation in self._obligations:
            if instance.value(obligation.bare.formula) is not True:
                if (holds := instance.value(obligation.formula)) is False:
                    return None
                undecided += [obligation] * (holds is None)
        stated = instance_prover(self._statement, {}, self._session)
        stated = replace(stated, ambient=tuple(map(assume, self._statement.hypotheses)))
        try:
            return discharged(undecided, stated, prover, instance.at)
        except Unshown:
            return None

    def sizes(self, fixed: Values) -> list[Values]:
        """Small values of the naturals that the hypotheses about them alone allow, the smallest first."""
        names = [name for name in self.naturals if name not in fixed]
        grid = sorted(
            itertools.islice(itertools.product((1, 2, 0, 3, 4), repeat=len(names)), 4000),
            key=lambda at: sum(k or 2.5 for k in at),
        )
        allowed = []
        for at in grid:
            values = fixed | {name: as_term(k) for name, k in zip(names, at, strict=True)}
            closed = [h for h in self._statement.hypotheses if h.free <= values.keys()]
            if all(Instance(self._statement, values).value(h) is not False for h in closed):
                allowed.append(values)
                if len(allowed) == 8:
                    break
        return allowed

    def shape(self, entry: Variable, values: Values) -> list[int]:
        return [int(Instance(self._statement, values).value(size) or 0) for size in entry.shape]

    def _sampled(self, start: Values, pool: list[Fraction], generator: random.Random) -> Values:
        values = dict(start)
        for entry in self._statement.variables:
            if entry.name not in values and entry.shape:
                values[entry.name] = table(self.shape(entry, values), lambda _: generator.choice(pool))
            elif entry.name not in values:
                values[entry.name] = sample(entry.name.sort, lambda: generator.choice(pool))
        return values

    def _samples(self, fixed: Values) -> Iterator[Values]:
        """Seeded, with the smallest sizes and the simplest numbers first."""
        sizes, generator = self.sizes(fixed), random.Random(0)
        for n in range(SAMPLES if sizes else 0):
            start = sizes[generator.randrange(min(len(sizes), 1 + n // 8))]
            yield self._sampled(start, _POOLS[n * len(_POOLS) // SAMPLES], generator)

    def _candidates(self, fixed: Values, wanted: Term) -> Iterator[Values]:
        yield from self._samples(fixed)
        for start in self.sizes(fixed)[:4]:
            guess = self._sampled(start, _POOLS[2], random.Random(0))
            unknown = {
                entry.name: self.shape(entry, guess)
                for entry in self._statement.variables
                if entry.name not in start and (entry.shape or entry.name.sort == REAL)
            }
            known = {name: value for name, value in guess.items() if name not in unknown}
            if (
                model := solve(
                    Instance(self._statement, known).definitions,
                    unknown,
                    [*self._statement.hypotheses, wanted],
                )
            ) is not None:
                yield known | {name: table(shape, model[name].__getitem__) for name, shape in unknown.items()}
