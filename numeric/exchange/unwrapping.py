"""From a module as training leaves it to the plain transformer that computes the same, or a refusal."""

from torch import nn
from torch.optim.swa_utils import AveragedModel

from certificates.errors import InputError
from numeric.exchange.module import TorchLayer, TorchTransformer

WRAPPERS = (nn.DataParallel, nn.parallel.DistributedDataParallel, AveragedModel)
"""Each computes what its `module` does."""


def unwrapped(module: object) -> TorchTransformer:
    """Shares its parameters with `module`. Anything that a weight file could not reproduce is refused."""
    if not isinstance(module, nn.Module):
        raise InputError(
            f"a {type(module).__name__} is no torch module; give one from to_torch(certificate), "
            "to_torch(network, d=2, ...) or load_weights(path)"
        )
    network = _inside(module, "the module")
    if not (isinstance(network, TorchTransformer) and _computes_as(network, TorchTransformer)):
        raise _foreign("the module", network)
    layers = [_layer(layer, f"layers.{index}") for index, layer in enumerate(network.layers)]
    return TorchTransformer(network.slots, network.stages, layers, network.usage)


def _layer(module: nn.Module, name: str) -> TorchLayer:
    layer = _inside(module, name)
    if not (isinstance(layer, TorchLayer) and _computes_as(layer, TorchLayer)):
        raise _foreign(name, layer)
    for path, part in layer.named_modules(prefix=name):
        if part is not layer and type(part) not in (nn.ParameterDict, nn.ModuleList):
            raise _foreign(path, part)
        _require_no_hooks(part, path)
    if any(parameter.is_meta for parameter in layer.parameters()):
        raise InputError(f"{name} is on the meta device, so it holds no values")
    return layer


def _inside(module: nn.Module, name: str) -> nn.Module:
    _require_no_hooks(module, name)
    children = dict(module.named_children())
    if "_orig_mod" in children:  # From torch.compile, whose class takes seconds to import.
        return _inside(children["_orig_mod"], name)
    if any(isinstance(module, wrapper) and _computes_as(module, wrapper) for wrapper in WRAPPERS):
        return _inside(children["module"], name)
    return module


def _computes_as(module: nn.Module, kind: type[nn.Module]) -> bool:
    return getattr(module.forward, "__func__", None) is kind.forward


def _require_no_hooks(module: nn.Module, name: str) -> None:
    if module._forward_hooks or module._forward_pre_hooks:
        raise InputError(
            f"{name} has a forward hook, which may change what it computes; remove the hook, "
            "or make pruning permanent with torch.nn.utils.prune.remove"
        )


def _foreign(name: str, module: nn.Module) -> InputError:
    return InputError(
        f"{name} is a {type(module).__name__} with a computation of its own, which weights alone don't "
        "describe; start from to_torch or load_weights, or write the tensors in the layout of docs/weights.md"
    )
