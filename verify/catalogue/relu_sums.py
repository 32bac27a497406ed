"""Definitions 8 and 9: sums of ReLUs and MLPs as approximants, and descent with them on the diabetes data."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from certificates.fields import Json
from symbolic.lemmas import logistic_heads, relu_sums
from verify.approximation import find_evidence
from verify.catalogue.runs import DIABETES
from verify.claims import Claim, Source, lemma_claim


def _approximant(
    id: str, title: str, item: str, function: Callable[[Any, Any], Any], **options: Any
) -> Claim:
    """`function` is given SymPy, which is slow to load. The twin drops a ReLU."""

    def evidence(_: object) -> Json:
        import sympy

        return find_evidence(function(sympy, sympy.Symbol("x")), (-4, 4), **options)

    def twin(settings: object) -> Json:
        true = evidence(settings)
        return true | {"ramps": true["ramps"][:1] + true["ramps"][2:]}

    return Claim(
        id=id, title=title, source=Source("zuo", item), expect="certified", evidence=evidence, twin=twin
    )


def _huber_descent(_: object) -> Json:
    from numeric.problems import dataset, runs
    from verify.descent import Regulariser, huber

    table = dataset.standardized(dataset.read_dataset(DIABETES, target="progression"), centre_target=True)
    objective = huber(30).to_json() | Regulariser(l1=1, l2=1, lower=-2, upper=4).to_json()
    return runs.descent_evidence(table, objective, "1e-6", None)


def _other_threshold(settings: object) -> Json:
    true = _huber_descent(settings)
    return true | {"objective": true["objective"] | {"l1": "2"}}


CLAIMS = [
    lemma_claim(
        relu_sums.square_loss_is_two_relus,
        "zuo",
        "Definition 8",
        twin=relu_sums.square_loss_is_two_relus.variant(weight=1),
    ),
    _approximant(
        "sigmoid-as-relus",
        "A sum of ReLUs is within 1e-4 of the sigmoid on [−4, 4]",
        "Definition 8",
        lambda sympy, x: 1 / (1 + sympy.exp(-x)),
        eps="1e-4",
    ),
    lemma_claim(
        logistic_heads.logistic_slope_as_relus,
        "zuo",
        "Definition 8",
        expect="reduced",
        twin=logistic_heads.logistic_slope_as_relus.variant(factor=2),
        note="The slope is sigmoid(s) − y. `bounds logistic` takes its count of heads from this.",
    ),
    lemma_claim(
        relu_sums.chord_error,
        "textbook",
        "Linear interpolation",
        expect="reduced",
        twin=relu_sums.chord_error.variant(parts=9),
        note="The checker bounds the error of a sum of ReLUs by it, piece by piece.",
    ),
    lemma_claim(
        relu_sums.sigmoid_bends_little,
        "textbook",
        "The sigmoid",
        twin=relu_sums.sigmoid_bends_little.variant(parts=12),
    ),
    lemma_claim(
        relu_sums.mlp_without_a_constant,
        "zuo",
        "Definition 9",
        twin=relu_sums.mlp_without_a_constant.variant(parts=2),
        note="In one dimension. So the MLP of Definition 9 needs a constant input, which the token's slot of ones "
        "supplies.",
    ),
    _approximant(
        "soft-threshold-as-mlp",
        "With a constant input, an MLP is within 1e-20 of the soft threshold at 1/2 on [−4, 4]¹⁰",
        "Definition 9",
        lambda sympy, x: sympy.Max(x - Fraction(1, 2), 0) + sympy.Min(x + Fraction(1, 2), 0),
        eps="1e-20",
        dimension=10,
    ),
    Claim(
        id="huber-diabetes",
        title="Huber regression with an elastic net and a box on the diabetes data",
        source=Source("zuo", "Theorem 11"),
        expect="certified",
        evidence=_huber_descent,
        twin=_other_threshold,
    ),
]
