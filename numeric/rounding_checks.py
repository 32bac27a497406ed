"""How far torch's float64 is from real arithmetic, bounded rigorously by float64 balls."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor

from certificates.fields import Json
from certificates.finding import Tolerance
from certificates.networks.weights import Attention, Head, Layer, Stage, Transformer
from numeric.evidence import measured, tested
from numeric.forward import forward, settings
from numeric.forward.ball import ASSUMPTIONS, nearest_ball
from numeric.forward.balls import Balls
from numeric.forward.compact import identity
from numeric.forward.dense import Dense
from numeric.forward.floats import Floats
from numeric.forward.tensors import device_of
from numeric.modes import standard_modes
from numeric.regression_tasks import RegressionTasks

WIDTH = 8
TOKENS = 1024


def self_attention(causal: bool = False) -> Transformer:
    """One softmax head whose query, key and value are the token itself."""
    head = Head(identity(WIDTH), identity(WIDTH), identity(WIDTH))
    layer = Layer(Attention("softmax", (head,), "causal" if causal else "none"))
    return Transformer((("x", WIDTH),), (Stage(layer),))


def normal_tokens(count: int, seed: int) -> Tensor:
    return torch.randn(count, WIDTH, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def extreme_tokens(count: int, seed: int) -> Tensor:
    """Of length 100 and in opposite pairs, so that each token's scores reach from −10,000 to 10,000."""
    half = normal_tokens(count // 2, seed)
    half *= 100 / half.norm(dim=-1, keepdim=True)
    return torch.cat([half, -half])


def _gap(
    quantity: str, required: str, transformer: Transformer, tokens: Tensor, run: Dense | Floats
) -> Tolerance:
    balls = Balls(run.device)
    computed = nearest_ball(forward(transformer, tokens, run).double())
    distance = forward(transformer, tokens, balls).distance(computed)
    return measured(quantity, Fraction(required), distance, f"{run.name} against {balls.name}")


def _evidence(statement: str, tolerances: Sequence[Tolerance], samples: int, seed: int, device: str) -> Json:
    place = device_of(device)
    return tested(
        statement,
        tolerances,
        samples=samples,
        seed=seed,
        device=place.type,
        rigorous=True,
        assumes=ASSUMPTIONS,
        details=settings.recorded(place),
    )


@standard_modes()
def softmax_layer(seed: int, device: str, format: str) -> Json:
    run, tolerances = Dense(format, device, fused=True), []
    for name, required, tokens in [
        ("normal tokens", "1e-11", normal_tokens(TOKENS, seed)),
        ("scores of ±10,000", "1e-7", extreme_tokens(TOKENS, seed)),
    ]:
        for mask, causal in [("unmasked", False), ("causal", True)]:
            tolerances.append(_gap(f"error, {name}, {mask}", required, self_attention(causal), tokens, run))
    statement = (
        f"Take one softmax layer of width {WIDTH} with Q = K = V = I, unmasked or causal. In {format}, with "
        "torch's scaled_dot_product_attention, each output is within 1e-11 of its value in real arithmetic on "
        f"{TOKENS:,} sampled standard normal tokens, and within 1e-7 on as many whose scores reach ±10,000."
    )
    return _evidence(statement, tolerances, 4, seed, device)


@standard_modes()
def ridge_layers(seed: int, device: str, format: str) -> Json:
    tasks, problems = RegressionTasks(dimension=4, examples=400), 8
    transformer = tasks.construction(Fraction(3, 4), Fraction(5, 4), Fraction(2))
    tokens = tasks.draw(problems, torch.Generator().manual_seed(seed)).tokens
    statement = (
        f"Take Theorem 5's transformer of {transformer.depth} ReLU layers for d = {tasks.dimension} and "
        f"N = {tasks.examples}. On {problems} sampled regression prompts, each output in {format} is within "
        "1e-8 of its value in real arithmetic."
    )
    gap = _gap("error of any output", "1e-8", transformer, tokens, Floats(format, device))
    return _evidence(statement, [gap], problems, seed, device)


@standard_modes()
def long_sequence(transformer: Transformer, name: str, seed: int, device: str, format: str) -> Json:
    """For a transformer whose tokens lie in the unit cube."""
    count, generator = 100_000, torch.Generator().manual_seed(seed)
    tokens = torch.rand(count, transformer.width, dtype=torch.float64, generator=generator)
    statement = (
        f"Take the causal transformer compiled for {name}. On {count:,} sampled tokens, each output in "
        f"{format} is within 1e-10 of its value in real arithmetic."
    )
    gap = _gap("error of any output", "1e-10", transformer, tokens, Floats(format, device))
    return _evidence(statement, [gap], 1, seed, device)
