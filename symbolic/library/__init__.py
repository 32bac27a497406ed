"""General mathematics, by subject. The tactics draw on these lemmas unasked, and `c.use` takes them by name."""

import difflib

from symbolic.language.lemmas import LIBRARY, Lemma
from symbolic.library import (
    exponential,
    function_classes,
    log_sum_exp,
    logarithm,
    matrices,
    maxima,
    powers,
    reals,
    roots,
    sequences,
    sums,
    vectors,
)
from symbolic.library import integrals as integrals

_LEMMAS = {
    name: value
    for subject in (
        reals,
        roots,
        powers,
        exponential,
        logarithm,
        sums,
        vectors,
        matrices,
        maxima,
        sequences,
        log_sum_exp,
        function_classes,
    )
    for name, value in vars(subject).items()
    if isinstance(value, Lemma)
}
LIBRARY.extend(_LEMMAS.values())


def __getattr__(name: str) -> Lemma:
    if name not in _LEMMAS:
        near = " or ".join(difflib.get_close_matches(name, _LEMMAS))
        raise AttributeError(f"the library has no lemma {name!r}" + f". Did you mean {near}?" * bool(near))
    return _LEMMAS[name]


def __dir__() -> list[str]:
    return list(_LEMMAS)
