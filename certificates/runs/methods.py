"""The constructions that a run may claim to be, each pinned by the hash of its description."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from certificates.enclosure.limits import MAX_LAYERS
from certificates.fields import Field
from certificates.instance.data import Data
from certificates.runs import descent, lasso, selection, task_choice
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
    Method("lasso", "printed", "e645436c473aa41ffc3b600efa6ef8e32debdf91520071012b3c97e26591b2c5"),
    Method(
        "lasso",
        "fista",
        "d4468474f0047c23f57cf9f468a87fbcbbe36268449560c36a47f2ae1093be3d",
        most_layers=10_000,
    ),
    Method("lasso", "fista", "fa6e2dcf12e033757a3ecd4ba600bf10c1311202835f57e2f5ad2ae9fd631238"),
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
    Method("select", "gd-optimal", "e45b8f089a2578de8f21e0b3f168cb2b4c5409bab91fbff1efa8064bbfb48b8c"),
    Method("binary-test", "printed", "fd788350157df0a779cf1af87f8bea7f331b0e6878d51fe2f286174070b0cd13"),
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
    "lasso": Problem("The Lasso", lasso.pose, ("reference",)),
    "logistic": Problem("Logistic regression", descent.pose_logistic, ("reference",)),
    "pgd": Problem("Proximal gradient descent", descent.pose, ("objective", "reference")),
    "select": Problem("Ridge regression with λ chosen by validation", selection.pose),
    "binary-test": Problem("The test for binary labels", task_choice.pose_test),
    "adaptive": Problem(
        "The choice of logistic regression or least squares", task_choice.pose_adaptive, ("reference",)
    ),
}
