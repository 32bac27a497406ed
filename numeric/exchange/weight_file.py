"""The safetensors layout: a `TorchTransformer`'s `state_dict`, and one JSON description in the metadata."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast, get_args

import safetensors
import safetensors.torch
from torch import Tensor

from certificates.errors import InputError, LimitError, Rejected
from certificates.fields import Field, Json
from certificates.networks.weights import Activation, Mask
from numeric.exchange.module import MAX_NUMBERS, TorchLayer, TorchTransformer
from numeric.exchange.unwrapping import unwrapped
from numeric.forward.tensors import FORMATS

# One key, because safetensors writes several in no fixed order.
METADATA_KEY = "icl-verify"
FORMAT = 1
MAX_FILE_BYTES = 8 * MAX_NUMBERS + 10**8
USAGE_KEYS = ("embedding", "readout")
STRAY_WEIGHT = re.compile(r"\.layers\.|\.(weight|bias)$")
"""Outside `layers.`, such a name belongs to a part of some model that this layout lacks."""
CONVENTION = (
    "Tokens are rows h_i. A head scores s_ij = <query h_i, key h_j>, unscaled, and adds to h_i the sum of "
    "a_ij * (output value h_j) over the n_i tokens j that i sees; without `output`, of a_ij * (value h_j). "
    "a_ij is max(s_ij, 0)/n_i for relu, s_ij/n_i for linear, and the softmax over j for softmax. "
    "Token i sees all tokens under the mask none, j <= i under causal, and all but the last under context. "
    "After attention, `mlp` adds second relu(first h), or `maps` replaces h by affine maps with a ReLU "
    "between each two. There is no normalisation and no positional encoding."
)


def as_stored(module: object) -> TorchTransformer:
    """What saving and loading this module would give. Raises `InputError` unless that is the same function."""
    plain = unwrapped(module)
    try:
        return _module(Field(_description(plain), "module"), plain.state_dict())
    except Rejected as error:
        raise InputError(f"the module does not fit the layout of docs/weights.md: {error}") from None


def encode(module: object, labels: Mapping[str, Json], extras: Mapping[str, Tensor]) -> bytes:
    """`labels` join the description, and `extras` the tensors."""
    stored = as_stored(module)
    # Each is copied, since safetensors refuses tied weights.
    tensors = {
        name: tensor.to("cpu", copy=True).contiguous()
        for name, tensor in {**stored.state_dict(), **extras}.items()
    }
    return safetensors.torch.save(tensors, {METADATA_KEY: json.dumps({**_description(stored), **labels})})


def _description(module: TorchTransformer) -> dict[str, Json]:
    return {
        "format": FORMAT,
        "slots": [{"name": name, "size": size} for name, size in module.slots],
        "layers": [{"activation": each.activation, "mask": each.mask} for each in module.distinct_layers()],
        "stages": [{"layer": index, "repeat": repeat} for index, repeat in module.stages],
        "convention": CONVENTION,
        **module.usage,
    }


def read(path: Path) -> TorchTransformer:
    return described(path)[0]


def described(path: Path) -> tuple[TorchTransformer, Json]:
    """The module, and the description with all its keys. Tensors that are not named like weights are passed over."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes")
        with safetensors.safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(METADATA_KEY)
            # torch.compile puts this into the names, and changes nothing else.
            names = {stored: stored.replace("_orig_mod.", "") for stored in list(file.keys())}
            tensors = {
                name: file.get_tensor(stored).clone()
                for stored, name in names.items()
                if name.startswith("layers.")
            }
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read {path} as safetensors: {error}") from None
    if text is None:
        raise InputError(f"{path} has no metadata under {METADATA_KEY!r}; docs/weights.md gives the layout")
    _require_no_strays(path, list(names.values()))
    try:
        description = json.loads(text)
        return _module(Field(description, "metadata"), tensors), description
    except Rejected as error:
        raise InputError(f"{path}: {error}") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: the metadata under {METADATA_KEY!r} is not JSON: {error}") from None


