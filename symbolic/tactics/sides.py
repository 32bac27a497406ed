"""Do the same to both sides: square them, take exp or log of them, or clear their denominators."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from certificates.logic.kernel import Theorem
from certificates.logic.normal import monomial_term, normal, polynomial, polynomial_term
from certificates.logic.notation import ZERO, both, exp, implies, index_bound, log
from certificates.logic.terms import REAL, Term, abstract, make
from symbolic.tactics.algebra import atoms_of, common_factor, quotient
from symbolic.tactics.arithmetic import entail
from symbolic.tactics.index import operations
from symbolic.tactics.problem import Problem, problem_of, problems
from symbolic.tactics.prover import MAX_NESTING, Prover
from symbolic.tactics.rules import axiom, detach, logic


def gap_of(formula: Term) -> tuple[str, Term] | None:
    """(op, p), where the formula says 0 ≤ p, 0 < p or 0 = p."""
    if formula.op == "not" and formula.args[0].op == "le":
        return "lt", formula.args[0].args[0] - formula.args[0].args[1]
    if formula.op in ("le", "lt", "eq") and formula.args[0].sort == REAL:
        return formula.op, formula.args[1] - formula.args[0]
    return None


def _sides(formula: Term) -> Iterator[tuple[str, Term, Term]]:
    """The sides as they are written, and with each term on the side where it is added."""
    if (found := gap_of(formula)) is None:
        return
    op, poly = found[0], polynomial(found[1])
    written = [formula.args] if formula.op == op and ZERO not in formula.args else []
    sorted_out = [polynomial_term({m: s * v for m, v in poly.items() if s * v > 0}) for s in (-1, 1)]
    for left, right in {(normal(a), normal(b)): (a, b) for a, b in (sorted_out, *written)}.values():
        yield op, left, right


def _transferred(problem: Problem, formula: Term, image: Term, law: Theorem) -> Theorem | None:
    """⊢ formula ⟺ image, by a lemma that compares the sides both ways."""
    granted = problem.knowledge.granted(law)
    claim = both(implies(formula, image), implies(image, formula))
    return granted and entail(claim, [granted], problem.session, rounds=0)


def _images(problem: Problem, formula: Term, way: str) -> Iterator[Theorem]:
    for op, left, right in _sides(formula):
        if way == "exp":
            logs = [v for m, v in polynomial(right - left).items() if len(m) == 1 and m[0][0].op == "log"]
            scale = math.lcm(*(value.denominator for value in logs))
            left, right = scale * left, scale * right
        images = {"exp": (exp(left), exp(right)), "log": (log(left), log(right))}
        law = problem.knowledge.library.instance(f"{way}-keeps-order", left, right)
        if found := _transferred(problem, formula, make(op, *images[way]), law):
            yield found


def _lawful(prover: Prover, goal: Term) -> Theorem | None:
    problem = problem_of(prover, goal, laws=True)
    found = prover.attempt(problem.form)
    return found and problem.concluded(found)


def _by_images(prover: Prover, goal: Term, way: str, of_facts: bool = False) -> Theorem | None:
    problem = problem_of(prover, goal)
    if of_facts:
        facts = [fact for fact in problem.facts if _is_multiplicative(fact.conclusion)]
        images = [(fact, image) for fact in facts for image in _images(problem, fact.conclusion, way)]
        logged = [logic(image.conclusion.args[0].args[1], image, fact) for fact, image in images]
        prover = prover.citing(*map(problem_of(prover, goal, laws=True).simplified, logged))
    tried = set()
    for formula, links in ((goal, []), (problem.form, problem.links)):
        for image in _images(problem, formula, way):
            claim = image.conclusion.args[0].args[1]
            if normal(claim) not in tried and (found := _lawful(prover, claim)):
                return logic(goal, found, image, *links)
            tried.add(normal(claim))
    return None


def _is_multiplicative(formula: Term) -> bool:
    found = gap_of(formula)
    return found is not None and len(polynomial(found[1])) == 2 and "log" not in operations(formula)


def _outer_atoms(prover: Prover, goal: Term) -> list[Term]:
    found = gap_of(normal(problem_of(prover, goal).form))
    return [] if found is None else atoms_of(polynomial(found[1]))


def squared(prover: Prover, goal: Term) -> Theorem | None:
    """If only the larger side is known not to be negative, the other is not either, or the goal is plain."""
    present = {atom.op for atom in _outer_atoms(prover, goal)}
    if "sqrt" not in present or prover.nesting >= MAX_NESTING:
        return None
    problem, tried = problem_of(prover, goal), set()
    prover = replace(prover, nesting=prover.nesting + 2)
    for formula, links in ((goal, []), (problem.form, problem.links)):
        for op, left, right in _sides(formula):
            claim = make(op, left**2, right**2)
            signs = problem.knowledge.quickly(both(right >= 0, *[left >= 0] * (op == "eq")), rounds=2)
            if (
                signs
                and right is not ZERO
                and normal(claim) not in tried
                and (found := prover.attempt(claim))
            ):
                laws = [
                    problem.knowledge.library.instance("order-from-squares", *pair)
                    for pair in ((left, right), (right, left))
                ]
                whole = entail(formula, [found, signs, *laws], prover.session, rounds=0)
                return whole and logic(goal, whole, *links)
            tried.add(normal(claim))
    return None


def exponentiated(prover: Prover, goal: Term) -> Theorem | None:
    has_log = any(atom.op == "log" for atom in _outer_atoms(prover, goal))
    return _by_images(prover, goal, "exp") if has_log else None


def logarithms(prover: Prover, goal: Term) -> Theorem | None:
    """Products, powers and exponentials become sums, in the facts too."""
    curved = operations(*_outer_atoms(prover, goal)) & {"exp", "pow", "sqrt"}
    logged = any(atom.op == "log" for atom in problem_of(prover, goal).atoms(problem_of(prover, goal).facts))
    return (
        _by_images(prover, goal, "log", of_facts=True)
        if curved or (logged and "log" not in operations(goal))
        else None
    )


def cleared(prover: Prover, goal: Term) -> Theorem | None:
    """Cancel a factor that all terms have, or else multiply by the denominators."""
    for problem in problems(prover, goal):
        found = gap_of(normal(problem.form))
        if found is None or not (poly := polynomial(found[1])):
            continue
        (op, gap), common = found, common_factor(poly)
        if common and (sign := problem.knowledge.quickly(monomial_term(common) > 0)):
            rest = polynomial_term(
                {quotient(monomial, common) or (): value for monomial, value in poly.items()}
            )
            law = prover.library.instance("sign-of-product", monomial_term(common), rest)
        elif sign := problem.denominator(poly):
            rest = sign.conclusion.args[1] * gap
            law = prover.library.instance("sign-of-product", sign.conclusion.args[1], gap)
        else:
            continue
        if shown := prover.attempt(make(op, 0, rest)):
            return problem.decide([shown, sign, law], 0)
    return None


def by_norm(prover: Prover, goal: Term) -> Theorem | None:
    """Two vectors agree in every entry if their difference has norm 0."""
    for index, fact in itertools.product(prover.local[-1:], prover.cited):
        if index in goal.free and (size := index_bound(fact.conclusion, index)) is not None:
            difference = abstract(index, goal.args[0] - goal.args[1])
            law = prover.library.instance("entry-of-null-vector", size, index, difference)
            if found := prover.attempt(law.conclusion.args[0]):
                return logic(goal, law, found)
    return None


def both_ways(prover: Prover, goal: Term) -> Theorem | None:
    if goal.op != "eq":
        return None
    left, right = goal.args
    found = prover.attempt(both(left <= right, right <= left))
    return found and detach(axiom("antisymmetry", left, right), found)
