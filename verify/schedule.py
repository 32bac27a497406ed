"""The order in which workers take claims, so that each lemma is proved once."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Generic, TypeVar

Job = TypeVar("Job", bound=Hashable)


class Schedule(Generic[Job]):
    """`needs` gives, for each job, the lemmas that it rests on; `proves`, the lemma that it is about."""

    def __init__(self, needs: Mapping[Job, frozenset[Hashable]], proves: Mapping[Hashable, Job]) -> None:
        self._needs = needs
        graph = {
            job: {proves[lemma] for lemma in lemmas if lemma in proves} - {job}
            for job, lemmas in needs.items()
        }
        self._order = TopologicalSorter(graph)
        try:
            self._order.prepare()
        except CycleError:  # Lemmas may name each other without using each other.
            self._order = TopologicalSorter(dict.fromkeys(needs, ()))
            self._order.prepare()
        self._position = {job: position for position, job in enumerate(needs)}
        self._ready = set(self._order.get_ready())
        self._running: set[Job] = set()
        self._proved: set[Hashable] = set()

    def has_ready(self) -> bool:
        return bool(self._ready)

    def take(self, known: Iterable[Hashable], among: Iterable[Job]) -> Job | None:
        """The job that shares least with those that are running, and then most with the lemmas `known` to a worker."""
        busy = {lemma for job in self._running for lemma in self._needs[job]} - self._proved
        at_hand = set(known)

        def rank(job: Job) -> tuple[int, int, int]:
            return len(self._needs[job] & busy), -len(self._needs[job] & at_hand), self._position[job]

        job = min(self._ready.intersection(among), key=rank, default=None)
        if job is not None:
            self._ready.remove(job)
            self._running.add(job)
        return job

    def finish(self, job: Job) -> None:
        self._running.remove(job)
        self._proved |= self._needs[job]
        self._order.done(job)
        self._ready.update(self._order.get_ready())