def _require_no_strays(path: Path, names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"{path} holds a tensor both with and without `_orig_mod.` in its name")
    for name in names:
        if not name.startswith("layers.") and STRAY_WEIGHT.search(name):
            raise InputError(
                f"{path} holds the weight {name}, and to ignore it would change the network; "
                "every weight's name must start with `layers.`, as in docs/weights.md"
            )


def _module(description: Field, tensors: Mapping[str, Tensor]) -> TorchTransformer:
    description["format"].require(
        description["format"].count() == FORMAT, f"this version reads only {FORMAT}"
    )
    slots = [(slot["name"].text(), slot["size"].count()) for slot in description["slots"].elements()]
    description["slots"].require(len(dict(slots)) == len(slots), "a name stands twice")
    layers = description["layers"].elements()
    by_layer: dict[str, dict[str, Tensor]] = {str(place): {} for place in range(len(layers))}
    for name, tensor in tensors.items():
        index, _, rest = name.removeprefix("layers.").partition(".")
        if index not in by_layer:
            raise Rejected(name, "is not a tensor of any layer that the metadata lists")
        if tensor.dtype not in FORMATS.values():
            raise Rejected(name, f"is {tensor.dtype}; it must be one of {', '.join(FORMATS)}")
        by_layer[index][rest] = tensor
    if not tensors:
        raise Rejected("layers", "no tensor's name starts with `layers.`, so there are no weights")
    if len({tensor.dtype for tensor in tensors.values()}) > 1:
        raise Rejected("layers", "the tensors must share one format")
    stages, width = [], sum(size for _, size in slots)
    for stage in description["stages"].elements():
        place, repeat = stage["layer"].count(len(layers) - 1), stage["repeat"].count()
        after = _Shapes(f"layers.{place}.", by_layer[str(place)]).check(width)
        stage["repeat"].require(repeat == 1 or after == width, "must be 1, since the layer changes the width")
        stages.append((place, repeat))
        width = after
    description["layers"].require(len(dict(stages)) == len(layers), "lists a layer that no stage applies")
    usage = {key: description.value[key] for key in USAGE_KEYS if description.get(key)}
    return TorchTransformer(slots, stages, list(map(_layer, layers, by_layer.values())), usage)


def _layer(entry: Field, tensors: Mapping[str, Tensor]) -> TorchLayer:
    entry.only("activation", "mask")
    activation, mask = entry["activation"].choice(get_args(Activation)), entry["mask"].choice(get_args(Mask))
    return TorchLayer(cast(Activation, activation), cast(Mask, mask), tensors)


class _Shapes:
    """Ticks off one layer's tensors, so that none that the forward pass would ignore is left over."""

    def __init__(self, prefix: str, tensors: Mapping[str, Tensor]) -> None:
        self.prefix, self.left = prefix, dict(tensors)

    def take(self, name: str, *expected: int | None) -> tuple[int, ...]:
        if name not in self.left:
            raise Rejected(self.prefix + name, "is missing")
        shape = tuple(self.left.pop(name).shape)
        fits = len(shape) == len(expected) and all(
            e in (None, s) for e, s in zip(expected, shape, strict=True)
        )
        if not fits or 0 in shape:
            wanted = ", ".join("any" if size is None else str(size) for size in expected)
            raise Rejected(self.prefix + name, f"is shaped {shape}, where ({wanted}) fits")
        return shape

    def has(self, part: str) -> bool:
        return any(name.startswith(part) for name in self.left)

    def check(self, width: int) -> int:
        """The width after the layer."""
        if self.has("attention."):
            heads, rows, _ = self.take("attention.query", None, None, width)
            self.take("attention.key", heads, rows, width)
            written = self.has("attention.output")
            _, carried, _ = self.take("attention.value", heads, None if written else width, width)
            if written:
                self.take("attention.output", heads, width, carried)
        if self.has("mlp."):
            self.take("mlp.second", width, self.take("mlp.first", None, width)[0])
        else:
            index = 0
            while self.has(f"maps.{index}."):
                width = self.take(f"maps.{index}.weight", None, width)[0]
                self.take(f"maps.{index}.bias", width)
                index += 1
        for name in self.left:
            raise Rejected(self.prefix + name, "is not a tensor of this layout; a layer has `mlp` or `maps`")
        return width
