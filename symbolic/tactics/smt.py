"""z3, kept apart from whatever else the process does with it: its options, its numbers and its work."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from certificates.errors import LimitError
from certificates.logic.terms import MAX_BITS, short

SMT_RELATIONS = {"le": "<=", "lt": "<", "eq": "="}

MIN_STEPS, MAX_STEPS = 100_000, 20_000_000

_OPTIONS = {
    "rlimit": "0",
    "timeout": "4294967295",
    "memory_max_size": "0",
    # Python then sees the signal itself, as soon as the query is over.
    "ctrl_c": "false",
    "auto_config": "true",
    "model": "true",
    "proof": "false",
    "dump_models": "false",
    "smtlib2_compliant": "false",
    "parallel.enable": "false",
    "pp.decimal": "false",
    "combined_solver.solver2_timeout": "4294967295",
    "smt.core.minimize": "true",
    "smt.arith.solver": "6",
    "smt.max_conflicts": "4294967295",
    "smt.random_seed": "0",
    "smt.threads": "1",
    "sat.random_seed": "0",
    "nlsat.seed": "0",
    "nlsat.max_conflicts": "4294967295",
}
_in_force = False


@contextmanager
def own_options() -> Iterator[None]:
    """z3 keeps these options for the whole process. Ours hold within the block, and the user's after it."""
    global _in_force
    if _in_force:
        yield
        return
    import z3

    users = {name: value for name, ours in _OPTIONS.items() if (value := z3.get_param(name)) != ours}
    try:
        _in_force = True
        for name in users:
            z3.Z3_global_param_set(name, _OPTIONS[name])
        yield
    finally:
        _in_force = False
        for name, value in users.items():
            z3.Z3_global_param_set(name, value)


class Solver:
    """Linear real arithmetic. SMT-LIB text goes to z3 far faster than its Python objects do."""

    def __init__(self, opening: str) -> None:
        import z3

        with own_options():
            self._context = z3.Context()
        self._evaluate = z3.Z3_eval_smtlib2_string
        self._waiting = [f"(set-option :produce-unsat-cores true) (set-logic QF_LRA) {opening}"]
        self.steps = 0
        """z3's own count of its work, as of the last `check-sat`."""

    def tell(self, script: str) -> None:
        """Commands that have no reply. They go with the next question."""
        self._waiting.append(script)

    def ask(self, script: str, steps: float) -> str:
        """A `check-sat` gives up after that many steps, or after the most that any query gets."""
        counted = "(check-sat)" in script
        limit = f"(set-option :reproducible-resource-limit {int(min(max(steps, MIN_STEPS), MAX_STEPS))})"
        text = "".join([*self._waiting, limit * counted, script, "(get-info :rlimit)" * counted])
        self._waiting.clear()
        with own_options():
            reply = str(self._evaluate(self._context.ref(), text))
        if counted:
            reply, count = reply.rsplit("(:rlimit", 1)
            self.steps = int(count.strip(" )\n"))
        return reply.strip()


def smt_number(value: Fraction) -> str:
    size = abs(short(value).numerator)
    text = f"{size}.0" if value.denominator == 1 else f"(/ {size}.0 {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def read_number(text: str) -> Fraction:
    if max(map(len, text.split("/"))) > MAX_BITS * 3 // 10:
        raise LimitError(f"a number is past the limit of {MAX_BITS:,} bits")
    return Fraction(text)


def smt_values(reply: str) -> dict[int, Fraction]:
    """The non-zero numbers of a `get-value` reply about constants named y0, y1, …"""
    values = {}
    for entry in reply.split("(y")[1:]:
        number, text = entry.split(None, 1)
        if not text.startswith("0.0)"):
            numerator, denominator = [*map(read_number, re.findall(r"[\d.]+", text)), Fraction(1)][:2]
            values[int(number)] = (-1 if "-" in text else 1) * numerator / denominator
    return values
