"""The whole search: exact draws, then ascent in floats, and a find made rational and confirmed."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from certificates.errors import InputError, LimitError
from certificates.fields import Json
from certificates.logic import work
from certificates.logic.instances import Instance
from certificates.logic.notation import TRUE, both
from certificates.logic.obligations import obligations
from certificates.logic.statement import Statement, Variable
from certificates.logic.terms import Term
from numeric import devices
from numeric.modes import standard_modes
from numeric.search import domains, strategies
from numeric.search.ascent import MAX_LAYERS, ROUNDING, Climb, Landscape, varying
from numeric.search.settings import Settings
from numeric.search.tally import Tally
from numeric.search.tensors import require_small
from symbolic.language.serialization import open_evidence, witness_evidence
from symbolic.tactics.instances import Confirmed, Finder, Suggestion, Values
from symbolic.tactics.rules import conjuncts
from symbolic.tactics.session import Session, Stuck

DRAWS = 30
SETTINGS = 6
ATTEMPTS = 18
SIZES = [(1,), (1, 2), (2,), (1, 2, 3), (0, 1, 2), (2, 3)]
SECONDS = 120.0


def search(
    statement: Statement, examples: Sequence[Values] = (), *, seed: int, device: str, batch: int
) -> Json:
    """Evidence that refutes the statement, or that records how it was tested. `examples` meet its hypotheses."""
    with work.limited(200_000_000), devices.memory_advice(batch), standard_modes():
        try:
            return _Search(statement, seed, device, batch).run(examples)
        except LimitError as error:
            return open_evidence(statement, str(error))


class _SmallFinder(Finder):
    def shape(self, entry: Variable, values: Values) -> list[int]:
        shape = super().shape(entry, values)
        require_small(entry.name.data, shape)
        return shape


class _Search:
    def __init__(self, statement: Statement, seed: int, device: str, batch: int) -> None:
        self._statement, self._seed, self._device, self._batch = statement, seed, device, batch
        self._session = Session(SECONDS)
        self._finder = _SmallFinder(statement, self._session)
        self._varying = varying(statement, self._finder)
        self._tally = Tally(statement, {entry.name for entry in self._varying})

    def run(self, examples: Sequence[Values]) -> Json:
        draws = strategies.instances(self._statement, self._finder)
        broken = strategies.smallest(draws, self._breaks, seed=self._seed, examples=DRAWS)
        witness = self._confirmed([] if broken is None else [broken]) or self._ascend(examples)
        if witness is None and self._suspect:
            with suppress(Stuck):
                witness = self._finder.witness(())
        if witness:
            return witness_evidence(self._statement, witness, {})
        if not self._tally.undefined:
            self._seek_undefined()
        return self._tally.evidence(self._seed, self._device)

    def _seek_undefined(self) -> None:
        """A pole is a single point, which no sample need hit. So it is solved for."""
        defined = both(*(each.formula for each in obligations(self._statement) if not each.is_read))
        if defined is not TRUE:
            finder = _SmallFinder(
                replace(self._statement, conclusions=(defined,), source=None), self._session
            )
            with suppress(Stuck, LimitError):
                if found := finder.witness(()):
                    self._note_undefined(Instance(self._statement, found.instance.values))

    def _note_undefined(self, instance: Instance) -> bool:
        if error := domains.fault(instance):
            self._tally.undefined.append((instance, error))
            self._tally.valueless += 1
        return error is not None

    def _explain_valueless(self, climb: Climb) -> None:
        """Floats also fail by overflow, behind a guard, or a hair outside the hypotheses. None is the claim's fault."""
        self._tally.valueless += climb.not_finite
        for instance in (Instance(self._statement, values) for values in climb.valueless):
            error = domains.fault(instance)
            if error and (error.argument < -ROUNDING or self._admits(instance)):
                self._tally.undefined.append((instance, error))

    def _admits(self, instance: Instance) -> bool:
        return self._value(instance, both(*self._statement.hypotheses)) is True

    @property
    def _suspect(self) -> bool:
        return any(climb.violation > ROUNDING for climb, _ in self._tally.climbs)

    def _ascend(self, examples: Sequence[Values]) -> Confirmed | None:
        conclusions = conjuncts(both(*self._statement.conclusions))
        premises = [*((part.args[0],) for part in conclusions if part.op == "implies"), ()]
        self._tally.unmet_premises, telling = {*premises} - {()}, 0
        for attempt, values in enumerate(self._settings(examples)):
            self._session.tick()
            try:
                shapes = {entry.name: self._finder.shape(entry, values) for entry in self._varying}
                held = premises[attempt % len(premises)]
                landscape = Landscape(Instance(self._statement, values), shapes, self._device, held)
                if sum(landscape.repeats) > MAX_LAYERS:
                    self._tally.obstacle = f"the transformer has over {MAX_LAYERS} layers"
                    continue
                climb = landscape.climb(self._batch, self._seed + attempt)
            except InputError as error:
                self._tally.obstacle = str(error)
                continue
            except TypeError:  # A tensor has reached a place that must be exact.
                self._tally.obstacle = "a size or index depends on the data"
                continue
            if climb.violating is not None and (
                witness := self._confirmed(landscape.candidates(climb.violating))
            ):
                return witness
            self._explain_valueless(climb)
            if climb.samples:
                self._tally.climbs.append((climb, values))
                self._tally.unmet_premises.discard(held)
            telling += bool(climb.samples) and all(landscape.repeats)
            if telling >= SETTINGS and not self._suspect:
                break
        return None

    def _value(self, instance: Instance, formula: Term) -> Fraction | bool | None:
        with suppress(LimitError), work.limited(100_000):
            return instance.value(formula)
        return None

    def _breaks(self, values: Values) -> bool:
        self._session.tick()
        instance = Instance(self._statement, values)
        if not self._admits(instance) or self._note_undefined(instance):
            return False
        holds = self._value(instance, both(*self._statement.conclusions))
        self._tally.held += [values] * (holds is True)
        self._tally.broken += holds is False
        return holds is False

    def _settings(self, examples: Sequence[Values]) -> Iterator[Values]:
        """Drawn settings, and then an example, which may meet hypotheses that no draw does."""

        def fails(instance: Instance, formula: Term) -> bool:
            self._session.tick()
            return self._value(instance, formula) is False

        settings = Settings(self._statement, self._finder, fails, self._seed)
        for sizes in itertools.islice(itertools.cycle(SIZES), ATTEMPTS):
            # A violation that could not be confirmed is sought again where proofs are easy.
            if values := settings.draw((1,) if self._suspect and len(sizes) > 1 else sizes):
                yield values
        with suppress(Stuck):
            if example := self._finder.example([Suggestion(values) for values in examples[::-1]]):
                yield example.instance.values

    def _confirmed(self, candidates: Iterable[Values]) -> Confirmed | None:
        """Exact evaluation discards a candidate at once. A failed proof is slow, so it ends the attempt."""
        with suppress(Stuck):
            return next(filter(None, (self._finder.witness([Suggestion(v)]) for v in candidates)), None)
        return None
