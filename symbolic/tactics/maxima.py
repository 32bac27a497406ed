"""Put a named entry in the place of a vector's largest or least."""

from collections.abc import Iterator
from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.terms import REAL, Term, subterms
from symbolic.tactics.preparation import eliminated
from symbolic.tactics.problem import informed
from symbolic.tactics.prover import Prover
from symbolic.tactics.rules import assume, logic, rewritten, right_side


def _attainments(prover: Prover, goal: Term) -> Iterator[Theorem]:
    """For each extreme entry: some entry attains it, and the count of those that do is positive."""
    formulas = [goal, *(fact.conclusion for fact in (*prover.cited, *prover.ambient))]
    counts = [p for p in subterms(*formulas) if p.op == "sum" and not p.loose and p.args[1].op == "lam"]
    for count in (count for count in counts if count.args[1].args[0].op == "indicator"):
        for id in ("largest-entry", "least-entry"):
            law = prover.library.law(id)
            for values in law.matcher(law.triggers[0], count, {}):
                if len(values) == len(law.names) and (fact := informed(prover).granted(law.at(values))):
                    yield fact


def suits(prover: Prover, goal: Term) -> bool:
    marked = any(part.op == "indicator" and part.args[0].op == "forall" for part in subterms(goal))
    return marked and any(_attainments(prover, goal))


def _replaced(fact: Theorem, equations: list[Theorem]) -> Theorem:
    change = rewritten(fact.conclusion, equations, raw=True)
    return logic(right_side(change), change, fact)


def by_attainment(prover: Prover, goal: Term) -> Theorem | None:
    named, equations, known = [], [], []
    for fact in list(_attainments(prover, goal)):
        counted, existence = (logic(part, fact) for part in fact.conclusion.args)
        prover, j = prover.fixing(REAL, "jm")
        attains = assume(existence.conclusion.args[0](j))
        inside, (equation, beats) = attains.conclusion.args[0], attains.conclusion.args[1].args
        named.append((existence, j))
        equations.append(logic(equation, attains))
        known += [counted, logic(inside, attains), logic(beats, attains)]
    if not named:
        return None
    equations.sort(key=lambda equation: -equation.conclusion.args[0].depth)
    cited, ambient = (
        tuple(_replaced(f, equations) for f in facts) for facts in (prover.cited, prover.ambient)
    )
    change = rewritten(goal, equations, raw=True)
    wanted = right_side(change)
    needed = [
        fact
        for fact in known
        if fact.conclusion.args[-1].op != "sum" or fact.conclusion.args[1] in set(subterms(wanted))
    ]
    found = replace(prover, cited=cited, ambient=(*needed, *ambient)).attempt(wanted)
    return found and eliminated(logic(goal, found, change), named)
