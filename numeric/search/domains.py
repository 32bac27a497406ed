"""Whether a conclusion has a value at a point: no division by 0, and no log or root outside its domain."""

from contextlib import suppress
from fractions import Fraction

from certificates.errors import LimitError
from certificates.logic import work
from certificates.logic.evaluation import Evaluator, Undecided, Value
from certificates.logic.instances import Instance
from certificates.logic.notation import both
from certificates.logic.terms import Term
from certificates.logic.witnesses import values_text
from certificates.reals import Interval
from symbolic.tactics.rules import conjuncts

_FAULTS = {
    "inv": "divides by 0",
    "log": "takes the log of a number that is not positive",
    "sqrt": "takes the root of a negative number",
}


class Undefined(Exception):
    def __init__(self, op: str, argument: Fraction) -> None:
        super().__init__(_FAULTS[op])
        self.argument = argument


class _Strict(Evaluator):
    """A part may rely on the guards to its left. Behind a guard that can't be decided, it is not blamed."""

    def _compute(self, term: Term, bound: tuple[Value, ...]) -> Value:
        if term.op == "implies":
            return not self(term.args[0], bound) or self(term.args[1], bound)
        if term.op == "or":
            return any(self(part, bound) for part in term.args)
        return super()._compute(term, bound)

    def _real_function(self, op: str, values: list[Value]) -> Value:
        if op in _FAULTS:
            ends = Interval.of(values[0])
            outside = {"inv": ends.magnitude == 0, "log": ends.upper <= 0, "sqrt": ends.upper < 0}
            if outside[op]:
                raise Undefined(op, ends.upper)
        return super()._real_function(op, values)


def fault(instance: Instance) -> Undefined | None:
    """Why a conclusion has no value, where exact evaluation shows that."""
    evaluate = _Strict({}, instance.definitions)
    try:
        with suppress(LimitError), work.limited(100_000):
            for part in conjuncts(both(*instance.statement.conclusions)):
                with suppress(Undecided):
                    evaluate(part)
    except Undefined as error:
        return error
    return None


def describe(instance: Instance, error: Undefined) -> str:
    values = values_text(instance.statement, instance.definitions)
    return f"at {values}, it {error}" if values else f"it {error}"
