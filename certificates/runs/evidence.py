"""Evidence of the kind `run`: rebuild the weights, enclose their forward pass, and compare it with the task."""

import math
from decimal import Decimal
from fractions import Fraction

from certificates.enclosure.forward import enclose
from certificates.enclosure.limits import MAX_WORK
from certificates.errors import LimitError
from certificates.fields import Field, Json, digest
from certificates.finding import Finding, Progress, Tolerance, Verdict
from certificates.lines import wrapped
from certificates.networks.norm import parameter_norm
from certificates.networks.weights import ResidualMlp
from certificates.reals import Interval, number_text, round_down, round_up
from certificates.runs.methods import PROBLEMS
from certificates.runs.run import Run, read_run
from certificates.runs.task import Outcome

LEAST_PLACES = 32
MAX_WORK_IN_ALL = 4 * MAX_WORK


def replay(evidence: Field, progress: Progress) -> Finding:
    run = read_run(evidence)
    task, count = run.task, len(run.data.queries)
    places = max(LEAST_PLACES, 12 + len(str(math.ceil(1 / run.eps))))
    # An error in w is multiplied by x, and in the objective by x twice.
    width = Fraction(1, 10**places * (1 + math.ceil(run.data.longest_squared)))
    outcomes = [_outcome(run, query, width, progress) for query in range(count)]
    tolerances, broken = [], False
    for goal in task.goals:
        values = [goal.measure(outcome) for outcome in outcomes]
        broken |= any(value.lower > goal.required for value in values)
        # No bound is stated below the enclosures' width, where it would only tell their precision.
        worst = max(width, *(value.upper for value in values))
        tolerances.append(Tolerance(goal.quantity, goal.required, worst, "exact enclosure"))
    norm = parameter_norm(run.transformer)
    if task.norm_limit is not None:
        limit = Fraction(round_down(task.norm_limit, 12))
        tolerances.append(Tolerance("parameter norm", limit, norm, "exact"))
    verdict: Verdict = "certified" if all(t.met for t in tolerances) else "refuted" if broken else "unknown"
    result = _sizes(run) | {
        "norm_bound": number_text(round_up(norm, 6)),
        "predictions": [_outward(outcome.prediction + run.offset, places) for outcome in outcomes],
        "references": [_outward(reference + run.offset, places) for reference in task.references],
        "error_bound": tolerances[0].to_json()["achieved"],
    }
    remarks = () if verdict == "certified" else _remarks(tolerances, result)
    statement = _statement(evidence, run)
    claim = evidence.digest_of(*(key for key in evidence.members() if key != "description"))
    return Finding(
        verdict, statement, claim, tolerances=tuple(tolerances), result=result, remarks=remarks, built=run
    )


def _outcome(run: Run, query: int, width: Fraction, progress: Progress) -> Outcome:
    def advance(done: int, total: int) -> None:
        progress(query * total + done, len(run.data.queries) * total)

    trace = enclose(run.transformer, run.prompt(query), width=width, progress=advance)
    if trace.work * len(run.data.queries) > MAX_WORK_IN_ALL:
        raise LimitError(
            "all these queries together would take too long; split them over several certificates"
        )
    return Outcome(query, trace.output(-1, run.output))


def _sizes(run: Run) -> dict[str, Json]:
    transformer = run.transformer
    mlps = (stage.layer.mlp for stage in transformer.stages)
    return {
        "layers": transformer.depth,
        "heads": transformer.heads,
        "width": transformer.width,
        "mlp_width": max((mlp.first.rows for mlp in mlps if isinstance(mlp, ResidualMlp)), default=0),
    }


def _outward(value: Interval, places: int) -> list[str]:
    ends = math.floor(value.lower * 10**places), math.ceil(value.upper * 10**places)
    return [f"{Decimal(f'{end}e-{places}'):f}".rstrip("0").rstrip(".") for end in ends]


def _remarks(tolerances: list[Tolerance], result: Json) -> tuple[str, ...]:
    missed = (tolerance.to_json() for tolerance in tolerances if not tolerance.met)
    return (
        *(f"The {t['quantity']} is up to {t['achieved']}, where {t['required']} is allowed." for t in missed),
        f"The first prediction is {result['predictions'][0][0]}, where {result['references'][0][0]} is right.",
    )


def _statement(evidence: Field, run: Run) -> str:
    data, transformer, task = run.data, run.transformer, run.task
    rows = f"N = {len(data.training)} training rows"
    lines = [
        f"{PROBLEMS[evidence['problem'].text()].title} in context, by the method {evidence['method'].text()}.",
        f"Data: {rows}, d = {data.dimension} features{', standardised' if data.standardized else ''}; "
        f"queries: {len(data.queries)}, each in a prompt of its own (sha256 {digest(evidence['data'].value)}).",
        f"They meet {task.hypotheses}.",
        f"Transformer: depth {transformer.depth}, at most {transformer.heads} heads, width {transformer.width} "
        f"(description sha256 {evidence['description_sha256'].text()}; "
        f"parameters sha256 {digest(evidence['parameters'].value)}).",
        f"In real arithmetic: {task.claim}",
    ]
    if data.offset:
        lines.append("The stored predictions and references have the target's mean added back.")
    if task.norm_limit is not None:
        lines.append(f"The parameter norm is at most {round_down(task.norm_limit, 12):f}.")
    return wrapped("\n".join(lines))
