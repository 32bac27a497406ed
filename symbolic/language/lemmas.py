"""`@lemma`: run a lemma's function, and turn what comes of it into evidence for the checker."""

import inspect
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import Any, overload

from certificates.errors import InputError, LimitError
from certificates.fields import Json
from certificates.finding import VERDICTS, Verdict
from certificates.logic import work
from certificates.logic.kernel import Theorem
from certificates.logic.layout import statement_printer
from certificates.logic.normal import normal
from certificates.logic.notation import FALSE, both, implies
from certificates.logic.statement import Statement
from certificates.logic.terms import Term, make
from symbolic.language.context import Context, Stated
from symbolic.language.declarations import Declared, id_of
from symbolic.language.serialization import open_evidence, proof_evidence, witness_evidence
from symbolic.tactics import rules
from symbolic.tactics.instances import Finder
from symbolic.tactics.session import Session, Stuck

SECONDS = 60.0
SEARCH_WORK = 60_000_000
_OWN_CODE = ("/certificates/", "/symbolic/language/", "/symbolic/tactics/", "/contextlib.py", "/functools.py")

Body = Callable[..., None]


def _users_line(frames: list[tuple[str, int]]) -> str:
    """The innermost place outside the language's own code."""
    root = Path(__file__).parents[2].as_posix()
    for file, line in reversed(frames):
        path = Path(file).as_posix()
        if not any(path.startswith(root + part) or path.endswith(part) for part in _OWN_CODE):
            return f"{Path(file).name}:{line}"
    return ""


