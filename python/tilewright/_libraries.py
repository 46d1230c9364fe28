"""What DLPack leaves out: a library's current stream, and how to make one of its arrays."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from . import _native
from ._native import HOST


def _belongs_to(array: object, library: str, class_name: str) -> bool:
    return library in sys.modules and isinstance(array, getattr(sys.modules[library], class_name))


def on_gpu(array: Any, gpu: int) -> AbstractContextManager[object]:
    """Libraries export and allocate on their current device."""
    if gpu != HOST and _belongs_to(array, "torch", "Tensor"):
        return sys.modules["torch"].cuda.device(gpu)
    return array.device if _belongs_to(array, "cupy", "ndarray") else nullcontext()


def current_stream(array: object, gpu: int) -> int:
    if _belongs_to(array, "torch", "Tensor"):
        return int(sys.modules["torch"].cuda.current_stream(gpu).cuda_stream)
    if _belongs_to(array, "cupy", "ndarray"):
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)
    return _native.own_stream(gpu)


def empty_like(array: Any, gpu: int, shape: Sequence[int], dtype: str) -> Any:
    if _belongs_to(array, "torch", "Tensor"):
        return array.new_empty(shape)
    if _belongs_to(array, "cupy", "ndarray"):
        return sys.modules["cupy"].empty(shape, array.dtype)
    if gpu != HOST:
        raise TypeError(f"cannot make a {type(array).__name__} on a GPU; pass one as out")
    import numpy  # only here, so that the command starts without it

    return numpy.empty(shape, dtype)
