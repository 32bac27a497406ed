"""Which programs to try, from the cheapest. The later ones multiply the denial, as the Positivstellensatz allows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certificates.logic.normal import Polynomial, multiply
from certificates.logic.terms import REAL
from symbolic.tactics.algebra import ONE, atoms_of
from symbolic.tactics.rows import Row
from symbolic.tactics.squares.degrees import Degree
from symbolic.tactics.squares.problem import Problem
from symbolic.tactics.squares.relaxation import Effort

MAX_MULTIPLIERS = 4
MAX_SQUARED = 6

_ONE_MORE, _TWO_MORE = Degree(1, 1, 1, 1), Degree(2, 2, 2, 2)
QUICK = (Effort(), Effort(factors=2), Effort(indices=2, factors=2), Effort(slack=_ONE_MORE))
DIRECT = (
    Effort(factors=3, rounds=2),
    Effort(indices=2, factors=2, slack=_ONE_MORE),
    Effort(indices=4),
    Effort(slack=_TWO_MORE),
)
MULTIPLIED = (Effort(factors=2), Effort(factors=3, rounds=2))
THOROUGH = (
    Effort(indices=2, factors=2, rounds=2),
    Effort(factors=2, rounds=2, slack=_ONE_MORE),
    Effort(factors=2, rounds=2, slack=_TWO_MORE),
    Effort(indices=2, factors=3, rounds=3, slack=_ONE_MORE),
    Effort(factors=4, rounds=3, slack=_TWO_MORE),
)


class Attempt(NamedTuple):
    targets: list[Row]
    seeds: list[Polynomial]
    effort: Effort
    hopeful: bool = False


def _multipliers(problem: Problem, seeds: list[Polynomial]) -> Iterator[list[Polynomial]]:
    """Groups of non-negative polynomials in the parameters."""
    facts = [fact.row.poly for fact in problem.inequalities if not fact.indices]
    atoms = dict.fromkeys(atom for poly in seeds + facts for atom in atoms_of(poly))
    numbers = [atom for atom in atoms if atom.op in ("var", "sqrt") and atom not in problem.atoms.inverses]
    yield from [[poly] for poly in facts if not problem.degrees.top(poly).data][:MAX_MULTIPLIERS]
    yield [{((atom, 1),): ONE} for atom in numbers if atom in problem.atoms.signs]
    yield [{((atom, 2),): ONE} for atom in numbers]
    yield [seed for seed in seeds if len(seed) <= MAX_SQUARED]


def is_quadratic(problem: Problem, seeds: Sequence[Polynomial]) -> bool:
    """Whether vectors enter only by their inner products, and those linearly."""
    if (
        len({index.size for index in problem.indices}) != 1
        or problem.forms
        or problem.places(problem.indices[0])
    ):
        return False
    monomials = dict.fromkeys(monomial for poly in (*seeds, *problem.polys) for monomial in poly)
    atoms = {atom for monomial in monomials for atom, _ in monomial}
    return (
        not any(fact.indices for fact in problem.inequalities + problem.equations)
        and all(atom.op in ("var", "app", "inv", "sum") for atom in atoms)
        and all(name.sort == REAL for atom in atoms if atom.op == "inv" for name in atom.free)
        and all(problem.degrees.of(((atom, 1),)).data in (0, 2) for atom in atoms if atom.op == "sum")
        and all(sum(power for atom, power in m if atom.op in ("sum", "app")) <= 1 for m in monomials)
    )


def has_parameters(problem: Problem, seeds: Sequence[Polynomial]) -> bool:
    """Other than one scale, of which only the sign is known."""
    sizes = {index.size for index in problem.indices}
    polys = [*seeds, *(poly for poly in problem.polys if sizes.isdisjoint(atoms_of(poly)))]
    atoms = (atom for poly in polys for atom in atoms_of(poly) if atom.op in ("var", "inv"))
    numbers = {atom.args[0] if atom.op == "inv" else atom for atom in atoms}
    bounded = any(not problem.degrees.top(poly).data for poly in polys)
    return bool(numbers) and (bounded or len(numbers) > 1 or not numbers <= problem.atoms.inverses.keys())


def attempts(problem: Problem) -> Iterator[Attempt]:
    made = []
    for attempt in _ladder(problem):
        if attempt not in made:
            made.append(attempt)
            yield attempt


def _ladder(problem: Problem) -> Iterator[Attempt]:
    chains = [[row, *problem.rootless(row)] for row in problem.targets]
    targets = [row for chain in chains for row in chain]
    seeds = [chain[-1].poly for chain in chains] + problem.target_equations
    seeds = seeds or [fact.row.poly for fact in problem.inequalities + problem.equations if not fact.indices]
    is_gram = is_quadratic(problem, seeds)

    def direct(efforts: tuple[Effort, ...], start: list[Polynomial]) -> Iterator[Attempt]:
        for effort in efforts:
            if is_gram or not problem.indices:
                effort = effort._replace(indices=1)
            if is_gram:
                effort = effort._replace(slack=effort.slack._replace(data=0))
            yield Attempt(targets, start, effort)

    yield from direct(QUICK[:1], seeds)
    # A Gram matrix can be any positive semidefinite one, so with no parameter that program was the whole question.
    if is_gram and not has_parameters(problem, seeds):
        return
    yield from direct(QUICK[1:], seeds)
    if len(targets) > len(chains):
        yield from direct(QUICK, [row.poly for row in problem.targets])
    elif squared := [row for target in targets if len(target.poly) < 4 and (row := problem.squared(target))]:
        yield Attempt(targets + squared, [row.poly for row in squared], Effort(indices=2, rounds=2))
    groups = [
        [multiply(seed, m) for seed in seeds for m in group]
        for group in _multipliers(problem, seeds)
        if group
    ]
    yield from (Attempt(targets, group, MULTIPLIED[0], hopeful=True) for group in groups if is_gram)
    yield from direct(DIRECT, seeds)
    for effort in MULTIPLIED[is_gram:]:
        yield from (Attempt(targets, group, effort, hopeful=True) for group in groups)
    yield from direct(THOROUGH, seeds)
