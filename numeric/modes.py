"""torch's global modes belong to the user's program. A measurement must not depend on them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

import torch


def no_autocast(device_type: str) -> AbstractContextManager[object]:
    is_on = torch.amp.is_autocast_available(device_type) and torch.is_autocast_enabled(device_type)
    return torch.autocast(device_type, enabled=False) if is_on else nullcontext()


@contextmanager
def standard_modes() -> Iterator[None]:
    """The modes of a fresh process, and afterwards the user's again. It also serves as a decorator."""
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.enter_context(torch.autograd.set_detect_anomaly(False))
        for device_type in ("cpu", "cuda"):
            stack.enter_context(no_autocast(device_type))
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        # The rest are slow to set, or slow every operation down, so they are set only where they differ.
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        if torch.are_deterministic_algorithms_enabled():
            warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
            stack.callback(torch.use_deterministic_algorithms, True, warn_only=warn_only)
            torch.use_deterministic_algorithms(False)
        stack.enter_context(_full_products())
        yield


@contextmanager
def _full_products() -> Iterator[None]:
    # torch has `fp32_precision` from 2.9, and refuses the older question once the two disagree.
    backends = (getattr(backend, "matmul", None) for backend in (torch.backends.cuda, torch.backends.mkldnn))
    newer = [(each, each.fp32_precision) for each in backends if each and hasattr(each, "fp32_precision")]
    try:
        older = torch.get_float32_matmul_precision()
    except RuntimeError:
        older = "highest"
    if older == "highest" and all(mode in ("none", "ieee") for _, mode in newer):
        yield
        return
    torch.set_float32_matmul_precision("highest")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(older)
        for backend, mode in newer:
            backend.fp32_precision = mode
