"""The kernel's steps as Coq proofs."""

from collections.abc import Callable, Sequence
from functools import reduce

from certificates.logic.kernel import Theorem
from certificates.logic.normal import normal
from certificates.logic.notation import FALSE, TRUE, ZERO, iff, negation
from certificates.logic.propositional import satisfy
from certificates.logic.terms import Term, make
from symbolic.coq.normalizer import Normalizer
from symbolic.coq.proofs import COMPUTED, Data, Part, Proof, assumed, for_variable, given, listed
from symbolic.coq.syntax import rational
from symbolic.tactics.theory import propositional_atoms

_CONNECTIVES = {"and": "And", "or": "Or", "implies": "Imp", "not": "Not"}
MOST_LINKS_TRIED = 12


def _links(premises: Sequence[Term], goal: Term) -> list[tuple[Term, Term]]:
    """Pairs of propositions with one normal form, given which the goal follows letter for letter."""

    def follows(links: list[tuple[Term, Term]]) -> bool:
        known = [*premises, *(iff(*link) for link in links)]
        return satisfy([*((formula, True) for formula in known), (goal, False)]) is None

    if follows([]):
        return []
    first = {TRUE: TRUE, FALSE: FALSE}
    atoms = dict.fromkeys(atom for formula in (*premises, goal) for atom in propositional_atoms(formula))
    links = [
        (atom, first[normal(atom)]) for atom in atoms if first.setdefault(normal(atom), atom) is not atom
    ]
    links += [
        (atom, negation(first[form.args[0]]))
        for form, atom in first.items()
        if form.op == "not" and form.args[0] in first
    ]
    for link in links[:] if 1 < len(links) <= MOST_LINKS_TRIED else ():
        if follows(others := [other for other in links if other is not link]):
            links = others
    return links


def tautology(goal: Term, premises: Sequence[Proof]) -> Proof:
    """The goal, where it follows propositionally from the premises, letter for letter."""
    atoms: dict[Term, int] = {}

    def reflected(formula: Term) -> Data:
        if formula.op not in _CONNECTIVES:
            return "Atom", str(atoms.setdefault(formula, len(atoms) + 1))
        if formula.op == "not":
            return "Not", reflected(formula.args[0])
        empty = "Top" if formula.op == "and" else "Bottom"
        return joined(_CONNECTIVES[formula.op], [*map(reflected, formula.args)] or [empty])

    def joined(connective: str, parts: list[Data]) -> Data:
        return reduce(lambda rest, part: (connective, part, rest), reversed(parts))

    problem = joined("Imp", [*(reflected(premise.left) for premise in premises), reflected(goal)])
    rule = "by_logic", str(len(atoms) + 1), problem, COMPUTED
    return Proof([rule, listed(":p", "no_propositions", list(atoms)), *premises], (goal,))


class Translator:
    """`imported` gives the proof of a step that stands outside this module, and None for any other."""

    def __init__(self, imported: Callable[[Theorem], Proof | None]) -> None:
        self.normalizer = Normalizer()
        self._imported = imported
        self._proofs: dict[Theorem, Proof] = {}

    def proof(self, root: Theorem) -> Proof:
        pending = [root]
        while pending:
            theorem = pending[-1]
            if theorem in self._proofs:
                pending.pop()
            elif found := self._imported(theorem):
                self._proofs[theorem] = found
            elif missing := [premise for premise in theorem.premises if premise not in self._proofs]:
                pending += missing
            else:
                self._proofs[theorem] = self._step(theorem, [self._proofs[p] for p in theorem.premises])
        return self._proofs[root]

    def _step(self, theorem: Theorem, premises: list[Proof]) -> Proof:
        terms, conclusion = theorem.terms, theorem.conclusion
        match theorem.rule:
            case "assume":
                return assumed(conclusion)
            case "discharge":
                return given(terms[0], premises[0], conclusion)
            case "generalize":
                return for_variable(terms[0], premises[0], conclusion)
            case "specialize":
                return Proof([premises[0], *terms], (conclusion,))
            case "axiom":
                return Proof([f"Kernel.{theorem.name}", *terms], (conclusion,))
            case "logic":
                return self.logic(conclusion, premises)
        return self._farkas(conclusion, terms)

    def logic(self, goal: Term, premises: Sequence[Proof]) -> Proof:
        links = _links([premise.left for premise in premises], goal)
        equivalences = [
            Proof(["equivalent", *link, self.normalizer.equal(*link)], (iff(*link),)) for link in links
        ]
        return tautology(goal, [*premises, *equivalences])

    def _farkas(self, conclusion: Term, terms: Sequence[Term]) -> Proof:
        rows = list(zip(terms[::2], terms[1::2], strict=True))
        comparisons: list[Part] = []
        for position, (comparison, weight) in enumerate(rows, 1):
            multiplier = weight if comparison.op == "eq" else rational(weight.data)
            row = Proof([comparison.op.title(), *comparison.args, multiplier])
            comparisons += ["(Last" if position == len(rows) else "(Also", row]
        total = make("add", ZERO, *(weight * (c.args[1] - c.args[0]) for c, weight in rows))
        adds_up = self.normalizer.equal(total, normal(total))
        return Proof(
            ["by_farkas", *comparisons, ")" * len(rows), rational(normal(total).data), "checked", adds_up],
            (conclusion,),
        )
