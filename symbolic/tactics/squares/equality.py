"""A case of equality in a tight inequality, on the line: the values of the numbers, and of the maps at their points.

Every term of the proof vanishes there, which leaves z3 little to search.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from certificates.errors import LimitError
from certificates.logic.normal import normal, polynomial_term
from certificates.logic.notation import ZERO, eq, negation
from certificates.logic.terms import REAL, Term, as_term, spine, substitute, subterms, transform
from symbolic.tactics.instances.solving import solve
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume
from symbolic.tactics.session import Session
from symbolic.tactics.squares import faces
from symbolic.tactics.squares.attempts import attempts
from symbolic.tactics.squares.families import Instances, Strict
from symbolic.tactics.squares.problem import Problem
from symbolic.tactics.squares.relaxation import Relaxation
from symbolic.tactics.squares.rewriting import fraction
from symbolic.tactics.squares.search import prepare
from symbolic.tactics.squares.stated import gap

Samples = dict[Term, dict[tuple[Fraction | int, ...], Fraction]]
"""For each variable, its value under each list of arguments. A vector counts as its one entry."""


@dataclass
class _Line:
    """Terms in dimension 1, with an unknown for each value of an array or map."""

    session: Session
    fixed: Mapping[Term, Term]
    unknowns: dict[Term, Term] = field(default_factory=dict)

    def __call__(self, term: Term) -> Term:
        def first_term(part: Term, _: int) -> Term | None:
            is_dimension = part.op == "sum" and part.args[0].op == "num" and part.args[0].data == 1
            return transform(part.args[1](0), first_term) if is_dimension else None

        return transform(normal(transform(substitute(term, self.fixed), first_term)), self._named)

    def _named(self, part: Term, _: int) -> Term | None:
        if part.op not in ("app", "var"):
            return None
        if part not in self.unknowns:
            self.unknowns[part] = self.session.variable()
        return self.unknowns[part]

    def solved(self, formulas: list[Term]) -> dict[Term, Term] | None:
        model = solve(formulas)
        return None if model is None else {name: as_term(value) for name, value in model.items()}

    def samples(self, model: Mapping[Term, Term]) -> Samples:
        def number(term: Term) -> Fraction:
            value = self(term if term.sort == REAL else term(0))
            value = normal(substitute(value, {name: model.get(name, ZERO) for name in value.free}))
            return Fraction(value.data if value.op == "num" else 0)

        found: Samples = defaultdict(dict)
        for atom in list(self.unknowns):
            head, arguments = spine(atom)
            if all(argument.sort in (REAL, ("function", REAL, REAL)) for argument in arguments):
                found[head][tuple(map(number, arguments))] = number(atom)
        return found


def _vanishing(problem: Problem) -> Iterator[Term]:
    """What is zero in a case of equality, by the proof that the first program gives."""
    attempt, solution = next(attempts(problem)), None
    with suppress(LimitError):
        program = Relaxation(problem, attempt.targets, attempt.seeds, attempt.effort).program().pruned()
        solution = faces.solve(program, problem.session.tick) if program.has_strict else None
    for block, _, vector in solution.squares if solution else ():
        family = block.tag.squares if isinstance(block.tag, Strict) else block.tag
        if not isinstance(family, Instances) and set(attempt.targets).isdisjoint(family.weight.factors):
            b = polynomial_term({family.basis[k]: fraction(value) for k, value in vector.items()})
            weak = [row.term for row in family.factors(problem.atoms) if row.op == "le"]
            if len(weak) < 2 and (not weak or len(vector) == 1):
                yield weak[0] * b if weak else b


def equality_cases(prover: Prover, goal: Term, proper: Term, fixed: Mapping[Term, Term]) -> Iterator[Samples]:
    """Those that meet the condition `proper`, with these values for the sizes and parameters."""
    problem = prepare(prover, [assume(negation(goal))])
    line = _Line(prover.session, {**fixed, **{index.name: ZERO for index in problem.indices}})
    formulas = [line(eq(ZERO, term)) for term in _vanishing(problem)]
    formulas += [line(fact.row.formula) for fact in problem.gathered.facts]
    formulas += [line(eq(ZERO, gap(row.formula))) for row, _ in problem.gathered.targets]
    formulas.append(line(problem.gathered.unfolded(assume(proper)).conclusion))
    if (model := line.solved(formulas)) is None:
        return
    # A composite problem is often at its worst with one part left out, and that case is the plainest.
    maps = dict.fromkeys(
        part.args[0] for part in subterms(*line.unknowns) if part.op == "app" and part.args[1].sort != REAL
    )
    for name in maps if len(maps) > 2 else ():
        zeros = [eq(ZERO, unknown) for atom, unknown in line.unknowns.items() if spine(atom)[0] is name]
        if plainer := line.solved(formulas + zeros):
            yield line.samples(plainer)
    yield line.samples(model)
