"""The proof kernel. A `Theorem` comes from these rules and from nothing else:

    assume(p)                    p ⊢ p
    discharge(p, Γ ⊢ q)          Γ − {p} ⊢ p → q
    generalize(x, Γ ⊢ p)         Γ ⊢ ∀x. p, where the variable x is not free in Γ
    specialize(t…, Γ ⊢ ∀x…. p)   Γ ⊢ p with t… for x…
    logic(q, Γ₁ ⊢ p₁, …)         Γ₁, … ⊢ q, where q follows propositionally, up to the normal form
    farkas(p₁, m₁, …)            ⊢ ¬(p₁ ∧ …), where the comparisons, weighted by m₁, …, add up to an absurdity
    axiom(name, t…)              ⊢ that instance of an entry of `axioms`
    cite(name, t…)               ⊢ that instance of an entry of `citations`, which is recorded

Python cannot hide a constructor, so a verdict rests on `step` replaying a saved proof.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from certificates.errors import InputError
from certificates.logic.axioms import AXIOMS
from certificates.logic.citations import CITATIONS
from certificates.logic.normal import collect, difference, expansion, multiply, normal
from certificates.logic.notation import both, implies, negation
from certificates.logic.propositional import satisfy
from certificates.logic.terms import PROP, REAL, Term, abstract, instantiate, make, open_body
from certificates.logic.work import spend


@dataclass(frozen=True, eq=False, slots=True)
class Theorem:
    conclusion: Term
    assumptions: frozenset[Term]
    cites: frozenset[str]
    rule: str
    name: str
    terms: tuple[Term, ...]
    premises: tuple["Theorem", ...]


_NOTHING: frozenset[Any] = frozenset()


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(reason)


def _assume(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    return terms[0]


def _discharge(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    return implies(terms[0], premises[0].conclusion)


def _generalize(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    constrained = any(terms[0] in assumption.free for assumption in premises[0].assumptions)
    _require(not constrained, "the variable is free in an assumption")
    return make("forall", abstract(terms[0], premises[0].conclusion))


def _specialize(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    conclusion = premises[0].conclusion
    # The quantifiers that stand in a row are passed first, so that their body is rebuilt only once.
    passed: list[Term] = []
    for term in terms:
        if conclusion.op != "forall" or conclusion.args[0].op != "lam":
            conclusion, passed = instantiate(conclusion, *passed), []
        _require(conclusion.op == "forall", "the premise is not universal")
        predicate = conclusion.args[0]
        _require(term.sort == predicate.sort[1], "a term has another sort than its variable")
        conclusion, passed = open_body(predicate), [term, *passed]
    return instantiate(conclusion, *passed)


def _logic(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    denial = [(normal(premise.conclusion), True) for premise in premises] + [(normal(terms[0]), False)]
    _require(satisfy(denial) is None, "the conclusion does not follow from the premises")
    return terms[0]


def _farkas(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    _require(len(terms) % 2 == 0, "each comparison needs a multiplier")
    weighted, strict = [], False
    for comparison, multiplier in zip(terms[::2], terms[1::2], strict=True):
        _require(comparison.op in ("le", "lt", "eq"), "a premise is not a comparison")
        positive = multiplier.op == "num" and multiplier.data > 0
        _require(positive or comparison.op == "eq", "an inequality needs a positive number as its multiplier")
        _require(multiplier.sort == comparison.args[0].sort == REAL, "only numbers can be weighted and added")
        weighted.append(multiply(expansion(multiplier), difference(comparison.args[1], comparison.args[0])))
        strict |= comparison.op == "lt"
    # The comparisons make this sum non-negative, and positive if one of them is strict.
    combination = collect(part for poly in weighted for part in poly.items())
    _require(set(combination) <= {()}, "the weighted sum is not a constant")
    constant = combination.get((), 0)
    _require(constant < 0 or (constant == 0 and strict), "the weighted sum is not absurd")
    return negation(both(*terms[::2]))


def _axiom(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    _require(name in AXIOMS, f"{name[:80]!r} is not an axiom")
    _require(len(terms) == AXIOMS[name].__code__.co_argcount, "the axiom takes another number of terms")
    return AXIOMS[name](*terms)


def _cite(name: str, terms: Sequence[Term], premises: Sequence[Theorem]) -> Term:
    _require(name in CITATIONS, f"{name[:80]!r} is not in the table of citations")
    citation = CITATIONS[name]
    _require(tuple(term.sort for term in terms) == citation.sorts, "the citation takes terms of other sorts")
    return citation.instance(*terms)


# Each rule with the number of terms and of premises that it takes; None is any number.
RULES: dict[str, tuple[Callable[[str, Sequence[Term], Sequence[Theorem]], Term], int | None, int | None]] = {
    "assume": (_assume, 1, 0),
    "discharge": (_discharge, 1, 1),
    "generalize": (_generalize, 1, 1),
    "specialize": (_specialize, None, 1),
    "logic": (_logic, 1, None),
    "farkas": (_farkas, None, 0),
    "axiom": (_axiom, None, 0),
    "cite": (_cite, None, 0),
}


def step(rule: str, terms: Sequence[Term] = (), premises: Sequence[Theorem] = (), name: str = "") -> Theorem:
    """Apply one rule. Raises `InputError` if it does not apply."""
    derive, term_count, premise_count = RULES[rule]
    if term_count not in (None, len(terms)):
        raise InputError(f"{rule} takes {term_count} terms")
    if premise_count not in (None, len(premises)):
        raise InputError(f"{rule} takes {premise_count} premises")
    _require(bool(name) == (rule in ("axiom", "cite")), "only axiom and cite have a name")
    for term in terms:
        _require(not term.loose, "a term has an unbound index")
    spend(1 + len(premises) + sum([len(premise.assumptions) for premise in premises]) // 8)
    conclusion = derive(name, terms, premises)
    _require(conclusion.sort == PROP, "the conclusion is not a proposition")

    assumptions = _NOTHING.union(*[premise.assumptions for premise in premises])
    cites = _NOTHING.union(*[premise.cites for premise in premises])
    if rule == "assume":
        assumptions = frozenset(terms)
    elif rule == "discharge":
        assumptions -= {terms[0]}
    elif rule == "cite":
        cites = frozenset([name])
    return Theorem(conclusion, assumptions, cites, rule, name, tuple(terms), tuple(premises))
