"""Images of probability measures, and proof steps that compare integrals, on points of any kind."""

from collections.abc import Callable, Sequence
from functools import cache

from certificates.logic.spaces import NUMBERS, Space, whole
from symbolic.language import (
    Context,
    Expr,
    Fact,
    Integral,
    Lambda,
    Lemma,
    Maps,
    Measures,
    Propositions,
    Reals,
    forall,
    implies,
    lemma,
    probability,
    push_forward,
)
from symbolic.language.definitions import Shared
from symbolic.language.expressions import Value
from symbolic.language.functions import Body
from symbolic.tactics import rules
from symbolic.tactics.simplifier import Simplifier

Cases = Callable[[Expr], Sequence[Expr]]


@lemma
def image_is_probability(c: Context, source: Space = NUMBERS, target: Space = NUMBERS) -> None:
    """A map from one set into another pushes a probability measure on the first to one on the second."""
    S, T = c.parameter("S", Maps(source, Propositions)), c.parameter("T", Maps(target, Propositions))
    mu, g = c.data("mu", Measures(source)), c.data("g", Maps(source, target))
    law, into = c.assume(probability(mu, S)), c.assume(forall(lambda y: implies(S(y), T(g(y))), source))
    c.claim(probability(push_forward(g, mu), T))
    with (
        c.fix("f", Maps(target, Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda z: implies(T(z), (f(z) >= 0) & (f(z) <= top)), target)) as inside,
    ):
        with c.fix("y", source) as y, c.suppose(S(y)):
            into(y)
            inside(g(y))
        c.meaning(law)[1](Lambda(lambda y: f(g(y)), source), top)
        c.have(Integral(push_forward(g, mu), f) >= 0)


@cache
def _image_is_probability(source: Space, target: Space) -> Lemma:
    return image_is_probability.variant(image_is_probability.id, source=source, target=target)


def pushed(c: Context, g: Body, mu: Expr, source: Body, target: Body) -> Fact:
    """g#μ is a probability measure on the target, as μ is one on the source."""
    mapping = Lambda(g, mu.space.parts[0])
    first, second = mapping.space.parts
    variant = _image_is_probability(whole(first.sort), whole(second.sort))
    return c.use(variant, S=Lambda(source, first), T=Lambda(target, second), mu=mu, g=mapping)


def widened(c: Context, mu: Expr, smaller: Body, larger: Body) -> Fact:
    """A probability measure on a set is one on a larger set."""
    points = mu.space.parts[0]
    positive = c.meaning(c.have(probability(mu, smaller), unfold=[]))[1]
    with (
        c.fix("f", Maps(points, Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda z: implies(larger(z), (f(z) >= 0) & (f(z) <= top)), points)),
    ):
        positive(f, top)
    return c.by_definition(probability(mu, larger))


def evident_probability(c: Context, mu: Expr, support: Body) -> Fact:
    """A measure with a few explicit atoms is a probability measure on the set."""
    points = mu.space.parts[0]
    with (
        c.fix("f", Maps(points, Reals())) as f,
        c.fix("top") as top,
        c.suppose(forall(lambda z: implies(support(z), (f(z) >= 0) & (f(z) <= top)), points)),
    ):
        c.have(Integral(mu, f) >= 0, unfold=[])
    return c.by_definition(probability(mu, support))


def definition(c: Context, name: Expr | Shared) -> Fact:
    """The equation that defines a name, with which `reduces` unfolds it and nothing else."""
    equation = next(equation for equation in c.scope.prover.definitions if equation.name is name.term)
    return Fact(c, rules.assume(equation.facts()[0]))


def rewritten(c: Context, fact: Fact, *equations: Fact) -> Fact:
    """The fact with each equation's left side replaced by its right, one equation after another."""
    change = rules.rewritten(fact.theorem.conclusion, [equation.theorem for equation in equations], raw=True)
    return c.record(rules.logic(rules.right_side(change), change, fact.theorem))


def reduces(c: Context, goal: Value, *equations: Fact) -> Fact:
    """Prove a goal that is evident, or at hand, once the equations have been applied to it in turn."""
    change = rules.rewritten(c.term(goal), [equation.theorem for equation in equations], raw=True)
    return c.record(rules.logic(c.term(goal), change, c.prover(unfold=[]).prove(rules.right_side(change))))


def simplified(c: Context, fact: Fact) -> Fact:
    """The fact with its integrals against explicit measures worked out."""
    return c.record(Simplifier(c.prover(unfold=[]).knowledge, []).fact(fact.theorem))


def same_integral(c: Context, mu: Expr, f: Body, g: Body, cases: Cases) -> Fact:
    """∫f dμ = ∫g dμ for any measure, as f = g everywhere."""
    points = mu.space.parts[0]
    with c.fix("z", points) as z:
        c.have(f(z) == g(z), cases=cases(z), unfold=[])
    same = c.axiom("extensionality", Lambda(f, points), Lambda(g, points))()
    integrates = Lambda(lambda h: Integral(mu, f) == Integral(mu, h), Maps(points, Reals()))
    leibniz = rules.axiom("leibniz", c.term(integrates), *same.theorem.conclusion.args)
    return c.record(rules.detach(leibniz, same.theorem))


def compared(
    c: Context, mu: Expr, support: Body, comparison: Body, cases: Cases = lambda _: (), within: Value = None
) -> Fact:
    """Integrate a comparison that holds on the support of a probability measure."""
    with c.fix("z", mu.space.parts[0]) as z, c.suppose(support(z)):
        pointwise = c.have(comparison(z), cases=cases(z), unfold=[])
    return c.integrated(pointwise, mu, support, within=within)
