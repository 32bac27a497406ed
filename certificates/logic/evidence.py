"""Replay the evidence for a statement: a `proof`, a `witness` against it, or nothing (`open`)."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certificates.fields import Field, Json
from certificates.finding import Finding, Progress, Verdict
from certificates.logic import work
from certificates.logic.definitions import Definition, Equation
from certificates.logic.encoding import earlier, read_terms, replay_steps
from certificates.logic.evaluation import Undecided, exactly
from certificates.logic.kernel import Theorem
from certificates.logic.layout import statement_lines
from certificates.logic.normal import normal
from certificates.logic.notation import both, negation
from certificates.logic.statement import Statement, read_statement
from certificates.logic.terms import Term, substitute
from certificates.logic.witnesses import describe_witness


def _established(reference: Field, theorems: list[Theorem], goal: Term, allowed: Sequence[Term]) -> Theorem:
    theorem = earlier(theorems, reference)
    reference.require(
        theorem.assumptions <= set(allowed), "this step rests on an assumption that the statement lacks"
    )
    reference.require(normal(theorem.conclusion) is normal(goal), "this step proves something else")
    return theorem


@dataclass(frozen=True)
class Instance:
    """A statement with a closed term for each of its variables."""

    statement: Statement
    values: dict[Term, Term]

    @property
    def definitions(self) -> list[Definition]:
        return [(Equation(name, value),) for name, value in self.values.items()] + self.statement.definitions

    def at(self, term: Term) -> Term:
        return substitute(term, self.values)

    def value(self, term: Term) -> Fraction | bool | None:
        """None where it cannot be computed."""
        work.spend(len(self.statement.names) // 4)
        try:
            value: Fraction | bool = exactly(term, {}, self.definitions)
        except Undecided:
            return None
        return value

    def confirm(self, formula: Term, proof: Field, theorems: list[Theorem], failure: str) -> list[Theorem]:
        """By the step given or, if that is null, by exact evaluation."""
        if proof.value is None:
            proof.require(self.value(formula) is True, failure)
            return []
        work.spend(len(self.statement.names))
        return [
            _established(proof, theorems, self.at(formula), [*map(self.at, self.statement.defining_facts)])
        ]


def _instance(
    field: Field, statement: Statement, terms: list[Term], theorems: list[Theorem]
) -> tuple[Instance, list[Theorem]]:
    """Values that meet every hypothesis, and the theorems that this took."""
    field.only("values", "hypotheses")
    values = {}
    for entry, reference in zip(
        statement.variables, field["values"].elements(len(statement.variables)), strict=True
    ):
        values[entry.name] = value = earlier(terms, reference)
        reference.require(
            not value.free and value.sort == entry.name.sort, "must be a closed term of the variable's sort"
        )
    instance, used = Instance(statement, values), []
    for hypothesis, proof in zip(
        statement.hypotheses, field["hypotheses"].elements(len(statement.hypotheses)), strict=True
    ):
        used += instance.confirm(
            hypothesis, proof, theorems, "the values are not seen to meet this hypothesis"
        )
    return instance, used


def first_entries(name: Term) -> Iterator[Term]:
    """A number itself, or an array's entries with every index 0 or 1."""
    if name.sort[:2] == ("function", ("real",)):
        yield from itertools.chain(first_entries(name(0)), first_entries(name(1)))
    elif name.sort == ("real",):
        yield name


def varies(parameter: Term, first: Instance, second: Instance) -> bool:
    """Whether two instances have the same input and differ in the parameter, so that the one doesn't fix the other."""
    if any(first.values[name] is not second.values[name] for name in first.statement.input_data):
        return False
    pairs = ((first.value(entry), second.value(entry)) for entry in first_entries(parameter))
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def _proof(
    evidence: Field, statement: Statement, terms: list[Term], theorems: list[Theorem]
) -> list[Theorem]:
    allowed = [*statement.defining_facts, *statement.hypotheses]
    used = [
        _established(evidence["proof"], theorems, both(*statement.conclusions), allowed),
        _established(evidence["defined"], theorems, statement.defined, allowed),
    ]
    examples = []
    for field in evidence["examples"].elements():
        example, needed = _instance(field, statement, terms, theorems)
        examples.append(example)
        used += needed
    evidence["examples"].require(
        examples or not statement.hypotheses, "hypotheses need an example that meets them"
    )
    for parameter in statement.tied_parameters:
        evidence["examples"].require(
            any(varies(parameter, examples[0], other) for other in examples[1:]),
            f"a hypothesis ties the weights to the data through {parameter.data}; "
            "another example must have the first one's input and another value of it",
        )
    return used


def _lemmas(used: list[Theorem]) -> list[str]:
    seen, pending = set(used), list(used)
    while pending:
        new = set(pending.pop().premises) - seen
        seen |= new
        pending += new
    return sorted({theorem.name for theorem in seen if theorem.rule == "lemma"})


def replay(evidence: Field, progress: Progress) -> Finding:
    with work.alone():
        return _replay(evidence)


def _replay(evidence: Field) -> Finding:
    terms = read_terms(evidence["terms"])
    statement = read_statement(evidence["statement"], terms)
    common, kind = ("kind", "terms", "statement"), evidence["kind"].text()
    verdict: Verdict
    used: list[Theorem] = []
    remarks: list[str] = []
    if kind == "open":
        evidence.only(*common, "reason")
        verdict, remarks = "unknown", [evidence["reason"].text()]
    elif kind == "proof":
        evidence.only(*common, "steps", "proof", "defined", "examples")
        used = _proof(evidence, statement, terms, replay_steps(evidence["steps"], terms))
        verdict = "reduced" if any(theorem.cites for theorem in used) else "proved"
    else:
        evidence.only(*common, "steps", "witness", "disproof")
        theorems = replay_steps(evidence["steps"], terms)
        witness, used = _instance(evidence["witness"], statement, terms, theorems)
        denial = negation(both(*statement.conclusions))
        used += witness.confirm(
            denial, evidence["disproof"], theorems, "the witness is not seen to break a conclusion"
        )
        verdict, remarks = "refuted", describe_witness(statement, witness.definitions)

    result: Json = {
        "lemmas": _lemmas(used),
        "descriptions": [run.description.sha256 for run in statement.passes],
    }
    return Finding(
        verdict,
        "\n".join(statement_lines(statement)),
        latex=tuple(statement_lines(statement, latex=True)),
        cites=tuple(sorted({name for theorem in used for name in theorem.cites})),
        result={key: value for key, value in result.items() if value},
        remarks=tuple(remarks),
        unchecked=("result.lemmas",) * bool(result["lemmas"]),
    )
