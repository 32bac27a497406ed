"""More entries of an instance's result: what a vector that the theorem defines says of a parameter's entries."""

from collections.abc import Collection, Iterator
from fractions import Fraction

from certificates.fields import Field, Json
from certificates.instance.application import Application
from certificates.logic.definitions import is_plain
from certificates.logic.terms import VECTOR
from certificates.reals import Interval, number_text, round_up

MAX_LISTINGS = 20
MEANINGS = {
    "values": "{vector}, rounded up, for each of {parameter}",
    "marked": "those of {parameter} at which {vector} is 1",
}


def listed(evidence: Field, application: Application, taken: Collection[str]) -> dict[str, Json]:
    """Each listing is [one of `MEANINGS`, the vector's name, the parameter's name]."""
    listings = evidence["listings"].members() if evidence.get("listings") else {}
    evidence.limit(len(listings) <= MAX_LISTINGS, f"{MAX_LISTINGS} listings")
    names = (group[0].name for group in application.statement.definitions if is_plain(group))
    vectors, result = {name.data: name for name in names if name.sort == VECTOR}, {}
    evaluate = application.evaluator(0, {})
    for key, listing in listings.items():
        listing.require(key.isidentifier() and key not in taken, "needs a name that the result doesn't have")
        how, vector, parameter = listing.elements(3)
        entries = evidence["parameters"][parameter.choice(evidence["parameters"].members())].elements()
        with listing.blamed():
            at = evaluate(vectors[vector.choice(vectors)])
            values = [Interval.of(at(Fraction(index))) for index in range(len(entries))]
        if how.choice(MEANINGS) == "values":
            result[key] = [number_text(round_up(value.upper, 12)) for value in values]
        else:
            marks = [Interval.of(0), Interval.of(1)]
            vector.require(all(value in marks for value in values), "must be 0 or 1 in every entry")
            result[key] = [entry.value for entry, value in zip(entries, values, strict=True) if value.lower]
    return result


def listings_text(evidence: Field) -> Iterator[str]:
    for key, (how, vector, parameter) in evidence.value.get("listings", {}).items():
        meaning = MEANINGS[how].format(vector=vector, parameter=parameter)
        yield f"The result's {key} lists {meaning}, in the first query's prompt."
