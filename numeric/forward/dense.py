"""The definition of a layer, written out in torch with full matrices: the reference and the baseline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear, scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from certificates.networks.weights import Activation, DeepMlp, Layer, Mask, Matrix, ResidualMlp
from numeric.forward import Rows, require_context
from numeric.forward.tensors import device_of, dtype_of, matrix_tensor, token_tensor, vector_tensor
from numeric.modes import no_autocast

MAX_SCORES = 2**25
MAX_KERNEL_BATCH = 2**15
"""Some CUDA kernels take at most 65,535 problems."""


def visible(mask: Mask, tokens: int, device: torch.device) -> Tensor:
    """Whether token i sees token j."""
    seen = torch.ones(tokens, tokens, dtype=torch.bool, device=device)
    if mask == "context":
        seen[:, -1] = False
    return seen.tril() if mask == "causal" else seen


def attend(query: Tensor, key: Tensor, value: Tensor, activation: Activation, mask: Mask) -> Tensor:
    scores = query @ key.mT
    seen = None if mask == "none" else visible(mask, scores.shape[-1], scores.device)
    if activation == "softmax":
        return torch.softmax(scores if seen is None else scores.masked_fill(~seen, -torch.inf), -1) @ value
    weights = torch.relu(scores) if activation == "relu" else scores
    if seen is None:
        return weights @ value / scores.shape[-1]
    return weights.masked_fill(~seen, 0) @ value / seen.sum(-1, keepdim=True)


def attend_fused(query: Tensor, key: Tensor, value: Tensor, mask: Mask) -> Tensor:
    """Softmax attention by torch's own kernel, which is fused only for four dimensions."""
    if mask == "context":
        key, value = key[..., :-1, :], value[..., :-1, :]
    batch = query.shape[:-2]
    q, k, v = (part.reshape(batch.numel(), 1, *part.shape[-2:]) for part in (query, key, value))
    pieces = zip(*(torch.split(part, MAX_KERNEL_BATCH) for part in (q, k, v)), strict=True)
    result = torch.cat([_attend_in_bands(*piece, causal=mask == "causal") for piece in pieces])
    return result.reshape(*batch, *result.shape[-2:])


def _attend_in_bands(query: Tensor, key: Tensor, value: Tensor, *, causal: bool) -> Tensor:
    """Where torch has no fused kernel, as for float64 on CUDA, it holds all scores. So it gets a band at a time."""
    tokens, rows = query.shape[-2], max(MAX_SCORES // max(len(key) * key.shape[-2], 1), 1)
    if rows >= tokens or (query.is_cpu and key.shape[-1] == value.shape[-1]):
        return scaled_dot_product_attention(query, key, value, is_causal=causal, scale=1.0)

    def band(first: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        query, seen = query[..., first : first + rows, :], None
        if causal:
            key, value = key[..., : first + rows, :], value[..., : first + rows, :]
            seen = query.new_ones(query.shape[-2], key.shape[-2], dtype=torch.bool).tril_(first)
        return scaled_dot_product_attention(query, key, value, seen, scale=1.0)

    # Autograd would keep every band's scores, so it is told to compute them again.
    recorded = any(part.requires_grad for part in (query, key, value))
    attend_band = (
        partial(checkpoint, band, use_reentrant=False, preserve_rng_state=False) if recorded else band
    )
    return torch.cat([attend_band(first, query, key, value) for first in range(0, tokens, rows)], -2)


@dataclass(frozen=True)
class Dense:
    """With `fused`, softmax heads go through `scaled_dot_product_attention`."""

    format: str = "float64"
    device: str | torch.device = "cpu"
    fused: bool = False

    @property
    def name(self) -> str:
        return self.format

    def _stored(self, tensor: Tensor) -> Tensor:
        return tensor.to(device_of(self.device), dtype_of(self.format))

    def _weight(self, matrix: Matrix) -> Tensor:
        return self._stored(matrix_tensor(matrix))

    def load(self, tokens: Rows | Tensor, width: int) -> Tensor:
        return self._stored(token_tensor(tokens, width))

    def prepare(self, layer: Layer) -> Callable[[Tensor], Tensor]:
        activation, mask = layer.attention.activation, layer.attention.mask
        heads = [
            [self._weight(matrix) for matrix in (head.query, head.key, head.value, head.output) if matrix]
            for head in layer.attention.heads
        ]
        mlp = self._mlp(layer.mlp)

        def step(tokens: Tensor) -> Tensor:
            require_context(mask, tokens.shape[-2])
            update = torch.zeros_like(tokens)
            for query, key, value, *output in heads:
                q, k, v = linear(tokens, query), linear(tokens, key), linear(tokens, value)
                if self.fused and activation == "softmax":
                    taken = attend_fused(q, k, v, mask)
                else:
                    taken = attend(q, k, v, activation, mask)
                update = update + (linear(taken, output[0]) if output else taken)
            return mlp(tokens + update)

        def in_format(tokens: Tensor) -> Tensor:
            with no_autocast(tokens.device.type):
                return step(tokens)

        return in_format

    def _mlp(self, mlp: ResidualMlp | DeepMlp | None) -> Callable[[Tensor], Tensor]:
        if isinstance(mlp, ResidualMlp):
            first, second = self._weight(mlp.first), self._weight(mlp.second)
            return lambda tokens: tokens + linear(torch.relu(linear(tokens, first)), second)
        maps = [
            (self._weight(m.weight), self._stored(vector_tensor(m.bias))) for m in (mlp.maps if mlp else ())
        ]

        def apply(tokens: Tensor) -> Tensor:
            for index, (weight, bias) in enumerate(maps):
                tokens = linear(torch.relu(tokens) if index else tokens, weight, bias)
            return tokens

        return apply
