"""Tactics tried in turn where the basic one is stuck, each on its own slice of the budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from certificates.errors import LimitError
from certificates.logic.kernel import Theorem
from certificates.logic.terms import Term
from symbolic.tactics.prover import Prover
from symbolic.tactics.session import OutOfTime, Stuck

USUAL_SECONDS = 60
ARITHMETIC = frozenset(["le", "lt", "eq", "not", "or", "nat"])


@dataclass(frozen=True)
class Tactic:
    name: str
    """As a user is told of it, like "induction"."""
    run: Callable[[Prover, Term], Theorem | None]
    """Gives None, or raises `Stuck` or `LimitError`, if it finds no proof."""
    seconds: float
    """Its slice of the usual budget. A larger budget makes it larger in proportion."""
    helpers: tuple["Tactic", ...] = ()
    """What its subgoals may use besides the basic tactic."""
    goals: frozenset[str] = ARITHMETIC
    """The outermost operations of the goals that it takes."""


@dataclass(frozen=True)
class Portfolio:
    tactics: tuple[Tactic, ...]

    def __call__(self, prover: Prover, goal: Term, stuck: Stuck) -> Theorem:
        session = prover.session
        for tactic in (tactic for tactic in self.tactics if goal.op in tactic.goals):
            helped = replace(prover, fallback=Portfolio(tactic.helpers)) if tactic.helpers else prover.basic
            try:
                with session.sliced(tactic.seconds * max(1, session.seconds / USUAL_SECONDS)):
                    if found := tactic.run(helped, goal):
                        return found
            except OutOfTime:
                stuck.tried[tactic.name] = "ran out of its share of the budget"
            except LimitError as error:
                stuck.tried[tactic.name] = str(error)
            except Stuck:
                pass
            stuck.tried.setdefault(tactic.name, "")
            if session.seconds_left <= 0:
                break
        raise stuck
