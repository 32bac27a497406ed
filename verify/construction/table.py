"""What a construction's fit is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certificates.instance.data import Data

Rows = Sequence[Sequence[Fraction]]


@dataclass(frozen=True, eq=False)
class Table:
    """A table as the transformer sees it: in exact numbers, and standardised if that was asked for."""

    data: Data
    given: Mapping[str, Any]
    """The constants that the user stated, like `eps` and `lambda`, as fractions. They override the fit's."""

    @property
    def x(self) -> Rows:
        """The features of the training rows."""
        return self.data.training.rows

    @property
    def y(self) -> Sequence[Fraction]:
        return self.data.training.y.values

    @property
    def queries(self) -> Rows:
        return self.data.queries.rows

    @property
    def gram(self) -> Rows:
        """XᵀX/N."""
        return self.data.training.gram

    @property
    def moment(self) -> Sequence[Fraction]:
        """Xᵀy/N."""
        return self.data.training.moment
