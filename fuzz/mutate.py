"""Mutation testing of `certificates/`: `make mutants`. It needs `coverage`, and a system with `fork`.

The tests run once, to learn which lines each reaches. Then each mutant gets a fork of this process, in which one
function's code is replaced, and the tests that reach the change run until one fails. No file is changed.
mutmut would skip the axioms, which are decorated, and drops no guard; Cosmic Ray starts afresh for each mutant.
"""

import argparse
import ast
import gc
import hashlib
import importlib
import json
import os
import re
import signal
import sys
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

import coverage
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings
from mutations import Mutant, mutants

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "certificates"
CONFIG = tomllib.loads((ROOT / "fuzz" / "mutate.toml").read_text(encoding="utf-8"))
SURVIVED, KILLED = 0, 1
CPU = pytest.StashKey[float]()


def chosen() -> Iterator[tuple[str, Mutant]]:
    """Every mutant of a guard, and the part's share of the others. The draw depends on the name alone."""
    for part, entry in CONFIG["parts"].items():
        for path in (path for pattern in entry["files"] for path in sorted(PACKAGE.glob(pattern))):
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            for mutant in mutants(path, path.relative_to(PACKAGE).as_posix()):
                draw = hashlib.sha256(f"{CONFIG['seed']} {mutant.name}".encode()).digest()[0] / 256
                if mutant.is_guard or draw < entry["share"]:
                    yield part, mutant


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def apply(mutant: Mutant, function: FunctionType) -> None:
    class Swap(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return mutant.new if node is mutant.old else self.generic_visit(node)

    module = ast.Module([Swap().visit(mutant.owner)], [])
    code = compile(ast.unparse(module), str(mutant.path), "exec")
    function.__code__ = next(part for part in code_objects(code) if part.co_qualname == mutant.function)


class Trial:
    """A pytest plugin that takes over the loop over the tests."""

    def __init__(self, wanted: list[Mutant], seconds: float, outcomes: dict[str, str], out: Path) -> None:
        self.wanted, self.seconds, self.outcomes, self.out = wanted, seconds, outcomes, out
        self.cost: dict[pytest.Item, float] = {}
        self.reaching: dict[tuple[str, int], set[pytest.Item]] = defaultdict(set)
        self.functions: dict[tuple[str, str], FunctionType] = {}
        self.is_fork = False

    def pytest_collection(self) -> None:
        settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if self.is_fork and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(KILLED)

    def survey(self, session: pytest.Session) -> None:
        tracer = coverage.Coverage(data_file=None, include=[f"{PACKAGE}/*"], config_file=False)
        tracer.start()
        for number, (item, following) in enumerate(
            zip(session.items, [*session.items[1:], session], strict=True)
        ):
            tracer.switch_context(str(number))
            reports = runtestprotocol(item, log=False, nextitem=following)
            if any(report.failed for report in reports):
                pytest.exit(f"{item.nodeid} fails with no mutant")
            self.cost[item] = item.stash[CPU]
        tracer.stop()
        data = tracer.get_data()
        for path in data.measured_files():
            for line, contexts in data.contexts_by_lineno(path).items():
                self.reaching[path, line] = {session.items[int(number)] for number in contexts if number}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        start = time.process_time()
        try:
            return (yield)
        finally:
            item.stash[CPU] = time.process_time() - start

    def forget(self) -> None:
        """Drop what the true code has cached, and find its functions."""
        from certificates.logic.work import Cache

        for thing in gc.get_objects():
            if type(thing) is Cache:
                thing.entries.clear()
            elif type(thing) is FunctionType:
                self.functions[thing.__code__.co_filename, thing.__code__.co_qualname] = thing
            elif hasattr(type(thing), "cache_clear") and thing.__module__.startswith("certificates"):
                thing.cache_clear()
        gc.collect()
        gc.freeze()

    def tests_for(self, mutant: Mutant, killers: list[pytest.Item]) -> list[pytest.Item]:
        """The quickest that reach it, as far as the time goes. Those that killed its neighbours come first."""
        reaching = set().union(*(self.reaching[str(mutant.path), line] for line in mutant.lines))
        tests, left = [], self.seconds
        for item in sorted(reaching, key=self.cost.__getitem__):
            left -= self.cost[item]
            if left < 0:
                break
            tests.append(item)
        first = [item for item in dict.fromkeys(reversed(killers)) if item in tests][:3]
        return list(dict.fromkeys(first + tests))

    def run(self, mutant: Mutant | None, tests: list[pytest.Item]) -> tuple[str, pytest.Item]:
        """The outcome, and the last test that began."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                self.is_fork = True
                if mutant:
                    apply(mutant, self.functions[str(mutant.path), mutant.function])
                for item, following in zip(tests, [*tests[1:], tests[0].session], strict=True):
                    os.write(writing, b".")
                    signal.setitimer(signal.ITIMER_PROF, 3 + 3 * self.cost[item])
                    runtestprotocol(item, log=False, nextitem=following)
                os._exit(SURVIVED)
            finally:
                os._exit(2)
        os.close(writing)
        with open(reading, "rb") as pipe:
            begun = len(pipe.read())
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        outcomes = {SURVIVED: "survived", KILLED: "killed", -signal.SIGPROF: "timed out"}
        return outcomes.get(status, "broke the trial"), tests[begun - 1]

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            pytest.exit("the tests cannot be collected")
        self.survey(session)
        self.forget()
        # A test that fails on its second run would pass for a killer.
        control = [item for item in session.items if self.cost[item] < self.seconds]
        outcome, last = self.run(None, control)
        if outcome != "survived":
            pytest.exit(f"{last.nodeid} fails in a fork with no mutant")
        killers: list[pytest.Item] = []
        for mutant in self.wanted:
            tests = self.tests_for(mutant, killers)
            outcome, last = self.run(mutant, tests) if tests else ("survived", None)
            if outcome == "killed":
                killers.append(last)
            self.outcomes[mutant.name] = outcome
            self.out.write_text(json.dumps(self.outcomes, indent=0))
        return True


def report(selection: list[tuple[str, Mutant]], outcomes: dict[str, str]) -> int:
    """Print the counts, and each survivor that has no explanation. Gives the number of those."""
    explained = {name for group in CONFIG.get("survivors", []) for name in group["mutants"]}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    unexplained = 0
    for part, mutant in selection:
        outcome = outcomes.get(mutant.name, "not tried")
        counts[part][outcome] += 1
        if outcome in ("survived", "broke the trial") and mutant.name not in explained:
            unexplained += 1
            print(f"{outcome}, line {mutant.old.lineno}: {mutant.name}")
    for part, count in counts.items():
        print(
            f"{part}: {count.total()} mutants;", ", ".join(f"{n} {kind}" for kind, n in sorted(count.items()))
        )
    return unexplained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tests", nargs="*", default=CONFIG["tests"], help="default: those in mutate.toml")
    parser.add_argument("--only", default="", help="try the mutants whose name matches this pattern")
    parser.add_argument("--again", action="store_true", help="skip the mutants that the last run killed")
    parser.add_argument("--seconds", type=float, default=CONFIG["seconds"], help="of tests for each mutant")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "mutants.json")
    options = parser.parse_args()
    options.out.parent.mkdir(parents=True, exist_ok=True)
    outcomes = json.loads(options.out.read_text()) if options.again else {}
    sys.path.insert(0, str(ROOT))
    selection = [(part, mutant) for part, mutant in chosen() if re.search(options.only, mutant.name)]
    wanted = [mutant for _, mutant in selection if outcomes.get(mutant.name) not in ("killed", "timed out")]
    trial = Trial(wanted, options.seconds, outcomes, options.out)
    flags = ["-q", "--assert=plain", "-p", "no:cacheprovider", "-m", "not slow", "-k", CONFIG["keywords"]]
    sys.exit(pytest.main([*flags, *options.tests], [trial]) or report(selection, outcomes) > 0)


if __name__ == "__main__":
    main()
