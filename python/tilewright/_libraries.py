"""What DLPack leaves out: a library's streams, its rules for writing, and how to make one of its arrays."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any

import numpy as np

from . import _native
from ._native import HOST

_IMMUTABLE = {"jax", "jaxlib", "tensorflow", "pyarrow"}  # their DLPack does not say so


def _belongs_to(array: object, library: str, class_name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(library), class_name, ()))


def is_torch(array: object) -> bool:
    return _belongs_to(array, "torch", "Tensor")


def is_cupy(array: object) -> bool:
    return _belongs_to(array, "cupy", "ndarray")


def is_numpy(array: object) -> bool:
    return _belongs_to(array, "numpy", "ndarray")


def is_immutable(array: object) -> bool:
    return any(kind.__module__.partition(".")[0] in _IMMUTABLE for kind in type(array).__mro__)


def on_gpu(arrays: Sequence[Any], gpu: int) -> AbstractContextManager[object]:
    """Libraries export and allocate on their current device."""
    contexts = ExitStack()
    if gpu != HOST and any(map(is_torch, arrays)):
        contexts.enter_context(sys.modules["torch"].cuda.device(gpu))
    if any(map(is_cupy, arrays)):
        contexts.enter_context(sys.modules["cupy"].cuda.Device(gpu))
    return contexts


def current_stream(array: object, gpu: int) -> int:
    if is_torch(array):
        return int(sys.modules["torch"].cuda.current_stream(gpu).cuda_stream)
    if is_cupy(array):
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)
    return _native.own_stream(gpu)


def empty_like(array: Any, gpu: int, shape: Sequence[int], dtype: str) -> Any:
    if is_torch(array):
        return array.new_empty(shape)
    if is_cupy(array):
        return sys.modules["cupy"].empty(shape, array.dtype)
    if gpu != HOST:
        raise TypeError(f"cannot make a {type(array).__name__} on a GPU; pass a PyTorch or CuPy array as out")
    return np.empty(shape, dtype)


def note_write(array: Any) -> None:
    """Autograd counts a tensor's changes, and refuses a backward pass through one that it saved before."""
    if is_torch(array):
        array[None][:0].zero_()  # an empty view shares the count
