"""Objects, each named by the hash of its JSON, and the theorems among them.

A proof is checked alone: it takes what it imports as assumptions, and has a budget of its own. So its outcome is the
same in every file that holds it, and one process replays it once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from certificates.errors import LimitError
from certificates.fields import Field, Json, digest
from certificates.logic import kernel, work
from certificates.logic.encoding import earlier, read_terms, replay_steps
from certificates.logic.kernel import Theorem
from certificates.logic.terms import PROP, Term

MAX_THEOREMS = 5000
MAX_WORK_IN_ALL = 10 * work.MAX_WORK
MAX_REMEMBERED = 4000


def stored(objects: dict[str, Json], content: Json) -> str:
    """Add an object, and give its name."""
    name = digest(content)
    objects[name] = content
    return name


class Objects:
    """A certificate's objects. It may hold only those that it uses."""

    def __init__(self, field: Field) -> None:
        self._members, self._used = field.members(), set[str]()

    def __getitem__(self, reference: Field) -> Field:
        name = reference.text()
        reference.require(name in self._members, "names no object of this certificate")
        if name not in self._used:
            self._members[name].require(digest(self._members[name].value) == name, "does not have this hash")
            self._used.add(name)
        return self._members[name]

    def require_all_used(self) -> None:
        for name, member in self._members.items():
            member.require(name in self._used, "is used by nothing")


@dataclass(frozen=True)
class Proved:
    """A closed proposition, which follows from those that its proof imports."""

    formula: Term
    cites: frozenset[str]
    """Its own, without those of its imports."""
    work: int


def read_formula(field: Field) -> Term:
    field.only("terms")
    terms = read_terms(field["terms"])
    field.require(terms and terms[-1].sort == PROP and not terms[-1].free, "must end in a closed proposition")
    return terms[-1]


def replay_part(field: Field, imports: Sequence[Term]) -> tuple[list[Term], list[Theorem]]:
    """The `terms` and `steps` of a field. The imports count as the first steps, and are assumed."""
    terms = read_terms(field["terms"])
    return terms, replay_steps(field["steps"], terms, [kernel.step("assume", [each]) for each in imports])


def replay_proof(proof: Field, formula: Term, imports: Sequence[Term]) -> Theorem:
    theorem = earlier(replay_part(proof, imports)[1], proof["conclusion"])
    proof["conclusion"].require(theorem.conclusion is formula, "this step proves something else")
    proof["conclusion"].require(
        theorem.assumptions <= set(imports), "rests on something that is not imported"
    )
    return theorem


_replayed: dict[str, Proved] = {}


def proved(reference: Field, objects: Objects, imports: Sequence[Term]) -> Proved:
    """`imports` are the statements that the proof's own list of hashes names."""
    name, proof = reference.text(), objects[reference]
    proof.only("statement", "conclusion", "imports", "terms", "steps")
    statement = objects[proof["statement"]]
    if name not in _replayed:
        with work.alone() as meter:
            formula = read_formula(statement)
            cites = replay_proof(proof, formula, imports).cites
        if len(_replayed) >= MAX_REMEMBERED:
            _replayed.clear()
        _replayed[name] = Proved(formula, cites, meter.spent)
    return _replayed[name]


class Theorems:
    """A certificate's `theorems`. Each imports only from those before it, so no argument is a circle."""

    def __init__(self, listed: Field, objects: Objects) -> None:
        self.names: set[str] = set()
        self.cites: set[str] = set()
        self._formulas: dict[str, Term] = {}
        self._unused: set[str] = set()
        self._listed, spent = listed, 0
        if len(listed.elements()) > MAX_THEOREMS:
            raise LimitError(f"there are more than the limit of {MAX_THEOREMS:,} theorems")
        for entry in listed.elements():
            name, reference = entry.elements(2)
            proof = objects[reference]
            theorem = proved(reference, objects, self.imported(proof["imports"]))
            spent += theorem.work
            if spent > MAX_WORK_IN_ALL:
                raise LimitError(f"its proofs take more than the limit of {MAX_WORK_IN_ALL:,} steps in all")
            self._formulas[proof["statement"].text()] = theorem.formula
            self._unused.add(proof["statement"].text())
            self.names |= {name.text()} - {""}
            self.cites |= theorem.cites

    def imported(self, references: Field) -> list[Term]:
        for reference in references.elements():
            reference.require(reference.text() in self._formulas, "is not proved by an earlier theorem")
            self._unused.discard(reference.text())
        return [self._formulas[name] for name in references.value]

    def require_all_used(self) -> None:
        self._listed.require(not self._unused, "lists a theorem that nothing imports")
