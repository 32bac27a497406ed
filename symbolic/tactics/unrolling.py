"""Hand a statement at fixed sizes to z3, to find values. What it cannot express is left for the checker to test."""

import itertools
import math
import operator
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from certificates.errors import InputError
from certificates.logic import work
from certificates.logic.definitions import Definition
from certificates.logic.evaluation import Evaluator, Undecided, Value
from certificates.logic.notation import index_bound, split_guard
from certificates.logic.terms import REAL, Term, fresh
from symbolic.tactics.rules import conjuncts
from symbolic.tactics.smt import own_options, read_number

Entries = dict[tuple[int, ...], Fraction]


class _Unroller(Evaluator):
    """Evaluates exactly what it can, and builds a z3 expression around the unknowns."""

    def __init__(
        self, values: Mapping[Term, Value], definitions: Sequence[Definition], z3: Any, context: Any
    ) -> None:
        super().__init__(values, definitions)
        self._z3, self._context = z3, context
        self.conditions: list[Any] = []

    def lifted(self, value: Value) -> Any:
        if isinstance(value, bool):
            return self._z3.BoolVal(value, self._context)
        if isinstance(value, Fraction):
            return self._z3.RealVal(str(value), self._context)
        if not self._z3.is_expr(value):
            raise Undecided("z3 has no such value")
        return value

    def _total(self, values: Any) -> Value:
        parts = list(values)
        return (
            reduce(operator.add, map(self.lifted, parts))
            if any(map(self._z3.is_expr, parts))
            else super()._total(parts)
        )

    def _times(self, first: Value, second: Value) -> Value:
        if not (self._z3.is_expr(first) or self._z3.is_expr(second)):
            return super()._times(first, second)
        return (
            Fraction(0)
            if any(isinstance(v, Fraction) and not v for v in (first, second))
            else self.lifted(first) * self.lifted(second)
        )

    def _compute(self, term: Term, bound: tuple[Value, ...]) -> Value:
        z3, op = self._z3, term.op
        if op in ("forall", "exists") and term.args[0].sort[1] == REAL:
            index = fresh()
            size = index_bound(split_guard(op, term.args[0](index))[0], index)
            count = None if size is None else self(size, bound)
            if not isinstance(count, Fraction):
                raise Undecided("the range is not finite")
            holds = self(term.args[0], bound)
            op, values = (
                "and" if op == "forall" else "or",
                [holds(Fraction(i)) for i in range(math.ceil(count))],
            )
        elif op in (
            "and",
            "or",
            "implies",
            "not",
            "le",
            "lt",
            "eq",
            "indicator",
            "relu",
            "abs",
            "max",
            "min",
            "inv",
        ):
            values = [self(arg, bound) for arg in term.args]
        elif op in (
            "exp",
            "log",
            "sqrt",
            "ceil",
            "nat",
            "notion",
            "forall",
            "exists",
            "sum",
            "counting",
            "pow",
        ):
            exact = term.args[1:] if op == "pow" else term.args[:1]
            if op in ("exp", "log", "sqrt") and z3.is_expr(argument := self(term.args[0], bound)):
                # Any value on the right side of the tangent will do for a guess.
                guess = z3.FreshReal(ctx=self._context)
                tangent = {"exp": guess >= 1 + argument, "log": guess <= argument - 1}
                self.conditions += [
                    tangent.get(op, guess * guess == argument),
                    (argument if op == "log" else guess) >= 0,
                ]
                return guess
            if op in ("notion", "forall", "exists") or any(z3.is_expr(self(arg, bound)) for arg in exact):
                raise Undecided(f"z3 cannot take {op}")
            if op == "pow":
                return reduce(
                    self._times, [self(term.args[0], bound)] * int(self(term.args[1], bound)), Fraction(1)
                )
            return super()._compute(term, bound)
        else:
            return super()._compute(term, bound)
        if not any(map(z3.is_expr, values)):
            return super()._compute(term, bound)
        a, b = self.lifted(values[0]), self.lifted(values[-1])
        if op == "inv":
            self.conditions.append(a != 0)
        zero, one = self.lifted(Fraction(0)), self.lifted(Fraction(1))
        return {
            "and": lambda: z3.And(*map(self.lifted, values)),
            "or": lambda: z3.Or(*map(self.lifted, values)),
            "implies": lambda: z3.Implies(a, b),
            "not": lambda: z3.Not(a),
            "le": lambda: a <= b,
            "lt": lambda: a < b,
            "eq": lambda: a == b,
            "indicator": lambda: z3.If(a, one, zero),
            "relu": lambda: z3.If(a >= 0, a, zero),
            "abs": lambda: z3.If(a >= 0, a, -a),
            "max": lambda: z3.If(a >= b, a, b),
            "min": lambda: z3.If(a >= b, b, a),
            "inv": lambda: one / a,
        }[op]()


def _degree(expression: Any, z3: Any, known: dict[int, int]) -> int:
    if expression.get_id() not in known:
        parts = [_degree(part, z3, known) for part in expression.children()]
        multiplies = z3.is_mul(expression) or z3.is_div(expression)
        leaf = int(not z3.is_rational_value(expression))
        known[expression.get_id()] = sum(parts) if multiplies else max(parts, default=leaf)
    return known[expression.get_id()]


@own_options()
def solve(
    definitions: Sequence[Definition], shapes: Mapping[Term, list[int]], formulas: Sequence[Term]
) -> dict[Term, Entries] | None:
    """Rational entries for the unknown numbers and arrays, under which the formulas seem to hold."""
    import z3

    context = z3.Context()
    unknowns = {
        (name, at): z3.Real(f"{name.data}{list(at)}", context)
        for name, shape in shapes.items()
        for at in itertools.product(*map(range, shape))
    }

    def reader(name: Term, at: tuple[Value, ...]) -> Value:
        if any(map(z3.is_expr, at)):
            raise Undecided("an index is unknown")
        return (
            unknowns.get((name, at), Fraction(0))
            if len(at) == len(shapes[name])
            else lambda i: reader(name, (*at, i))
        )

    unroller = _Unroller({name: reader(name, ()) for name in shapes}, definitions, z3, context)
    solver = z3.SolverFor("QF_NRA", ctx=context)
    for formula in (part for whole in formulas for part in conjuncts(whole)):
        try:
            with work.limited(100_000):
                solver.add(unroller.lifted(unroller(formula)))
        except (InputError, z3.Z3Exception, TypeError):
            continue
    solver.add(*unroller.conditions)
    # At a high degree, the steps that z3 counts grow ever longer.
    degree = _degree(z3.And(*solver.assertions(), context), z3, {})
    solver.set(rlimit=300_000 if degree <= 4 else 20_000, ctrl_c=True)
    if solver.check() != z3.sat:
        if "interrupted from keyboard" in solver.reason_unknown():
            raise KeyboardInterrupt
        return None
    found: dict[Term, Entries] = {name: {} for name in shapes}
    for (name, at), unknown in unknowns.items():
        value = solver.model().eval(unknown, model_completion=True)
        rational = value.approx(12) if z3.is_algebraic_value(value) else value
        found[name][at] = read_number(rational.as_string())
    return found
