"""A system in floats, ready to be climbed."""

from collections.abc import Callable, Sequence

from certificates.logic.notation import both, eq
from certificates.logic.terms import Term, substitute, subterms
from symbolic.tactics.instances.climbing import Climber
from symbolic.tactics.instances.equations import Elimination, required
from symbolic.tactics.instances.floats import Floats, Tape
from symbolic.tactics.instances.problems import Problem
from symbolic.tactics.instances.shrinking import shrunk
from symbolic.tactics.instances.systems import System, completed
from symbolic.tactics.instances.values import Values

MAX_SOLVED = 120


def solvable(system: System, *, inequalities: bool) -> list[Term]:
    """The equations that it requires; then the inequalities among its hypotheses, those of the most unknowns first."""
    equations = [part for part in required(both(system.hypotheses, system.wanted)) if part.op == "eq"]
    bounds = [part for part in required(system.hypotheses) if part.op in ("le", "lt") and inequalities]
    return equations + sorted(bounds[:MAX_SOLVED], key=lambda bound: -len(bound.free))


class Landscape:
    def __init__(
        self, system: System, problem: Problem, charge: Callable[[int], None], solved: Sequence[Term]
    ) -> None:
        self.system = system
        formulas = system.hypotheses, system.wanted
        whole = {part.args[0] for part in subterms(*formulas) if part.op == "nat"}
        order = {name: number for number, name in enumerate(problem.spaces)}
        places = {unknown: (order[name], at) for unknown, (name, at) in system.unknowns.items()}
        elimination = Elimination(sorted(places, key=places.__getitem__), whole)
        for comparison in solved:
            elimination.meet(comparison)
        self._free, self._solved = elimination.free, elimination.solved
        defined = [eq(value, value) for value in self._solved.values()]
        roots = [substitute(formula, self._solved) if self._solved else formula for formula in formulas]
        tape = Tape(self._free, [both(roots[0], *defined), roots[1]])
        charge(2 * tape.size)
        # The slacks count as one array, so that they move together.
        listed = [places.get(unknown, (-1, (number,))) for number, unknown in enumerate(self._free)]
        self.climber = Climber(tape, listed, [x in whole for x in self._free], problem.constants, charge)

    def values(self, found: Floats) -> Values:
        point = dict(zip(self._free, shrunk(found, self.climber), strict=True))
        return self.system.values({**point, **dict(completed(point, self._solved))})
