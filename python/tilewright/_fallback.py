"""NumPy computes on host arrays where the helper process cannot."""

import ctypes
from typing import Any

import numpy as np

from ._native import GEMM, TYPES, Matrices, Request

_DTYPES = {code: name for name, code in TYPES.items()}
_BFLOAT16 = TYPES["bfloat16"]


def _view(matrices: Matrices) -> Any:
    """NumPy has no bfloat16, so those come as their bits."""
    dtype = np.dtype("uint16" if matrices.type == _BFLOAT16 else _DTYPES[matrices.type])
    shape = (matrices.batch, matrices.rows, matrices.columns)
    if 0 in shape:
        return np.empty(shape, dtype)
    first = np.frombuffer((ctypes.c_char * dtype.itemsize).from_address(matrices.data), dtype)
    steps = (matrices.batch_stride, matrices.row_stride, matrices.column_stride)
    return np.lib.stride_tricks.as_strided(first, shape, [step * dtype.itemsize for step in steps])


def _read(matrices: Matrices) -> Any:
    """16-bit numbers are widened, since their sums are made in float32."""
    view = _view(matrices)
    if matrices.type == _BFLOAT16:
        return (view.astype(np.uint32) << 16).view(np.float32)
    return view.astype(np.float32) if view.itemsize == 2 else view


def _write(matrices: Matrices, values: Any) -> None:
    if matrices.type == _BFLOAT16:
        bits = values.view(np.uint32)
        nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        values = np.where(np.isnan(values), 0x7FC0, nearest_even)
    _view(matrices)[...] = values


def _substitute(a: Any, x: Any, lower: bool, unit_diagonal: bool) -> None:
    """Solves a @ result = x in place, by halves, so that most of the work is in products."""
    order = a.shape[-1]
    if order == 1:
        if not unit_diagonal:
            x /= a
        return
    first, second = slice(order // 2), slice(order // 2, None)
    if not lower:
        first, second = second, first
    _substitute(a[:, first, first], x[:, first], lower, unit_diagonal)
    x[:, second] -= a[:, second, first] @ x[:, first]
    _substitute(a[:, second, second], x[:, second], lower, unit_diagonal)


def run(request: Request) -> None:
    a, b = _read(request.a), _read(request.b)
    with np.errstate(all="ignore"):  # a device is silent about infinities too
        if request.op == GEMM:
            result = a @ b
        else:
            result = b.copy()
            if request.side:  # x @ a = b is the transpose of a solve from the left
                _substitute(a.swapaxes(1, 2), result.swapaxes(1, 2), bool(request.uplo), bool(request.diag))
            else:
                _substitute(a, result, not request.uplo, bool(request.diag))
        _write(request.out, result)
