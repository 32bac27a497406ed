"""Lemma 18's test for binary labels. Its prediction is the score Ψ, and ε is the half-width of the tents."""

from symbolic.constructions import task_choice
from symbolic.constructions.parts import eps
from symbolic.lemmas.task_choice import binary_test_on_a_table
from verify import Construction

PRINTED = Construction(
    task_choice.BINARY_TEST,
    binary_test_on_a_table,
    name="printed",
    roles={"y": "targets of training"},
    quantities={"prediction error": 0},
    norm=2 + 16 / eps,
)
