"""Reads where an array lies, through DLPack or from NumPy itself."""

import ctypes
import math
from collections.abc import Callable, Sequence
from ctypes import POINTER, Structure, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ._libraries import is_immutable, is_numpy
from ._native import HOST

_HOST_DEVICES = (1, 3)  # plain and pinned
_CUDA_DEVICES = (2, 13)  # plain and managed
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_READ_ONLY, _COPIED = 1, 2  # flags
_LEGACY_STREAM = 1  # DLPack's name for stream 0


class Array(Protocol):
    """A NumPy, PyTorch or CuPy array, or any other with DLPack."""

    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(Structure):
    _fields_ = (("version", c_uint32 * 2), ("owner", c_void_p * 2), ("flags", c_uint64), ("tensor", _Tensor))


_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_capsule_name = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))


@dataclass(slots=True)
class View:
    capsule: object  # keeps the memory alive
    address: int
    dtype: str
    itemsize: int
    shape: list[int]
    strides: list[int]  # in elements
    writable: bool
    write_back: Callable[[], None] = lambda: None  # for a view of a copy

    def insert_axis(self, place: int) -> None:
        self.shape.insert(place, 1)
        self.strides.insert(place, 0)

    def overlaps_itself(self) -> bool:
        """Errs towards yes, for axes that interleave."""
        reach = 1
        for stride, size in sorted((abs(stride), size) for size, stride in zip(self.shape, self.strides) if size > 1):
            if stride < reach:
                return 0 not in self.shape
            reach += (size - 1) * stride
        return False

    def span(self) -> range:
        """From its lowest address to past its highest."""
        if 0 in self.shape:
            return range(0)
        low = high = self.address
        for size, stride in zip(self.shape, self.strides):
            if stride < 0:
                low += (size - 1) * stride * self.itemsize
            else:
                high += (size - 1) * stride * self.itemsize
        return range(low, high + self.itemsize)


def strided_array(address: int, dtype: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
    """A NumPy array on host memory that something else keeps alive. `strides` are in elements."""
    if 0 in shape:
        return np.empty(shape, dtype)
    size = np.dtype(dtype).itemsize
    first = np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), dtype)
    return np.lib.stride_tricks.as_strided(first, shape, [stride * size for stride in strides])


def gpu_of(array: Array, name: str) -> int:
    """The CUDA device that holds the array, or HOST."""
    if is_numpy(array):
        if hasattr(array, "mask"):
            raise TypeError(f"{name} is a masked array, whose mask would be lost; pass {name}.filled()")
        return HOST
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"{name} is a {type(array).__name__}, which has no DLPack")
    kind, index = array.__dlpack_device__()
    if kind not in _HOST_DEVICES + _CUDA_DEVICES:
        raise ValueError(f"{name} is on DLPack device type {int(kind)}, but must be in host or CUDA memory")
    return HOST if kind in _HOST_DEVICES else index


def _numpy_view(array: Any) -> View:
    """NumPy's DLPack refuses bfloat16, the fields of packed records, and before 2.1 all that is read-only."""
    address, is_read_only = array.__array_interface__["data"]
    size = array.itemsize or 1
    if array.dtype.isnative and address % min(size, 16) == 0 and all(stride % size == 0 for stride in array.strides):
        strides = [stride // size for stride in array.strides]
        return View(array, address, array.dtype.name, size, list(array.shape), strides, not is_read_only)
    plain = array.astype(array.dtype.newbyteorder("="), order="C")
    strides = [stride // size for stride in plain.strides]

    def write_back() -> None:
        array[...] = plain

    return View(
        plain, plain.ctypes.data, plain.dtype.name, size, list(plain.shape), strides, not is_read_only, write_back
    )


def view_of(array: Any, stream: int | None) -> View:
    """The array's library makes `stream` wait for the work that it has under way."""
    if is_numpy(array):
        return _numpy_view(array)
    if getattr(array, "is_neg", bool)():  # PyTorch would export the values without their sign
        raise BufferError("a tensor has its negative bit set; pass tensor.resolve_neg()")
    options = {} if stream is None else {"stream": stream or _LEGACY_STREAM}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # a library from before DLPack 1.0
        capsule = array.__dlpack__(**options)

    name = _capsule_name(capsule)
    if name == b"dltensor_versioned":
        versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, name))
        if versioned.version[0] != 1:
            raise BufferError(f"an array has DLPack {versioned.version[0]}, but only version 1 is known")
        tensor, writable = versioned.tensor, not versioned.flags & (_READ_ONLY | _COPIED)
    else:
        tensor, writable = _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")), True

    ndim, bits = tensor.ndim, tensor.bits * tensor.lanes
    shape = tensor.shape[:ndim]
    strides = tensor.strides[:ndim] if tensor.strides else [math.prod(shape[axis + 1 :]) for axis in range(ndim)]
    kind = _KINDS.get(tensor.kind, "other") if tensor.lanes == 1 else "vector"
    address = (tensor.data or 0) + tensor.byte_offset
    return View(capsule, address, f"{kind}{bits}", bits // 8, shape, strides, writable and not is_immutable(array))