def _here() -> str:
    return _users_line([(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(None)][::-1])


@dataclass
class _Attempt:
    context: Context
    session: Session
    proof: Theorem | None = None
    failure: str = ""


@dataclass(eq=False)
class Lemma(Declared):
    body: Body
    id: str
    title: str
    source: str = ""
    expect: Verdict = "proved"
    seconds: float = SECONDS

    def __post_init__(self) -> None:
        if self.expect not in VERDICTS:
            raise InputError(f"expect must be one of {', '.join(VERDICTS)}")

    def __repr__(self) -> str:
        return f"<Lemma {self.id}>"

    def _repr_latex_(self) -> str:
        from certificates.logic.layout import statement_lines

        return (
            "\\begin{align*}&" + "\\\\&".join(statement_lines(self.statement, latex=True)) + "\\end{align*}"
        )

    def variant(self, id: str = "", title: str = "", /, *, expect: Any = None, **options: object) -> "Lemma":
        """The same function under other keyword arguments: the usual way to write a false twin."""
        spelled = ", ".join(
            f"{key}={value}" for key, value in options.items() if isinstance(value, int | str)
        )
        body = wraps(self.body)(partial(self.body, **options))
        return replace(
            self,
            body=body,
            id=id or f"{self.id}-variant",
            title=title or f"{self.title} ({spelled or 'a variant'})",
            expect=expect or self.expect,
        )._declare()

    def _place(self, error: BaseException) -> str:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        code = inspect.unwrap(self.body).__code__
        return _users_line(frames) or f"{Path(code.co_filename).name}:{code.co_firstlineno}"

    @contextmanager
    def _pointing(self) -> Iterator[None]:
        try:
            with work.limited(SEARCH_WORK):
                yield
        except InputError as error:
            if getattr(error, "located", False):
                raise
            raise _located(self._place(error), str(error)) from error

    @cached_property
    def _stated(self) -> Context:
        context = Context(None, _here)
        with self._pointing(), suppress(Stated):
            self.body(context)
        return context

    @cached_property
    def statement(self) -> Statement:
        with self._pointing():
            return self._stated.statement

    @property
    def examples(self) -> list[dict[Term, Term]]:
        """The values that were given to show that the hypotheses can hold."""
        return [example.values for example in self._stated.examples]

    @cached_property
    def _attempt(self) -> _Attempt:
        statement, session = self.statement, Session(self.seconds)
        attempt = _Attempt(Context(session, _here), session)
        with self._pointing():
            try:
                self.body(attempt.context)
                scope = attempt.context.scope
                if not attempt.context.counterexamples:
                    attempt.proof = scope.export(replace(scope.prover).prove(both(*statement.conclusions)))
            except Stuck as stuck:
                attempt.failure = f"{self._place(stuck)}: {_remaining(statement, stuck)}"
            except LimitError as error:
                attempt.failure = f"{self._place(error)}: {error}"
        session.release()
        return attempt

    @cached_property
    def _closed(self) -> Theorem:
        statement, proof = self.statement, self._attempt.proof
        if proof is None:
            raise LimitError(f"it uses {self.id}, which is not proved. {self._attempt.failure}")
        conditions = [*statement.defining_facts, *statement.hypotheses]
        for condition in conditions:
            proof = rules.discharge(condition, proof)
        return rules.generalize(
            statement.names,
            rules.logic(implies(make("and", *conditions), both(*statement.conclusions)), proof),
        )

    def theorem(self, caller: Session) -> Theorem:
        """⊢ ∀ names. definitions and hypotheses → conclusions. The time that it takes is not the caller's."""
        started = time.process_time()
        try:
            return self._closed
        finally:
            caller.deadline += time.process_time() - started

    def evidence(self, settings: object = None) -> Json:
        """A proof, a witness against the statement, or the reason why neither was found."""
        return self._evidence

    def _plainly_false(self) -> Json | None:
        """A few samples cost far less than a search for a proof that cannot exist."""
        with self._pointing(), suppress(LimitError):
            finder = Finder(self.statement, Session(self.seconds))
            if not self._stated.counterexamples and (
                witness := finder.sampled_witness(self._stated.examples)
            ):
                return witness_evidence(self.statement, witness)
        return None

    @cached_property
    def _evidence(self) -> Json:
        if refutation := self._plainly_false():
            return refutation
        attempt, statement = self._attempt, self.statement
        attempt.session.deadline = time.process_time() + self.seconds
        finder, failure = Finder(statement, attempt.session), attempt.failure
        with self._pointing():
            try:
                if attempt.proof is not None:
                    return self._completed(attempt.proof, finder)
                if witness := finder.witness(attempt.context.counterexamples):
                    return witness_evidence(statement, witness)
                failure = (
                    failure
                    or "The counterexample given does not meet the hypotheses, or is not seen to break the claim."
                )
            except Stuck as stuck:
                failure = failure or _remaining(statement, stuck)
            except LimitError as error:
                failure = failure or str(error)
            finally:
                attempt.session.release()
        return open_evidence(statement, failure)

    def _completed(self, proof: Theorem, finder: Finder) -> Json:
        """A proof also needs examples of its hypotheses, and its denominators shown non-zero."""
        statement, context = self.statement, self._attempt.context
        scope = context.scope
        first = finder.example(context.examples[:1])
        if first is None:
            self._refuse_contradiction(finder)
            return open_evidence(
                statement,
                "No values were found that meet the hypotheses: give some with `c.example(...)`.",
            )
        try:
            defined = scope.export(replace(scope.prover).prove(statement.defined))
        except Stuck as stuck:
            goal = statement_printer(statement).text(stuck.goal)
            return open_evidence(
                statement, f"The statement may be undefined: it needs {goal}. Assume or prove that."
            )
        examples, unvaried = finder.variations(first, context.examples[1:])
        if unvaried is not None:
            place = next(
                (
                    where
                    for formula, where in context.places.items()
                    if unvaried in formula.free and formula.free & statement.data
                ),
                "",
            )
            raise _located(
                place or self._place(InputError()),
                f"the hypotheses seem to tie the weights to the data through {unvaried.data}. If they don't, give a "
                f"second `c.example(...)` with the first one's input and another {unvaried.data}",
            )
        return proof_evidence(statement, proof, defined, examples)

    def _refuse_contradiction(self, finder: Finder) -> None:
        context = self._attempt.context
        absurd = context.scope.prover.attempt(FALSE)
        if absurd is not None:
            assumed = context.scope.export(absurd).assumptions
            printer = statement_printer(self.statement)
            clash = [formula for formula in self.statement.hypotheses if formula in assumed]
            listed = "; ".join(printer.text(formula) for formula in clash)
            raise _located(context.places[clash[-1]], f"nothing satisfies these hypotheses: {listed}")


def _located(place: str, message: str) -> InputError:
    error = InputError(f"{place}: {message}")
    error.located = True  # type: ignore[attr-defined]
    return error


def _remaining(statement: Statement, stuck: Stuck) -> str:
    printer = statement_printer(statement)

    def shown(term: Term) -> str:
        try:
            with work.limited():
                text = printer.text(term)
        except LimitError:
            return "a formula too large to print"
        return text if len(text) < 3000 else text[:3000] + " …"

    lines = [f"no proof was found of\n    {shown(stuck.goal)}"]
    if stuck.remaining is not None and normal(stuck.remaining) is not normal(stuck.goal):
        lines.append(f"  which simplifies to\n    {shown(stuck.remaining)}")
    if stuck.given:
        lines += ["  given", *(f"    {shown(fact)}" for fact in stuck.given[-6:])]
    return "\n".join(lines)


@overload
def lemma(body: Body, /) -> Lemma: ...
@overload
def lemma(
    *, source: str = "", expect: Verdict = "proved", seconds: float = SECONDS
) -> Callable[[Body], Lemma]: ...
def lemma(
    body: Body | None = None, /, *, source: str = "", expect: Verdict = "proved", seconds: float = SECONDS
) -> Lemma | Callable[[Body], Lemma]:
    """Make a lemma of a function. Its name gives the id, and its docstring's first line the title.

    `source` says where the statement is from. `expect` is the verdict that passes, where `reduced` counts as
    `proved`. `seconds` of CPU time go to the proof, and as many to a witness.
    """

    def make_lemma(function: Body) -> Lemma:
        name = id_of(function.__name__)
        title = (inspect.getdoc(function) or name).splitlines()[0].rstrip(".")
        return Lemma(function, name, title, source, expect, seconds)._declare(function)

    return make_lemma if body is None else make_lemma(body)
