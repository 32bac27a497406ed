"""The Lasso by Theorem 7's transformer, and by FISTA in the same architecture, for all sizes."""

from symbolic.constructions.fista import CONVEX, convex, strongly_convex
from symbolic.constructions.lasso import printed
from symbolic.language import Lemma
from symbolic.lemmas import fista, fista_rates, lasso, lasso_layer, lasso_norms, lasso_problem, soft_threshold
from verify.claims import Claim, lemma_claim

CLASSICAL = (
    "FISTA is Beck and Teboulle's iteration, and its rates are textbook results. The slides do not use it."
)


def _theorem_7(lemma: Lemma, *, note: str = "", **twin: object) -> Claim:
    return lemma_claim(lemma, "zuo", "Theorem 7", twin=lemma.variant(**twin), note=note)


def _textbook(lemma: Lemma, item: str, *, note: str = "", **twin: object) -> Claim:
    return lemma_claim(lemma, "textbook", item, twin=lemma.variant(**twin), note=note)


def _shallower(lemma: Lemma, **twin: object) -> Claim:
    return lemma_claim(lemma, "icl-verify", "FISTA", twin=lemma.variant(**twin), note=CLASSICAL)


CLAIMS = [
    _theorem_7(
        lasso.in_context_lasso,
        net=printed(steps=0),
        note="The sizes and the norm are claims of their own. B_x bounds the rows, and B_y the labels.",
    ),
    _theorem_7(
        lasso_norms.lasso_sizes,
        net=CONVEX,
        note="The left sides are counted in the transformer that is shown. The checker confirms the arithmetic, "
        "not the counting.",
    ),
    _theorem_7(
        lasso_norms.lasso_norm,
        norm=lasso_norms.BIAS,
        note=(
            "The norm bound is cut off in our copy of the slides. This is the bound of these weights. It grows as √d, "
            "where Bai et al. state one free of d; whether other weights of width 2d meet theirs is not settled here. "
            "The checker proves each matrix's inequality; that these are the matrices shown is for the reader to see."
        ),
    ),
    _theorem_7(lasso.lasso_step_count, fewer=1),
    _theorem_7(lasso_layer.lasso_heads_take_a_gradient_step, shift=0),
    _theorem_7(lasso_layer.lasso_mlp_soft_thresholds, shift=0),
    _theorem_7(
        lasso_layer.lasso_layer_is_a_proximal_step,
        reach=4,
        note="As long as the gate R bounds every ⟨x, w⟩ and every label. "
        "The line of H1 lists the unchanged slots.",
    ),
    _theorem_7(lasso_layer.lasso_read_out_predicts, sign=-1),
    _theorem_7(soft_threshold.soft_threshold_as_two_relus, sign=-1),
    lemma_claim(
        lasso_layer.soft_threshold_formula_as_weights,
        "zuo",
        "Theorem 7",
        expect="refuted",
        twin=lasso_layer.soft_threshold_formula_as_weights.variant(cancel_input=True),
        repair=lasso_layer.soft_threshold_in_a_residual_mlp,
        note=(
            "A step left out of the proof sketch in the slides of June 10, 2025, not a false statement. Their "
            "formula is right, and an MLP layer can compute it. But the layer adds its output to its input, so the "
            "formula cannot serve as its weights. Only that reading is refuted. Theorem 7 stands, width 2d "
            "included, since attention can supply a constant: see lasso-mlp-soft-thresholds."
        ),
    ),
    _theorem_7(lasso_layer.soft_threshold_in_a_residual_mlp, cancel_input=False),
    _textbook(soft_threshold.soft_threshold_is_proximal, "Soft threshold", scale=2),
    _textbook(lasso_problem.ista_rate, "Proximal gradient descent", faster=9),
    _textbook(
        lasso_problem.lasso_duality_gap,
        "Lasso duality",
        slack=1,
        note="A certificate on a table tests these two hypotheses exactly, and encloses the gap by this formula.",
    ),
    _textbook(fista_rates.fista_rate, "FISTA", faster=9),
    _textbook(fista_rates.strongly_convex_fista_rate, "FISTA", faster=9),
    _shallower(fista.fista_step_count, fewer=1),
    _shallower(fista.strongly_convex_fista_step_count, fewer=1),
    _shallower(fista.in_context_fista, net=convex(steps=0)),
    _shallower(fista.in_context_strongly_convex_fista, net=strongly_convex(steps=0)),
    _shallower(lasso_norms.fista_norm, norm=lasso_norms.BIAS),
    _shallower(lasso_norms.strongly_convex_fista_norm, norm=lasso_norms.BIAS),
]
