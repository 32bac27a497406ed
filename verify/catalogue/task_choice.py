"""Choosing an algorithm in context by testing whether the labels are binary."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from certificates.fields import Json
from numeric.evidence import undecided
from symbolic.constructions.parts import eps
from symbolic.constructions.task_choice import binary_test, tau
from symbolic.lemmas import adaptive_accuracy, binary_test_tail, sigmoid_relus, task_choice, task_choice_norms
from verify.catalogue.runs import DIABETES, MEDIAN_PROGRESSION, instance_evidence
from verify.claims import Claim, Source, lemma_claim

ADAPTIVE = "Adaptive regression or classification"
COUNTED = (
    "The left sides are counted in the transformer that is shown. The checker confirms the arithmetic, "
    "not the counting."
)
SERUM_AND_BODY = ("bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")
_ANY_WIDTH = task_choice.binary_indicator.variant(
    "binary-indicator-any-width", "The displayed six ReLUs give ψ for every ε > 0", narrow=False
)


def _tested_labels(*, binary: bool, width: str = "1/4") -> Json:
    from numeric.problems import dataset
    from verify.construction.instances import Instance
    from verify.methods.binary_test import PRINTED

    table = dataset.read_dataset(DIABETES, target="progression")
    table = dataset.with_labels(table, MEDIAN_PROGRESSION) if binary else table
    instance = Instance(PRINTED, {"N": Fraction(len(table["training"])), "eps": Fraction(width)})
    return instance_evidence(instance, "binary-test", table)


def _adaptive_runs() -> list[Json]:
    """The same weights on progression above its median, and on progression in hundreds."""
    from numeric.problems import dataset
    from numeric.problems.task_choice import adaptive_evidence

    table = dataset.read_dataset(DIABETES, target="progression", drop=SERUM_AND_BODY)
    hundreds = [[*row[:-1], str(Decimal(row[-1]) / 100)] for row in table["training"]]
    tables = [
        dataset.standardized(dataset.with_labels(table, MEDIAN_PROGRESSION), centre_target=False),
        dataset.standardized(table | {"training": hundreds}, centre_target=True),
    ]
    return adaptive_evidence(tables, eps="1e-3", tau="0.1")


def _other_branch(position: int) -> Json:
    """That table, held against the regression that the other table calls for."""
    runs = _adaptive_runs()
    return runs[1 - position] | {"data": runs[position]["data"]}


def _run(
    id: str, title: str, item: str, evidence: Callable[[], Json], twin: Callable[[], Json], note: str = ""
) -> Claim:
    return Claim(
        id=id,
        title=title,
        source=Source("zuo", item),
        expect="certified",
        evidence=lambda _: evidence(),
        twin=lambda _: twin(),
        note=note,
    )


CLAIMS = [
    lemma_claim(
        task_choice.binary_test,
        "zuo",
        "Lemma 18",
        twin=task_choice.binary_test.variant(net=binary_test(gated=False)),
        note="The slide puts no bound on ε. The weights depend on N.",
    ),
    lemma_claim(task_choice.binary_indicator, "zuo", "Lemma 18", twin=_ANY_WIDTH),
    lemma_claim(
        _ANY_WIDTH,
        "zuo",
        "Lemma 18",
        expect="refuted",
        repair=task_choice.binary_indicator,
        note="A condition left unsaid, in our copy of the slides of June 2025: the two tents must not overlap. "
        "This refutes the display for wide tents, not the lemma.",
    ),
    lemma_claim(
        task_choice_norms.binary_test_sizes,
        "zuo",
        "Lemma 18",
        twin=task_choice_norms.binary_test_sizes.variant(heads=5),
        note=COUNTED,
    ),
    lemma_claim(
        task_choice_norms.binary_test_norm,
        "zuo",
        "Lemma 18",
        twin=task_choice_norms.binary_test_norm.variant(norm=2 + 8 / eps),
        note="The slide states no norm.",
    ),
    _run(
        "binary-test-diabetes-labels",
        "The binary test gives Ψ = 1 on the diabetes data, for progression above its median",
        "Lemma 18",
        lambda: _tested_labels(binary=True),
        lambda: _tested_labels(binary=True, width="2"),
    ),
    _run(
        "binary-test-diabetes-progression",
        "The binary test gives Ψ = 0 on the diabetes data, for progression itself",
        "Lemma 18",
        lambda: _tested_labels(binary=False),
        lambda: _tested_labels(binary=False, width="100"),
    ),
    lemma_claim(
        task_choice.adaptive_choice,
        "zuo",
        ADAPTIVE,
        twin=task_choice.adaptive_choice.variant(threshold=Fraction(1)),
        note="The sum of ReLUs and the step sizes are arbitrary, and the gate R must bound the chosen iterates. "
        "in-context-adaptive-least-squares and in-context-adaptive-logistic derive that from the data.",
    ),
    lemma_claim(
        adaptive_accuracy.in_context_adaptive_least_squares,
        "zuo",
        ADAPTIVE,
        twin=adaptive_accuracy.in_context_adaptive_least_squares.variant(count=0),
        note="Here κ = β/α, and the depth is 3 more than the steps. The conditioning and the bound on the minimiser "
        "are ours: the slide gives none. Weights that meet in-context-adaptive-logistic, with η_w = 1/β, "
        "meet this too.",
    ),
    lemma_claim(
        adaptive_accuracy.in_context_adaptive_logistic,
        "zuo",
        ADAPTIVE,
        expect="reduced",
        twin=adaptive_accuracy.in_context_adaptive_logistic.variant(share=Fraction(1, 100)),
        note="With no penalty. The output is the log-odds, before the sigmoid. Here κ = β/4μα grows as exp R, since "
        "the sigmoid is flat far from 0. That a small minimiser exists is a hypothesis. So is a sum of ReLUs near "
        "the loss's slope, which logistic-slope-is-approximable supplies with O(1/√ε) heads.",
    ),
    lemma_claim(
        sigmoid_relus.logistic_slope_is_approximable,
        "zuo",
        "Definition 8",
        expect="reduced",
        twin=sigmoid_relus.logistic_slope_is_approximable.variant(parts=-20),
        note="It does not bound Definition 8's C = Σ|c|.",
    ),
    lemma_claim(
        binary_test_tail.binary_test_is_seldom_fooled,
        "zuo",
        ADAPTIVE,
        expect="reduced",
        twin=binary_test_tail.binary_test_is_seldom_fooled.variant(width=tau / 4),
        note="Our reading of `not concentrated around {0, 1}`. The label of an example z is z[0]. It bounds only the "
        "chance of the wrong choice, and not that of a badly conditioned sample.",
    ),
    lemma_claim(
        task_choice_norms.adaptive_sizes,
        "zuo",
        ADAPTIVE,
        twin=task_choice_norms.adaptive_sizes.variant(others=2),
        note=COUNTED,
    ),
    lemma_claim(
        task_choice_norms.adaptive_norm,
        "zuo",
        ADAPTIVE,
        twin=task_choice_norms.adaptive_norm.variant(factor=2),
        note="C bounds Σ|c|, as in Definition 8. The slide states no norm.",
    ),
    _run(
        "adaptive-diabetes-labels",
        "The adaptive transformer does logistic regression on age and sex, for progression above its median",
        ADAPTIVE,
        lambda: _adaptive_runs()[0],
        lambda: _other_branch(0),
        "It has the weights of adaptive-diabetes-progression: the two hashes of the parameters agree. With all ten "
        "features the log-odds may be so large that the theorem's depth cannot be run.",
    ),
    _run(
        "adaptive-diabetes-progression",
        "The same adaptive transformer does least squares on age and sex, for progression in hundreds",
        ADAPTIVE,
        lambda: _adaptive_runs()[1],
        lambda: _other_branch(1),
        "It has the weights of adaptive-diabetes-labels: the two hashes of the parameters agree.",
    ),
    Claim(
        id="adaptive-choice-informal",
        title="A transformer of O(log 1/ε) layers does logistic regression on any binary data, and else least squares",
        source=Source("zuo", ADAPTIVE),
        expect="unknown",
        evidence=lambda _: undecided(
            "There is a transformer with O(log 1/ε) layers that is within ε of in-context logistic regression on any "
            "data with binary labels, and, with high probability, of least squares where the labels are not "
            "concentrated near 0 and 1.",
            "The slide calls this informal, and gives no conditioning, no constants and no meaning of `concentrated`. "
            "For the one example (1, 1) logistic regression has no minimiser. For well-conditioned data with a small "
            "minimiser, see in-context-adaptive-logistic and in-context-adaptive-least-squares. "
            "binary-test-is-seldom-fooled bounds the chance of the wrong choice.",
        ),
    ),
]
