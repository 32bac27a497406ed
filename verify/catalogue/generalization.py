"""Generalisation with explicit constants: covering, chaining, Lipschitz weights and pretraining."""

from numeric.evidence import undecided
from symbolic.lemmas import (
    chaining,
    chaining_coarse_net,
    chaining_increments,
    clipped_transformers,
    covering,
    empirical_risk,
    layer_perturbation,
    parameter_space,
    pretraining,
    sample_size,
    transformer_pretraining,
    weight_lipschitz,
)
from symbolic.lemmas.chaining_levels import chaining_levels
from verify.claims import Claim, Source, lemma_claim

VERSION = "It is about our OCR copy of the slides of June 10, 2025."
FINITE = "The supremum is taken over any finite set of parameters, which for a separable process is the whole supremum."
ANY_MODEL = (
    "The model is any f(θ, z) that is Λ-Lipschitz in θ on a subset of a ball of radius B in ℝᵈ. The minimiser is "
    "exact, and predictions are clipped to ±B_y."
)

CLAIMS = [
    lemma_claim(
        empirical_risk.risk_decomposition,
        "zuo",
        "Risk decomposition",
        twin=empirical_risk.risk_decomposition.variant(factor=1),
        note="The slide leaves implicit that the near-minimiser lies in Θ.",
    ),
    lemma_claim(
        chaining.uniform_bound_by_chaining,
        "zuo",
        "Theorem 12",
        expect="reduced",
        twin=chaining.uniform_bound_by_chaining.variant(constant=-10),
        note=f"{FINITE} Sub-Gaussian with scale B means E exp(uY) ≤ exp(u²B²/2). Condition (a) is needed only "
        "for the ball that is all of Θ, with centres in Θ.",
    ),
    lemma_claim(
        chaining_levels,
        "zuo",
        "Theorem 12",
        twin=chaining_levels.variant(constant=6),
        note="Stated level by level: each fits in one step of 10 − (k + 15/2)/2ᵏ, which stays below 10.",
    ),
    lemma_claim(
        chaining_coarse_net.first_chaining_display_as_printed,
        "zuo",
        "Chaining, term 1",
        expect="refuted",
        repair=chaining_coarse_net.first_chaining_display_repaired,
        note="A misprint in a sketch of the proof, which leaves Theorem 12 intact. No constant C works, even for "
        f"one task and K ≤ 2ᵈ parameters at distance 1 from each other, where (a) holds with A = 2. {VERSION}",
    ),
    lemma_claim(
        chaining_coarse_net.first_chaining_display_repaired,
        "zuo",
        "Chaining, term 1",
        expect="reduced",
        twin=chaining_coarse_net.first_chaining_display_repaired.variant(constant=-2),
    ),
    lemma_claim(
        chaining_increments.second_chaining_display_as_printed,
        "zuo",
        "Chaining, term 2",
        expect="refuted",
        repair=chaining_increments.second_chaining_display_repaired,
        note="A misprint in a sketch of the proof, which leaves Theorem 12 intact. For the process that is always "
        f"zero the event is certain, whatever the constant. {VERSION}",
    ),
    lemma_claim(
        chaining_increments.second_chaining_display_repaired,
        "zuo",
        "Chaining, term 2",
        expect="reduced",
        twin=chaining_increments.second_chaining_display_repaired.variant(constant=-30),
        note=FINITE,
    ),
    lemma_claim(
        covering.covering_number,
        "zuo",
        "Lemma 13",
        expect="reduced",
        twin=covering.covering_number.variant(factor=-2),
        note="Lemma 13 is the case in which the set is the unit ball. Only the scaling of volume is cited.",
    ),
    lemma_claim(
        clipped_transformers.transformer_is_lipschitz,
        "zuo",
        "Proposition 14",
        twin=clipped_transformers.transformer_is_lipschitz.variant(sign=-1),
        note="The slides define neither the clipping nor the constants. Here each token is projected on the ball "
        "of radius R, at the input and after each layer, and B_H and B_Θ are ours, not those of Bai et al. Both "
        "sets of weights have norm at most B, and their difference has norm at most Δ.",
    ),
    lemma_claim(
        layer_perturbation.norm_budget,
        "zuo",
        "Proposition 14",
        twin=layer_perturbation.norm_budget.variant(denominator=28),
    ),
    lemma_claim(
        weight_lipschitz.errors_telescope,
        "zuo",
        "Proposition 14",
        twin=weight_lipschitz.errors_telescope.variant(fewer=1),
    ),
    lemma_claim(
        pretraining.excess_risk_by_one_net,
        "zuo",
        "Theorem 15",
        expect="reduced",
        twin=pretraining.excess_risk_by_one_net.variant(sign=-1),
        note=ANY_MODEL,
    ),
    lemma_claim(
        pretraining.excess_risk_by_chaining,
        "zuo",
        "Theorem 15",
        expect="reduced",
        twin=pretraining.excess_risk_by_chaining.variant(sign=-1),
        note=f"{ANY_MODEL} For transformers this has the printed order when B_y ≥ 1, and adds log(1/B_y) below.",
    ),
    lemma_claim(
        transformer_pretraining.excess_risk_of_transformers,
        "zuo",
        "Theorem 15",
        expect="reduced",
        twin=transformer_pretraining.excess_risk_of_transformers.variant(sign=-1),
        note="It holds for any parametrisation of the weights by ℝᵈ, with a norm ν whose distance is at least that "
        "of Definition 4. Theorem 15 is the case in which θ lists the entries, so that d = L(3MD² + 2DD′), and ν is "
        "Definition 4's norm. That this case meets the hypotheses is weights-are-a-normed-space; no one "
        "certificate joins the two.",
    ),
    lemma_claim(
        parameter_space.weights_are_a_normed_space,
        "zuo",
        "Theorem 15",
        twin=parameter_space.weights_are_a_normed_space.variant(spare=1),
        note="The norm ν is given by its defining property, as the least bound that operator norms add up to. That "
        "a least bound exists takes the completeness of the reals, and is assumed.",
    ),
    Claim(
        id="pretraining-for-linear-regression",
        title="Pretrained transformers have a small excess risk in in-context linear regression",
        source=Source("zuo", "Theorem 16"),
        expect="unknown",
        evidence=lambda _: undecided(
            "Under Assumption A, with N ≥ Õ(d), the minimiser of the empirical risk among attention-only "
            "transformers of O(κ·log(κN/σ)) layers, 3 heads and norm O(√(κd)) has, with probability 1 − ξ, an "
            "excess risk of Õ(√((κ²d² + log(1/ξ))/n) + dσ²/N).",
            "The slides do not state Assumption A, and hide every constant and logarithm. The way in which the "
            "theorem combines its three bounds is pretraining-matches-a-reference.",
        ),
    ),
    lemma_claim(
        pretraining.pretraining_matches_a_reference,
        "zuo",
        "Theorem 16",
        expect="reduced",
        twin=pretraining.pretraining_matches_a_reference.variant(sign=-1),
        note="How Theorem 16 combines its parts. There g is least squares, `built` is Theorem 5's transformer, the "
        "good tasks are the well-conditioned ones, and the rate is of order dσ²/N. Here those are hypotheses.",
    ),
    lemma_claim(
        sample_size.sample_size_as_printed,
        "zuo",
        "Remark after Theorem 16",
        expect="refuted",
        repair=sample_size.sample_size_repaired,
        note="A false remark: n = Õ(κ²N/σ²) does not bring the bound down to Õ(dσ²/N), since its first term is "
        "then larger by √N, which no logarithm absorbs. This refutes the remark as a claim about the bound; whether "
        f"the minimiser itself does better is not settled. {VERSION}",
    ),
    lemma_claim(
        sample_size.sample_size_repaired,
        "zuo",
        "Remark after Theorem 16",
        twin=sample_size.sample_size_repaired.variant(power=1),
    ),
]
