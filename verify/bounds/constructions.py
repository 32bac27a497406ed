"""The sizes of a user's construction, read off the network that its theorem is about."""

from fractions import Fraction

from certificates import checker
from certificates.fields import Json
from verify.bounds.methods import Method, compare
from verify.construction import Construction
from verify.construction.constants import completed
from verify.construction.proofs import proof_of
from verify.construction.values import Values


def derive(construction: Construction, given: Values) -> Json:
    values, remarks = completed(construction, given)
    if construction.theorem:
        verdict = checker.replay(proof_of(construction.theorem)).verdict
        remarks.append(
            f"These are the sizes of the network in {construction.theorem.id}, which is {verdict}."
        )
    numbers = {key: value for key, value in values.items() if isinstance(value, Fraction)}
    return compare({construction.id: Method(construction, [])}, numbers, remarks)
