"""Lipschitz contexts, and the reach of Furuya, de Hoop and Peyré's Theorem 2."""

from fractions import Fraction

from numeric.evidence import undecided
from symbolic.lemmas import (
    discrete_contexts,
    fixed_marginal,
    lipschitz_contexts,
    masked_errata,
    masked_limits,
)
from verify.claims import Claim, Source, lemma_claim

WITH_TIME = "masked-universality-with-time"


def _undecided(id: str, item: str, title: str, *, statement: str, reason: str) -> Claim:
    return Claim(
        id=id,
        title=title,
        source=Source("furuya", item),
        expect="unknown",
        evidence=lambda _: undecided(statement, reason),
        note=reason,
    )


CLAIMS = [
    lemma_claim(
        discrete_contexts.discrete_contexts_qualify,
        "furuya",
        "Definition 1",
        twin=discrete_contexts.discrete_contexts_qualify.variant(excess=1),
        note="The sentence after the definition, with three qualifications: Ω is convex, the diameter stands "
        "for the radius, and time 0 has weight. The n + 1 tokens may have any weights; only neighbours "
        "need be within C·δ.",
    ),
    lemma_claim(
        lipschitz_contexts.lipschitz_paths_qualify,
        "furuya",
        "Definition 1",
        twin=lipschitz_contexts.lipschitz_paths_qualify.variant(excess=1),
        note="The second sentence after the definition, whose φ#ν stands for (φ, Id)#ν.",
    ),
    lemma_claim(
        lipschitz_contexts.discrete_contexts_need_the_diameter,
        "furuya",
        "Definition 1",
        twin=lipschitz_contexts.discrete_contexts_need_the_diameter.variant(least=1),
        note="Not an erratum: the paper does not define its Radius.",
    ),
    lemma_claim(
        lipschitz_contexts.discrete_contexts_need_a_connected_set,
        "furuya",
        "Definition 1",
        twin=lipschitz_contexts.discrete_contexts_need_a_connected_set.variant(connected=True),
        note="Not an erratum, if Ω is read as a convex domain. It shows that compactness alone is not "
        "enough.",
    ),
    lemma_claim(
        lipschitz_contexts.equal_weights_bound_the_length,
        "furuya",
        "Definition 1",
        twin=lipschitz_contexts.equal_weights_bound_the_length.variant(share=2),
        note="So the times i/n of Section 2.3 must start at 0, and no one σ covers sequences of every "
        "length.",
    ),
    _undecided(
        "masked-contexts-are-compact",
        "Lemma 5",
        "The set of masked Lipschitz contexts is compact",
        statement="For a compact Ω, the set of pairs (μ_t, x) with μ in Lip_C^σ, t in [0, 1] and x in Ω is "
        "compact for the weak* × ℓ² topology.",
        reason="Not refuted. The set is proved to be Lip_C^σ × Ω. That this is compact needs the Arzelà-Ascoli "
        "theorem for curves of measures, and that W₂ metrises weak* convergence, which the table of "
        "citations lacks.",
    ),
    lemma_claim(
        lipschitz_contexts.masked_contexts_are_the_contexts,
        "furuya",
        "Lemma 5",
        twin=lipschitz_contexts.masked_contexts_are_the_contexts.variant(excess=1),
        note="So the first half of the paper's proof, applied to the masks themselves, is all of it. This "
        "also lets Lip_C^σ stand for the class A in Lemmas 4, 12 and 13.",
    ),
    lemma_claim(
        masked_errata.masks_converge_with_their_times,
        "furuya",
        "Lemma 5",
        expect="refuted",
        repair=lipschitz_contexts.masked_contexts_are_the_contexts,
        note="A wrong step in the review version: case (i) of Appendix C.3 fails where t is an atom of time, "
        "even if every μ_n is μ. The lemma does not need the step.",
    ),
    _undecided(
        "masked-universality",
        "Theorem 2",
        "Masked transformers approximate every continuous causal identifiable map on Lipschitz contexts",
        statement="For a compact Ω, every continuous causal identifiable map on Lip_C^σ × Ω × [0, 1] with values "
        "in dimension d' is a uniform limit of masked transformers with d_tok ≤ d + 3d', d_head = k = 1 "
        "and H ≤ d'.",
        reason="Not refuted, but the printed proof has a gap at Proposition 2 and no other has been "
        "formalised. Its targets are few: on finitely many tokens they see only those of time 0. "
        f"`{WITH_TIME}` covers running means and the like.",
    ),
    lemma_claim(
        masked_limits.continuous_targets_see_only_time_zero,
        "furuya",
        "Theorem 2",
        twin=masked_limits.continuous_targets_see_only_time_zero.variant(identifiable=False),
        note="The context has no mass strictly between the times τ(i). So no running mean is a target of the "
        "theorem.",
    ),
    lemma_claim(
        masked_limits.masked_attention_jumps,
        "furuya",
        "Theorem 2",
        twin=masked_limits.masked_attention_jumps.variant(jump=Fraction(0)),
        note="One averaging head, on the token 0 at time 0 and the token ½ at time ½.",
    ),
    lemma_claim(
        masked_limits.equal_tokens_hide_the_times,
        "furuya",
        "Theorem 2",
        twin=masked_limits.equal_tokens_hide_the_times.variant(other_query=True),
        note="Not in the paper. Times enter only through the mask, which is why the token must carry its "
        "time. The layers N may be any in-context maps.",
    ),
    _undecided(
        "reduced-maps-are-approximated",
        "Proposition 2",
        "Reduced transformers approximate the reduced target on the masked contexts",
        statement="The reduced map of a target of Theorem 2 is a uniform limit, on the pairs (μ_t, x), of "
        "compositions of reduced attention maps and MLPs, with the sizes of Theorem 2.",
        reason="It depends on the reading. With the masked rule (13) for ⋄ it is Theorem 2. The printed proof "
        "would give every continuous target, by maps of the token marginal of μ_t. Two claims of this "
        "item show that neither can be had.",
    ),
    lemma_claim(
        masked_limits.masked_transformers_miss_the_mean_time,
        "furuya",
        "Proposition 2",
        twin=masked_limits.masked_transformers_miss_the_mean_time.variant(error=Fraction(1, 4)),
        note="The mean time is continuous on the masked contexts, so the proposition cannot hold of every "
        "continuous target. It is not continuous in t, so this does not refute Theorem 2.",
    ),
    lemma_claim(
        masked_limits.token_marginals_miss_the_first_token,
        "furuya",
        "Proposition 2",
        twin=masked_limits.token_marginals_miss_the_first_token.variant(error=Fraction(1)),
        note="The elementary maps of μ_t are such maps, and so is any stack under the unmasked rule (10). "
        "This tells against the proof only: deep masked transformers can tell the two contexts apart. "
        "The target is causal and identifiable on the contexts with tokens in [0, 1]. Its continuity on "
        "Lip_C^σ is not checked.",
    ),
    lemma_claim(
        fixed_marginal.masked_universality_for_a_fixed_marginal,
        "furuya",
        "Remark 2",
        expect="refuted",
        repair=WITH_TIME,
        note="A false statement in the review version. For Lebesgue time the mean time of μ_t is t/2, but on "
        "equal tokens a masked transformer is constant in t. The statement here asks less than the "
        "remark: a scalar, Lipschitz target, t > 0, and any in-context maps as layers.",
    ),
]
