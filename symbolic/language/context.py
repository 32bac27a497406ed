"""The `c` that a lemma is written with: first the statement, then the proof."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from certificates.errors import InputError
from certificates.logic.definitions import Definition, Equation, is_plain
from certificates.logic.marks import erased
from certificates.logic.normal import normal
from certificates.logic.notation import ONE, ZERO, both, eq, lam, nat
from certificates.logic.obligations import Part, obligations
from certificates.logic.spaces import whole
from certificates.logic.statement import Statement, Variable
from certificates.logic.terms import REAL, Sort, Term, abstract, fresh, make, substitute
from certificates.networks.description import LAYER
from certificates.networks.meaning import Pass, State
from symbolic.language import gradients
from symbolic.language.definitions import inlined, shared_in
from symbolic.language.expressions import Expr, Value, array, lift, number, proposition, require_same, symbol
from symbolic.language.functions import forall, has_derivative, natural
from symbolic.language.indices import fails, read_at
from symbolic.language.layers import Network, plain_definition, recurrence
from symbolic.language.proof import Fact, Facts, Scope
from symbolic.language.refusals import MissingAttribute, Opaque
from symbolic.language.steps import Steps
from symbolic.tactics import rules
from symbolic.tactics.index import Tagged
from symbolic.tactics.instances import Suggestion
from symbolic.tactics.obligations import is_shown, routinely
from symbolic.tactics.prover import instance_prover, stated_prover
from symbolic.tactics.session import Session
from symbolic.tactics.strategy import at_full_strength

if TYPE_CHECKING:
    from symbolic.language.lemmas import Lemma

Placed = TypeVar("Placed", bound=Part)


class Stated(Exception):
    """Ends a run that wants only the statement."""


class Tokens(Opaque):
    """The tokens at one point of a transformer. `.w` is slot w: a matrix with a row per token, or a vector."""

    _advice = "these are the tokens with all their slots: name a slot, like H.x == G.x or H.x[i]"

    def __init__(self, run: Pass, state: State, mark: Callable[[Term], Term]) -> None:
        self._run, self._state, self._mark = run, state, mark

    def __getattr__(self, slot: str) -> Expr:
        if slot.startswith("_"):
            raise AttributeError(slot)
        if slot not in self._state:
            raise MissingAttribute(f"there is no slot {slot!r}; the slots are {', '.join(self._state)}")
        size, values = self._run.description.sizes[slot], self._state[slot]
        if size is ONE:
            return array(self._run.tokens, lambda i: self._mark(values(i.written, ZERO)))
        return array((self._run.tokens, size), lambda i, a: self._mark(values(i.written, a.written)))


class Output(Tokens):
    """The tokens that a transformer puts out, with the way to those before."""

    def __init__(self, run: Pass) -> None:
        self._run = run
        stages = run.description.stages
        if not stages:
            raise InputError("the network has no layers yet: add some with `stage`")
        super().__init__(run, self.after(stages[-1].repeat, stage=len(stages))._state, lambda value: value)

    @property
    def names(self) -> frozenset[Term]:
        return frozenset(equation.name for definition in self._run.unrolled[0] for equation in definition)

    def after(self, layers: Value, *, stage: int = 1) -> Tokens:
        """After that many layers of a stage."""
        return self._at(number(layers), stage, is_within=False)

    def within(self, layer: Value, *, stage: int = 1) -> Tokens:
        """Between the attention and the MLP of a layer, counted from 0."""
        return self._at(number(layer), stage, is_within=True)

    def _at(self, layer: Term, stage: int, *, is_within: bool) -> Tokens:
        stages = self._run.description.stages
        if type(stage) is not int or not 1 <= stage <= len(stages):
            raise InputError(f"there is no stage {stage!r}: the stages are counted from 1 to {len(stages)}")
        last = normal(stages[stage - 1].repeat - int(is_within))
        if fails(nat(layer), layer <= last):
            raise InputError(
                f"{Expr(layer)} is outside 0, …, {Expr(last)}: layers are counted within stage {stage}, "
                "and stage=... names another"
            )
        state = self._run.unrolled[1][stage - 1][is_within]
        # A slot that the stage leaves alone does not show the layer, which must exist all the same.
        mark = partial(read_at, index=layer, size=last + 1)
        return Tokens(
            self._run, {slot: substitute(term, {LAYER: layer}) for slot, term in state.items()}, mark
        )


def _filled(value: Term, sort: Sort, name: str) -> Term:
    """A number stands for the constant array or function."""
    if value.sort == sort:
        return value
    if value.sort != REAL or sort[0] != "function":
        raise InputError(f"the value of {name} has the wrong shape")
    return abstract(fresh(sort[1]), _filled(value, sort[2], name))


class Context(Steps):
    """Declare the variables, assume the hypotheses, claim the conclusions; then, if need be, guide the proof."""

    def __init__(
        self, session: Session | None, locate: Callable[[], str], known: tuple[Tagged, ...] = ()
    ) -> None:
        self._session, self._locate, self._known = session, locate, known
        self._variables: list[Variable] = []
        self._lets: list[Definition | Pass] = []
        self._hypotheses: list[Term] = []
        self._conclusions: list[Term] = []
        self._scope: Scope | None = None
        self.places: dict[Part, str] = {}
        """Where each part of the statement was written."""
        self.examples: list[Suggestion] = []
        self.counterexamples: list[Suggestion] = []
        self.is_guided = False

    # The statement

    def _stating(self) -> None:
        if "statement" in vars(self):
            raise InputError(
                "the statement must be complete before its proof begins; within a proof use `let` or `fix`"
            )

    def _placed(self, part: Placed) -> Placed:
        if isinstance(part, Term) and any(name.data.startswith("%") for name in part.free):
            raise InputError(
                "this uses a bound variable outside its function, or a map whose shape depends on its argument; "
                "write such a map with @definition"
            )
        self.places.setdefault(part, self._locate())
        return part

    def _declare(self, name: str | Expr, shape: tuple[Value, ...], is_data: bool) -> Expr:
        self._stating()
        declared = name if isinstance(name, Expr) else symbol(name, *shape)
        self._variables.append(Variable(self._placed(declared.term), is_data, declared.space))
        return declared

    def parameter(self, name: str | Expr, *shape: Value) -> Expr:
        """A number, an array of that shape or a member of a space, fixed before the data. Weights may use it."""
        return self._declare(name, shape, is_data=False)

    def data(self, name: str | Expr, *shape: Value) -> Expr:
        """Like `parameter`, but no weight may depend on it."""
        return self._declare(name, shape, is_data=True)

    def __getitem__(self, name: str) -> Expr:
        """The variable that was declared under this name."""
        entry = next((entry for entry in self._variables if entry.name.data == name), None)
        if entry is None:
            raise InputError(f"no variable {name} is declared")
        return Expr(entry.name, entry.space)

    def parameters(self, names: str) -> list[Expr]:
        return [self.parameter(name) for name in names.split()]

    def sizes(self, names: str, *, min: int = 1) -> list[Expr]:
        """Naturals, each at least `min`."""
        return [self.size(name, min=min) for name in names.split()]

    def size(self, name: str, *, min: int = 1) -> Expr:
        size = self.parameter(name)
        self.assume(natural(size), *([size >= min] if min else []))
        return size

    def assume(self, *hypotheses: Value) -> Fact:
        self._stating()
        written = [self._placed(proposition(hypothesis)) for hypothesis in hypotheses]
        self._hypotheses += written
        formulas = [*map(erased, written)]
        together = rules.logic(both(*formulas), *map(rules.assume, formulas))
        return Fact(self, together, is_hypothesis=True)

    def claim(self, *conclusions: Value) -> None:
        self._stating()
        self._conclusions += [self._placed(proposition(conclusion)) for conclusion in conclusions]

    def define(self, name: str, value: Value) -> Expr:
        """Give a value, or a `Lambda`, a name in the statement."""
        self._stating()
        defined, definition = plain_definition(name, value)
        self._lets.append(self._placed(definition))
        return defined

    def sequences(self, step: Callable[..., Value], **starts: Value) -> list[Expr]:
        """`w, = c.sequences(lambda k, w: w - g(w), w=zeros(d))` defines w(0), and w(k + 1) from w(k)."""
        self._stating()
        names, definition = recurrence(starts, step)
        self._lets.append(self._placed(definition))
        return names

    def grad(self, loss: Callable[[Expr], Value], at: Expr, *, name: str = "gradient") -> Expr:
        """The gradient of the loss at a vector. That it is the gradient becomes one of the claims."""
        if len(lift(at).shape) != 1:
            raise InputError("a gradient is taken at a vector; for a number use has_derivative")
        at = lift(at)
        w = Expr(fresh(at.term.sort), at.space)
        value = erased(number(loss(w)))
        known = {
            group[0].name: erased(group[0].body)
            for group in [*self._shared(value), *self._lets]
            if not isinstance(group, Pass) and is_plain(group)
        }
        formula = abstract(w.term, gradients.gradient(value, w.term, known))(at.written)
        gradient = self.define(name, Expr(formula, at.space))
        self.claim(forall(lambda v: has_derivative(lambda s: loss(at + s * v), 0, gradient @ v), at.space))
        return gradient

    def run(self, network: Network, /, *, name: str = "H", **inputs: Value) -> Output:
        """Apply a network. Each slot's input has a row per token; a number fills the slot, and 0 is the default."""
        self._stating()
        description, given = network.written, {slot: lift(value) for slot, value in inputs.items()}
        if unknown := given.keys() - description.sizes.keys():
            raise InputError(
                f"there is no slot {min(unknown)!r}; the slots are {', '.join(description.sizes)}"
            )
        tokens = next((value.space.shape[0] for value in given.values() if value.shape), None)
        if tokens is None:
            raise InputError("at least one input must be an array, with a row per token")

        def filled(slot: str, size: Term) -> Term:
            value = given.get(slot, lift(0))
            wanted = (tokens,) if size is ONE else (tokens, size)
            if value.shape:
                require_same(wanted, value.space.shape, f"the input of slot {slot}")
            return lam(lambda i, a: value.written(*(i, a)[: len(value.shape)]), REAL, REAL)

        run = Pass(name, description, tokens, tuple(filled(*slot) for slot in description.slots))
        self._lets.append(self._placed(run))
        return Output(run.changed(erased))

    def _shared(self, *others: Term) -> list[Definition]:
        """The shared definitions that the statement mentions, and those of other terms."""
        terms = [*others, *self._hypotheses, *self._conclusions]
        terms += [size for entry in self._variables for size in entry.space.sizes]
        for let in self._lets:
            if isinstance(let, Pass):
                terms += [let.tokens, *let.inputs, *let.description.parameters.values()]
            else:
                terms += [part for equation in let for part in equation.parts]
        return shared_in(terms)

    @cached_property
    def statement(self) -> Statement:
        if not self._conclusions:
            raise InputError("the lemma claims nothing: call `claim` before the proof")
        lets = (*self._shared(), *self._lets)
        return Statement(
            tuple(self._variables), lets, tuple(self._hypotheses), tuple(self._conclusions)
        ).erased()

    @property
    def obligations(self) -> Expr:
        """What must hold for the statement to be defined and is not routine, for `have` at a point of your choice."""
        stated = stated_prover(self.statement, self.scope.prover.session)
        asked = obligations(self.statement)
        shown = {normal(theorem.conclusion) for theorem in routinely(asked, stated)}
        return Expr(make("and", *(each.formula for each in asked if not is_shown(each, shown))))

    # The proof

    @property
    def scope(self) -> Scope:
        if self._scope is None:
            statement = self.statement
            if self._session is None:
                self.is_guided = True
                raise Stated
            self._scope = Scope(at_full_strength(stated_prover(statement, self._session), self._known))
        return self._scope

    @scope.setter
    def scope(self, scope: Scope) -> None:
        self._scope = scope

    def _values(
        self, given: Mapping[str, Value], variables: tuple[Variable, ...] | list[Variable]
    ) -> dict[Term, Term]:
        """`lambda_` may stand for `lambda`."""
        names = {entry.name.data: entry.name for entry in variables}
        values = {}
        for keyword, value in given.items():
            name = names.get(keyword, names.get(keyword.rstrip("_")))
            if name is None:
                raise InputError(f"there is no variable {keyword}; there are {', '.join(names)}")
            values[name] = _filled(lift(value).term, name.sort, keyword)
        return values

    def _suggestion(self, given: Mapping[str, Value], start: dict[Term, Term]) -> Suggestion:
        """An array that is written out must have its variable's shape, which may also say what a size is."""
        values = start | {
            name: inlined(value) for name, value in self._values(given, self._variables).items()
        }
        declared, lengths = {entry.name.data: entry for entry in self._variables}, []
        for keyword, value in given.items():
            entry = declared.get(keyword) or declared[keyword.rstrip("_")]
            for size, length in zip(map(erased, entry.shape), lift(value).shape, strict=False):
                asked = normal(substitute(size, values))
                if fails(eq(asked, length.term)):
                    needed = "" if asked is size else f" = {Expr(asked)}"
                    raise InputError(
                        f"the value of {keyword} has {length} entries along an axis whose size is {Expr(size)}{needed}"
                    )
                lengths += [eq(size, length.term)] * bool(asked.free)
        return Suggestion(values, lengths=lengths)

    def example(self, **values: Value) -> AbstractContextManager[None]:
        """Values that meet the hypotheses, where the search finds none. Those left out are searched for.

        A later example changes the first. In a `with` block, prove what the hypotheses need at these values.
        """
        self.examples.append(self._suggestion(values, self.examples[0].values if self.examples else {}))
        return self._about(self.examples[-1])

    def counterexample(self, **values: Value) -> AbstractContextManager[None]:
        """A witness to try first. In a `with` block, prove what shows the conclusion false at these values."""
        self.counterexamples.append(self._suggestion(values, {}))
        return self._about(self.counterexamples[-1])

    @contextmanager
    def _about(self, suggestion: Suggestion) -> Iterator[None]:
        outer = self.scope
        if missing := [entry.name.data for entry in self._variables if entry.name not in suggestion.values]:
            raise InputError(f"a proof about an instance needs every value; give {', '.join(missing)}")
        prover = instance_prover(self.statement, suggestion.values, outer.prover.session)
        prover = at_full_strength(prover, self._known)
        self.scope = suggestion.scope = Scope(prover, values=suggestion.values)
        try:
            yield
        finally:
            self.scope = outer

    def use(self, lemma: "Lemma", /, *, by: Facts = (), **values: Value) -> Fact:
        """The conclusion of another lemma, with its hypotheses proved here.

        A variable that is given no value stands for the one of the same name here. So does a defined name, if it
        is defined here by the same equations; otherwise it is replaced by its definition.
        """
        prover = self.prover(by)
        other, theorem = lemma.statement, lemma.theorem(prover.session)
        everything = [Variable(name, False, whole(name.sort)) for name in other.names]
        chosen = {name: self.term(value) for name, value in self._values(values, everything).items()}
        visible = {*self.statement.names, *prover.local, *(equation.name for equation in prover.definitions)}
        for entry in other.variables:
            if entry.name not in chosen and entry.name not in visible:
                raise InputError(f"{lemma.id} has a variable {entry.name.data}: give its value")
            chosen.setdefault(entry.name, self.term(entry.name))
        for definition in other.definitions:
            for equation in definition:
                here = Equation(equation.name, *(substitute(part, chosen) for part in equation.parts))
                if equation.name not in chosen and is_plain(definition) and here not in prover.definitions:
                    chosen[equation.name] = here.body
                elif equation.name not in chosen and equation.name not in visible:
                    raise InputError(
                        f"{lemma.id} defines the sequence {equation.name.data}: give what stands for it"
                    )
                chosen.setdefault(equation.name, equation.name)
        instance = rules.specialize(theorem, *(chosen[name] for name in other.names))
        own = {fact: equation for equation in prover.definitions for fact in equation.facts()}
        conditions = instance.conclusion.args[0].args
        proofs = [rules.assume(part) if part in own else prover.prove(part) for part in conditions]
        return self.record(rules.detach(instance, *proofs))
