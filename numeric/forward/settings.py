"""Settings of torch and CUDA that change what a float operation means."""

import os

import torch

from certificates.errors import InputError
from numeric.forward.tensors import FORMATS
from numeric.modes import no_autocast

EMULATION = "CUBLAS_EMULATE_DOUBLE_PRECISION"
FLOAT32_VARIABLES = ("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION")


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


def product_shortcut(format: str, device: torch.device) -> str:
    """What replaces this format's own matrix products, like `tf32`, or nothing."""
    on_gpu = device.type == "cuda"
    if format == "float64":
        return "emulated" if on_gpu and _is_set(EMULATION) else ""
    if format != "float32":
        return _half_shortcut(format) if on_gpu else ""
    if on_gpu and any(map(_is_set, FLOAT32_VARIABLES)):
        return "tf32 or emulated"
    backend = torch.backends.cuda if on_gpu else torch.backends.mkldnn
    # torch has `fp32_precision` from 2.9, and from then on refuses the older question once it has been set.
    mode = getattr(getattr(backend, "matmul", None), "fp32_precision", None)
    mode = mode or {"highest": "ieee", "high": "tf32", "medium": "bf16"}[torch.get_float32_matmul_precision()]
    return "" if mode in ("none", "ieee") or not (on_gpu or _cpu_shortens_float32()) else str(mode)


def _half_shortcut(format: str) -> str:
    """cuBLAS adds 16-bit products in float32, unless it may add them, or partial sums, in the format itself."""
    flags = torch.backends.cuda.matmul
    if format == "float16" and getattr(flags, "allow_fp16_accumulation", False):
        return "float16-accumulated"
    short = "fp16" if format == "float16" else "bf16"
    return f"{format}-reduced" if getattr(flags, f"allow_{short}_reduced_precision_reduction") else ""


def _cpu_shortens_float32() -> bool:
    """The setting only allows a shortcut, and most CPUs have none."""
    probe = torch.full((128, 128), 1 + 2.0**-23, dtype=torch.float32, device="cpu")
    with no_autocast("cpu"):
        return not torch.equal(probe @ torch.eye(128, dtype=torch.float32, device="cpu"), probe)


def recorded(device: torch.device) -> dict[str, str]:
    """For a certificate's details."""
    return {f"{format}_products": product_shortcut(format, device) or "ieee" for format in FORMATS}


def require_ieee_float64(device: torch.device) -> None:
    """Refuse what is known or seen to break the assumptions of ball arithmetic. Passing proves nothing."""
    if product_shortcut("float64", device):
        raise InputError(f"rigorous bounds need IEEE float64 products; unset {EMULATION}")
    if device.type == "meta":
        return
    one = torch.ones(2, dtype=torch.float64, device=device)
    rounded = one + torch.tensor([2.0**-54, 3 * 2.0**-54], dtype=torch.float64, device=device)
    if rounded.tolist() != [1, 1 + 2.0**-52]:
        raise InputError("rigorous bounds need float64 rounded to nearest; restore the default rounding mode")
    # Full significands of very different sizes: a short or a fixed-point product loses some of them.
    row = [(1 + 2.0**-52) * 2.0 ** (8 * column - 256) for column in range(64)]
    probe = torch.tensor(row, dtype=torch.float64, device=device).repeat(64, 1)
    if not torch.equal(probe @ torch.eye(64, dtype=torch.float64, device=device), probe):
        raise InputError(f"float64 matrix products on {device.type} lose bits; use Arb or another device")
