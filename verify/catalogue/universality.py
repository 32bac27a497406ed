"""Universality without a mask: Sections 2 and 3 and Appendices B and D of Furuya, de Hoop and Peyré."""

from certificates.finding import Verdict
from numeric.evidence import undecided
from symbolic.language import Lemma
from symbolic.lemmas import (
    attention_forms,
    deep_construction,
    density,
    elementary_maps,
    nested_products,
    regression_map,
    relu_networks,
    universality,
    universality_examples,
)
from verify.claims import Claim, Source, lemma_claim

_VERSION = "This is about an OCR copy of the review version; later versions may differ."
_TRANSFORMER = (
    "transformer(L, D, S) says that the map S, into D dimensions, is L layers, each of attention and then a ReLU MLP, "
    "on at most d + 3d′ coordinates and with at most d′ heads of size 1. "
    "The layers' equations hold on P(Ω) × Ω, and B bounds the tokens that enter a layer, so its softmax is defined. "
    "network(k, D, f) says that f is a ReLU network with k hidden layers."
)


def _holds(lemma: Lemma, item: str, expect: Verdict = "proved", note: str = "", **flaw: object) -> Claim:
    return lemma_claim(lemma, "furuya", item, expect=expect, twin=lemma.variant(**flaw), note=note)


def _erratum(lemma: Lemma, item: str, repair: Lemma, note: str) -> Claim:
    return lemma_claim(lemma, "furuya", item, expect="refuted", repair=repair, note=f"{note} {_VERSION}")


CLAIMS = [
    _erratum(
        attention_forms.printed_matrix_form,
        "Eq. (1)",
        attention_forms.transposed_matrix_form,
        "A misprint: the softmax lacks a transpose. Nothing later uses the matrix form.",
    ),
    lemma_claim(
        attention_forms.transposed_matrix_form,
        "furuya",
        "Eq. (1)",
        twin=attention_forms.printed_matrix_form,
        note="For one head without a mask. The right side is the head of Eq. (2).",
    ),
    _holds(attention_forms.measures_extend_tokens, "Eq. (9)", residual=0),
    _holds(
        universality.transformers_are_universal,
        "Theorem 1",
        "reduced",
        f"{_TRANSFORMER} Each MLP has one hidden layer, and the universality of MLPs is not cited.",
        no_layers=True,
    ),
    _holds(
        universality_examples.masked_universality_with_time,
        "Theorem 2",
        "reduced",
        "A repair, not the paper's statement. The time is the token's last coordinate, so the width is d + 1 + 3d′. "
        "The target reads the masked measure μ_t and the query, and the query's past must have positive mass. "
        "At tokens without a past, where Eq. (12) is 0/0, a layer's output is only said to be bounded. "
        "No Lipschitz constant and no mass at time 0 are needed.",
        no_layers=True,
    ),
    _holds(
        universality.elementary_products_are_dense,
        "Proposition 1",
        "reduced",
        "The kernel proves the hypotheses of Stone-Weierstrass: continuity, constants, sums, products and "
        "separation of points. The first argument of γ lists a, b, c and v.",
        empty=True,
    ),
    _holds(
        density.elementary_products_form_an_algebra,
        "Proposition 1",
        note="spanned(N, T, F) says that F is a sum of N products, each of T elementary maps, on P(Ω) × Ω. "
        "The set Ω is bounded, so that these maps are defined.",
        no_terms=True,
    ),
    _holds(elementary_maps.elementary_maps_separate, "Proposition 1", "reduced", blind=True),
    _erratum(
        elementary_maps.printed_elementary_constant,
        "Proposition 1",
        elementary_maps.elementary_constant,
        "A harmless slip in the proof of a true statement: that constant is 2, and v = 0 gives 1.",
    ),
    _holds(elementary_maps.elementary_constant, "Proposition 1", value_weight=1),
    _holds(
        universality.vector_products_are_dense,
        "Lemma 2",
        "reduced",
        "In the form of Eq. (24). By Eq. (27), each factor is an affine map and then d′ scalar heads.",
        empty=True,
    ),
    _holds(attention_forms.heads_compute_elementary_maps, "Eq. (27)", sign=-1),
    _holds(
        attention_forms.elementary_vector_bound,
        "Eq. (30)",
        note="α and β bound the norms of A and b. The norm of WʰVʰ is |v_h|.",
        heads=0,
    ),
    _holds(universality.transformers_approximate_products, "Lemma 3", note=_TRANSFORMER, no_layers=True),
    _holds(
        universality.one_mlp_replaces_the_products,
        "Lemma 8",
        note="Φ is built, with one hidden layer, so the universality of MLPs is not cited.",
        zero=True,
    ),
    _holds(
        nested_products.nested_product_error,
        "Lemma 8",
        note="The paper leaves this recursion implicit, and that the partial products must stay in Φ's range.",
        amplified=False,
    ),
    _holds(
        universality.nested_products_are_a_transformer,
        "Lemma 9",
        note=f"{_TRANSFORMER} Φ may have any depth. The set Ω is bounded, so that G_Φ is defined.",
        no_layers=True,
    ),
    _erratum(
        universality.printed_partial_products,
        "Lemma 9",
        universality.nested_products_are_a_transformer,
        "A slip of an index in the proof of a true statement: before layer t the product has t − 1 factors. "
        "With that φ, the sum f_n must add up φ_(T+1).",
    ),
    _holds(
        relu_networks.ramps_multiply,
        "Remark 3",
        note="The remark is commentary. This checks its one concrete point: a multiplier's size can be given in terms "
        "of the bound on its inputs. Nothing here bounds what Stone-Weierstrass supplies.",
        reach=4,
    ),
    _holds(
        deep_construction.updates_are_mlps,
        "Remark 4",
        note="For ReLU. The remark's second sentence, on other activations, is not checked.",
        affine=True,
    ),
    Claim(
        id="symmetric-maps-of-n-tokens",
        title="A continuous map of n tokens that ignores their order is a uniform limit of transformers",
        source=Source("furuya", "Appendix D.1"),
        expect="unknown",
        evidence=lambda _: undecided(
            "For fixed n and compact Ω, every continuous G(X, x) on Ωⁿ × Ω that is invariant under permutations of "
            "the tokens X is a uniform limit of transformers.",
            "Theorem 1 needs a continuous map on all of P(Ω). That G gives one takes the quotient topology of Ωⁿ and "
            "Tietze's extension theorem, which the kernel lacks. The case in which G comes from such a map is "
            "one-transformer-for-every-length.",
        ),
        note="We have no reason to doubt it. The paper says equivariant, which describes the map of whole sequences.",
    ),
    _holds(universality_examples.one_transformer_for_every_length, "Appendix D.1", "reduced", no_layers=True),
    _erratum(
        regression_map.printed_regression_formula,
        "Appendix D.2",
        regression_map.regression_formula,
        "A misprint: the two factors are in the wrong order, which matters with more than one feature. "
        "The conclusion stands.",
    ),
    _holds(
        regression_map.regression_formula,
        "Appendix D.2",
        note="The objective has the penalty λ‖W‖², which the paper's form for measures leaves out. "
        "For n tokens, this λ is that of the paper's sum divided by n. "
        "W is given by its linear system; that the system has a solution is not proved here.",
        margin=4,
    ),
    _holds(
        regression_map.regression_is_learned_in_context,
        "Appendix D.2",
        "reduced",
        "W(μ) is any solution of the repaired closed form. The output is the prediction alone, without the copy of u.",
        no_layers=True,
    ),
]
