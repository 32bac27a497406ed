"""A system in floats, ready to be climbed."""

from collections.abc import Callable

from certificates.logic.notation import both, eq
from certificates.logic.terms import substitute, subterms
from symbolic.tactics.instances.climbing import Climber
from symbolic.tactics.instances.equations import Elimination, required
from symbolic.tactics.instances.floats import Floats, Tape
from symbolic.tactics.instances.problems import Problem
from symbolic.tactics.instances.shrinking import shrunk
from symbolic.tactics.instances.systems import System, completed
from symbolic.tactics.instances.values import Values


class Landscape:
    def __init__(
        self, system: System, problem: Problem, charge: Callable[[int], None], solving: bool
    ) -> None:
        self.system = system
        formulas = system.hypotheses, system.wanted
        whole = {part.args[0] for part in subterms(*formulas) if part.op == "nat"}
        self.equations = [part for part in required(both(*formulas)) if part.op == "eq"]
        order = list(problem.spaces)
        unknowns = sorted(system.unknowns, key=lambda unknown: order.index(system.unknowns[unknown][0]))
        elimination = Elimination(unknowns, self.equations if solving else (), whole)
        self._free, self._solved = elimination.free, elimination.solved
        defined = [eq(value, value) for value in self._solved.values()]
        roots = [substitute(formula, self._solved) if self._solved else formula for formula in formulas]
        tape = Tape(self._free, [both(roots[0], *defined), roots[1]])
        charge(2 * tape.size)
        places = [system.unknowns.get(unknown, (unknown, ())) for unknown in self._free]
        self.climber = Climber(tape, places, [x in whole for x in self._free], problem.constants, charge)

    def values(self, found: Floats) -> Values:
        point = dict(zip(self._free, shrunk(found, self.climber), strict=True))
        return self.system.values({**point, **dict(completed(point, self._solved))})
