"""Masks, causal identifiable maps and masked transformers, in Furuya, de Hoop and Peyré's Section 4."""

from symbolic.lemmas import (
    causal_maps,
    identifiable_maps,
    masked_attention,
    masked_errata,
    masked_transformers,
    masking,
)
from verify.claims import lemma_claim

CLAIMS = [
    lemma_claim(
        masking.masks_nest,
        "furuya",
        "Definition 2",
        twin=masking.masks_nest.variant(outer_only=True),
        note="(μ_t)_s = μ_s, for every measure. A point of a space-time measure is a pair of a token and its "
        "time.",
    ),
    lemma_claim(
        masked_errata.masks_are_continuous_in_time,
        "furuya",
        "Lemma 10",
        expect="refuted",
        repair=masking.masks_move_with_the_mass,
        note="A false statement in the review version, also made after Definition 2. The mask jumps at every "
        "atom of time after 0, so for every sequence of tokens at two or more times. Here the integral "
        "of the time jumps from 0 to ¼. The proof for t = 0 is right.",
    ),
    lemma_claim(
        masking.masks_move_with_the_mass,
        "furuya",
        "Lemma 10",
        twin=masking.masks_move_with_the_mass.variant(factor=1),
        note="The repair. For a Borel measure it makes μ_t continuous from the right, and continuous where "
        "time has no atom.",
    ),
    lemma_claim(
        masked_attention.masked_attention_is_causal_and_identifiable,
        "furuya",
        "Lemma 11",
        twin=masked_attention.masked_attention_is_causal_and_identifiable.variant(masks=False),
        note="Part (a), for Eq. (12) as printed, on every context with bounded tokens and mass at time 0, "
        "Lipschitz or not.",
    ),
    lemma_claim(
        masked_attention.masked_attention_is_attention_to_the_mask,
        "furuya",
        "Lemma 11",
        twin=masked_attention.masked_attention_is_attention_to_the_mask.variant(masks=False),
        note="Part (b), with the reduced map written out as in Eq. (35). The denominators of Eq. (12) are "
        "positive.",
    ),
    lemma_claim(
        masked_attention.reduced_attention_is_continuous,
        "furuya",
        "Lemma 11",
        expect="reduced",
        twin=masked_attention.reduced_attention_is_continuous.variant(stepped=True),
        note="Part (c). It is stated as continuity in the token marginal, which converges whenever μ_t does.",
    ),
    lemma_claim(
        causal_maps.masking_commutes_with_causal_maps,
        "furuya",
        "Eq. (36)",
        twin=causal_maps.masking_commutes_with_causal_maps.variant(causal=False),
        note="For any class A of contexts that is closed under masking, such as Lip_C^σ.",
    ),
    lemma_claim(
        causal_maps.composition_is_causal_and_identifiable,
        "furuya",
        "Lemma 12",
        twin=causal_maps.composition_is_causal_and_identifiable.variant(identifiable=False),
        note="For arbitrary maps. The first may move a context out of Lip_C^σ, so the second needs both "
        "properties on a class B that holds the moved contexts. The paper leaves that unsaid.",
    ),
    lemma_claim(
        masked_errata.masks_agree_at_earlier_times,
        "furuya",
        "Lemma 12",
        expect="refuted",
        repair=masking.masks_nest,
        note="A wrong step in the review version's proof of Eq. (36). The equation and the lemma are true: "
        "(μ_t)_s = μ_s is what the step needs.",
    ),
    lemma_claim(
        masked_transformers.masked_transformers_are_causal_and_identifiable,
        "furuya",
        "Definition 3",
        twin=masked_transformers.masked_transformers_are_causal_and_identifiable.variant(masks=False),
        note="Each layer has its own sizes and weights, and any function F as its MLP. Its attention is "
        "written as in Lemma 11(b), on the tokens of μ_t, which is Eq. (12) wherever those are bounded. "
        "Where they are not, the softmax may be undefined, and the layer N may be anything.",
    ),
    lemma_claim(
        identifiable_maps.reduced_map_represents,
        "furuya",
        "Lemma 4",
        twin=identifiable_maps.reduced_map_represents.variant(identifiable=False),
        note="Part (i). The time `end` is any after which μ_t has no mass: the end point of its support, or "
        "1.",
    ),
    lemma_claim(
        identifiable_maps.reduced_map_is_continuous,
        "furuya",
        "Lemma 4",
        twin=identifiable_maps.reduced_map_is_continuous.variant(assumed=False),
        note="Part (ii), for each coordinate a and any notion `tends` of convergence, weak* × ℓ² among them. "
        "Continuity is needed only at t = 1.",
    ),
    lemma_claim(
        identifiable_maps.uniform_limits_are_identifiable,
        "furuya",
        "Lemma 13",
        twin=identifiable_maps.uniform_limits_are_identifiable.variant(identifiable=False),
        note="The paper also assumes continuity and causality. Neither is needed, and masked attention is "
        "not continuous in t.",
    ),
    lemma_claim(
        masked_transformers.identifiability_is_necessary,
        "furuya",
        "Remark 1",
        twin=masked_transformers.identifiability_is_necessary.variant(error=1),
        note="The layers N may be any in-context maps. The remark's other hypothesis, Lipschitz contexts, "
        "serves the paper's own proof of compactness: the theorem with time in the token does without "
        "it.",
    ),
]
