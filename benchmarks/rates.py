"""CPU time to prove gradient descent's tight rate and check the proof, against PEPit's solve in floats.

    python benchmarks/rates.py [STEPS ...]

Both are given the interpolation inequality at L = 1, and both solve with Clarabel. Each figure is the least of three
runs in this one process, after a run that loads the libraries.
"""

import sys
import time
from fractions import Fraction

from PEPit import PEP
from PEPit.functions import SmoothConvexFunction

from verify import Maps, Reals, best_constant, forall, lemma, norm2, prove


def descent(c, n, rate):
    space = Reals(c.size("d"))
    f, g = c.data("f", Maps(space, Reals())), c.data("g", Maps(space, space))
    start, w = c.data("start", space), c.data("w", space)
    c.assume(forall(lambda u, v: f(u) >= f(v) + g(v) @ (u - v) + norm2(g(u) - g(v)) / 2, space, space))
    c.assume(g(w) == 0)
    (x,) = c.sequences(lambda k, x: x - g(x), x=start)
    c.claim(f(x(n)) - f(w) <= rate * norm2(start - w))


def proved(n):
    assert prove(lemma(descent).variant(n=n, rate=Fraction(1, 4 * n + 2))).verdict == "proved"


def found(n):
    assert best_constant(lemma(descent), "rate", n=n).value == Fraction(1, 4 * n + 2)


def pepit(n):
    problem = PEP()
    f = problem.declare_function(SmoothConvexFunction, L=1)
    w, x = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - w) ** 2 <= 1)
    for _ in range(n):
        x = x - f.gradient(x)
    problem.set_performance_metric(f(x) - f(w))
    assert abs(problem.solve(wrapper="cvxpy", solver="CLARABEL", verbose=0) - 1 / (4 * n + 2)) < 1e-6


def seconds(job, n):
    started = time.process_time()
    job(n)
    return time.process_time() - started


def main(counts):
    jobs = pepit, proved, found
    for job in jobs:
        job(1)
    print("| Steps | PEPit, s | Proved and checked, s | Ratio | With the constant to find, s | Ratio |")
    print("|---|---|---|---|---|---|")
    for n in counts:
        theirs, given, unknown = (min(seconds(job, n) for _ in range(3)) for job in jobs)
        print(
            f"| {n} | {theirs:.2f} | {given:.2f} | {given / theirs:.1f} | {unknown:.2f} | {unknown / theirs:.1f} |"
        )


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or range(5, 11))
