"""NumPy computes on host arrays where the helper process cannot."""

from typing import Any

import numpy as np

from ._dlpack import strided_array
from ._native import (
    FULL_VECTORS,
    GEMM,
    GEQRF,
    GETRF,
    GETRI,
    NO_STEP,
    NO_VECTORS,
    ORGQR,
    POTRF,
    SYEV,
    TYPES,
    LapackRequest,
    Matrices,
    Request,
    StepRequest,
)

_DTYPES = {code: name for name, code in TYPES.items()}
_BFLOAT16 = TYPES["bfloat16"]


def _view(matrices: Matrices) -> Any:
    """NumPy has no bfloat16, so those come as their bits."""
    dtype = np.dtype("uint16" if matrices.type == _BFLOAT16 else _DTYPES[matrices.type])
    shape = (matrices.batch, matrices.rows, matrices.columns)
    steps = (matrices.batch_stride, matrices.row_stride, matrices.column_stride)
    return strided_array(matrices.data, dtype, shape, steps)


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


def _note_failures(info: Any, has_failed: Any, column: int) -> None:
    info[has_failed & (info == 0)] = column + 1


def _cholesky(a: Any, info: Any) -> None:
    """On the lower triangle."""
    for j in range(a.shape[-1]):
        a[:, j:, j, None] -= a[:, j:, :j] @ a[:, j, :j, None].conj()
        pivot = a[:, j, j].real.copy()
        _note_failures(info, ~(pivot > 0), j)
        a[:, j, j] = np.sqrt(pivot)
        a[:, j + 1 :, j] /= np.sqrt(pivot)[:, None]


def _swap_rows(matrices: Any, row: int, partners: Any) -> None:
    each = np.arange(len(matrices))
    matrices[:, row], matrices[each, partners] = matrices[each, partners], matrices[:, row].copy()


def _lu(a: Any, pivots: Any, info: Any) -> None:
    """Crout's order, in which all the work is in products."""
    for j in range(pivots.shape[-1]):
        a[:, j:, j, None] -= a[:, j:, :j] @ a[:, :j, j, None]
        pivots[:, j] = j + 1 + (abs(a[:, j:, j].real) + abs(a[:, j:, j].imag)).argmax(axis=1)
        _swap_rows(a, j, pivots[:, j] - 1)
        _note_failures(info, a[:, j, j] == 0, j)
        a[:, j + 1 :, j] /= np.where(a[:, j, j] == 0, 1, a[:, j, j])[:, None]
        a[:, j, None, j + 1 :] -= a[:, j, None, :j] @ a[:, :j, j + 1 :]


def _lu_solve(lu: Any, pivots: Any, x: Any, trans: int) -> None:
    rows = range(lu.shape[-1])
    if trans:
        lu = (lu.conj() if trans == 2 else lu).swapaxes(1, 2)
    for row in () if trans else rows:
        _swap_rows(x, row, pivots[:, row] - 1)
    _substitute(lu, x, lower=True, unit_diagonal=not trans)
    _substitute(lu, x, lower=False, unit_diagonal=bool(trans))
    for row in reversed(rows) if trans else ():
        _swap_rows(x, row, pivots[:, row] - 1)


def run_lapack(request: LapackRequest, pivots: Any, info: Any) -> None:
    a = _view(request.a)
    with np.errstate(all="ignore"):
        if request.factor != NO_STEP:
            info[...] = 0
        if request.factor == POTRF:
            _cholesky(a.swapaxes(1, 2) if request.uplo else a, info)
        if request.factor == GETRF:
            a = a if request.solve == NO_STEP else a.copy()
            _lu(a, pivots, info)
        if request.solve == GETRI:
            _view(request.b)[...] = np.eye(request.b.rows)
        if request.solve != NO_STEP:
            _lu_solve(a, pivots, _view(request.b), request.trans)


def _form_q(a: Any, tau: Any) -> None:
    q = np.broadcast_to(np.eye(*a.shape[-2:], dtype=a.dtype), a.shape).copy()
    for j in reversed(range(tau.shape[-1])):
        v = a[..., j:, j, None].copy()
        v[..., 0, :] = 1
        q[..., j:, j:] -= tau[..., j, None, None] * v @ (v.conj().swapaxes(-1, -2) @ q[..., j:, j:])
    a[...] = q


def _spectrum(request: StepRequest, a: Any, x: Any, info: Any, b: Any = None, d: Any = None) -> None:
    """NumPy would give up on a whole batch for one NaN."""
    if request.op == SYEV:
        a[...] = np.triu(a) if request.uplo else np.tril(a)
    info[...] = ~np.isfinite(a).all(axis=(-2, -1))
    a[info != 0] = 0
    uplo: Any = "LU"[request.uplo]
    if request.vectors == NO_VECTORS:
        x[...] = np.linalg.eigvalsh(a, uplo) if request.op == SYEV else np.linalg.svd(a, compute_uv=False)
    elif request.op == SYEV:
        x[...], a[...] = np.linalg.eigh(a, uplo)
    else:
        b[...], x[...], d[...] = np.linalg.svd(a, full_matrices=request.vectors == FULL_VECTORS)
    x[info != 0] = np.nan


def run_step(request: StepRequest, a: Any, x: Any, **others: Any) -> None:
    with np.errstate(all="ignore"):
        if request.op == GEQRF:
            a.swapaxes(-1, -2)[...], x[...] = np.linalg.qr(a, "raw")
        elif request.op == ORGQR:
            _form_q(a, x)
        else:
            _spectrum(request, a, x, **others)
