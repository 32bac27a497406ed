"""The constructions that a run may claim to be, each pinned by the hash of its description."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from certificates.enclosure.limits import MAX_LAYERS
from certificates.fields import Field
from certificates.instance.data import Data
from certificates.runs import descent, task_choice
from certificates.runs.task import Task


@dataclass(frozen=True)
class Method:
    problem: str
    name: str
    sha256: str
    other_parameters: tuple[str, ...] = ()
    """Those that the hypotheses use and the weights don't."""
    most_layers: int = MAX_LAYERS
    """Lower where each layer has weights of its own, or cannot be leapt over."""


METHODS = (
    Method(
        "logistic",
        "pgd",
        "965f5de9507678b327b6e2796e0e91fe3c2b33c163ba9125d59957ebe270e87f",
        ("B_w", "B_x", "beta", "eps", "lambda"),
        most_layers=100_000,
    ),
    Method(
        "pgd",
        "pgd",
        "965f5de9507678b327b6e2796e0e91fe3c2b33c163ba9125d59957ebe270e87f",
        ("B_w", "B_x", "beta", "eps"),
        most_layers=100_000,
    ),
    Method(
        "adaptive",
        "gd",
        "5c5b2a23c42fa84866e23cbe1bd94939925a76de79f6e2394d64bd0ad7b750b4",
        ("B_w", "B_x", "alpha", "beta", "eps"),
        most_layers=100_000,
    ),
)


@dataclass(frozen=True)
class Problem:
    title: str
    pose: Callable[[Data, Field], Task]
    keys: tuple[str, ...] = ()
    """More keys of the evidence. A `reference` says where the right answer is, which the weights never see."""


PROBLEMS: Mapping[str, Problem] = {
    "logistic": Problem("Logistic regression", descent.pose_logistic, ("reference",)),
    "pgd": Problem("Proximal gradient descent", descent.pose, ("objective", "reference")),
    "adaptive": Problem(
        "The choice of logistic regression or least squares", task_choice.pose_adaptive, ("reference",)
    ),
}
