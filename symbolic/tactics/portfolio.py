"""Tactics tried in turn where the basic one is stuck, each on its own slice of the budget."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from certificates.errors import InputError, LimitError
from certificates.logic.kernel import Theorem
from certificates.logic.terms import Term
from symbolic.tactics.prover import Prover
from symbolic.tactics.sampling import plausible
from symbolic.tactics.session import FULL_EFFORT, OutOfTime, Session, Stuck

USUAL_SECONDS = 60
IDLE = 1500
OUT_OF_WORK = "at the limit on work"
ARITHMETIC = frozenset(["le", "lt", "eq", "not", "or", "nat"])


def scaled(seconds: float, session: Session) -> float:
    """A slice of the usual budget. A larger budget makes it larger in proportion."""
    return seconds * max(1, session.seconds / USUAL_SECONDS)


@dataclass(frozen=True)
class Tactic:
    name: str
    """As a user is told of it, like "induction"."""
    run: Callable[[Prover, Term], Theorem | None]
    """Gives None, or raises `Stuck` or `LimitError`, if it finds no proof."""
    seconds: float
    """Its slice of the usual budget."""
    helpers: tuple["Tactic", ...] = ()
    """What its subgoals get in place of the basic tactic."""
    goals: frozenset[str] = ARITHMETIC
    """The outermost operations of the goals that it takes."""
    suits: Callable[[Prover, Term], bool] | None = None
    """A quick test. Where it holds, the tactic goes ahead of those that have none."""
    recurses: bool = False
    """Whether it is one of its own helpers."""
    light_share: float = 1 / 3
    """All tactics first run lightly, with few products and this share of their slices."""

    def attempt(
        self, prover: Prover, goal: Term, tried: dict[str, str], effort: int = FULL_EFFORT
    ) -> Theorem | None:
        """Enters itself in `tried`, unless it saw at once that the goal is not for it."""
        session, start = prover.session, prover.session.spent
        helpers = Portfolio((*self.helpers, *[self] * self.recurses), skips_basic=True)
        seconds = scaled(self.seconds, session) * (self.light_share if effort == 1 else 1)
        try:
            with session.sliced(seconds, effort), suppress(Stuck):
                if found := self.run(
                    replace(prover, fallback=helpers) if self.helpers else prover.basic, goal
                ):
                    return found
        except OutOfTime:
            tried[self.name] = OUT_OF_WORK
        except InputError as error:
            # A limit, or a step that the kernel refuses. Neither is the user's fault, or a reason to stop.
            tried[self.name] = str(error)
        else:
            if session.spent - start > IDLE:
                tried[self.name] = ""
        return None


@dataclass(frozen=True)
class Portfolio:
    tactics: tuple[Tactic, ...]
    skips_basic: bool = False

    def __call__(self, prover: Prover, goal: Term, basic: Callable[[], Theorem]) -> Theorem:
        if self.skips_basic and goal.op in ARITHMETIC:
            return self.search(prover, goal, Stuck(goal))
        try:
            return basic()
        except Stuck as stuck:
            return self.search(prover, goal, stuck)

    def takes(self, goal: Term) -> list[Tactic]:
        return [tactic for tactic in self.tactics if goal.op in tactic.goals]

    def search(self, prover: Prover, goal: Term, stuck: Stuck) -> Theorem:
        """Raises `stuck`, with what was tried entered in it, if no tactic succeeds."""
        hopeful = self.takes(goal)
        with suppress(Stuck, LimitError):
            hopeful = hopeful if plausible(prover, goal) else []
            hopeful = sorted(hopeful, key=lambda tactic: not (tactic.suits and tactic.suits(prover, goal)))
        for effort in dict.fromkeys((1, prover.session.effort)):
            for tactic in (tactic for tactic in hopeful if effort > 1 or tactic.light_share):
                if prover.session.seconds_left <= 0:
                    raise stuck
                if found := tactic.attempt(prover, goal, stuck.tried, effort):
                    return found
        raise stuck
