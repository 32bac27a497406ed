"""Where torch runs: `cpu`, `cuda` or `auto`. Asking for a GPU never falls back in silence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from certificates.errors import InputError

DEVICES = ("cpu", "cuda", "auto")


def resolve(device: str) -> str:
    """`cpu` or `cuda`. Only the other two choices load torch."""
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}; choose one of {', '.join(DEVICES)}")
    if device == "cpu":
        return device
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if device == "cuda":
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"cannot run on cuda: torch {torch.__version__} {cause}; use --device cpu or auto")
    return "cpu"


@contextmanager
def memory_advice(batch: int) -> Iterator[None]:
    """Turn running out of memory on `batch` problems into a message with the size to try."""
    import torch

    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_gpu = isinstance(error, torch.OutOfMemoryError)
        # On the CPU, torch raises a plain RuntimeError.
        if not (on_gpu or isinstance(error, MemoryError) or re.search("CPUAllocator|bad_alloc", str(error))):
            raise
        if batch > 1:
            advice = f"on a batch of {batch:,} problems; try a batch of {batch // 2:,}"
        else:
            advice = "on a single problem; try fewer tokens"
        message = (
            f"the GPU ran out of memory {advice}, or --device cpu" if on_gpu else f"memory ran out {advice}"
        )
        raise InputError(message) from None
