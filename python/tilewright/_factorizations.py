"""Cholesky, LU, and the solves and inverses that come of them."""

import math
import warnings
from typing import Any, overload

import numpy as np

from ._batches import batch_shape
from ._dlpack import Array, View
from ._native import GETRF, GETRI, GETRS, POTRF
from ._operations import Input, Output, Stream
from ._workspace import Workspace

_TYPES = ("float32", "float64", "complex64", "complex128")
_SINGULAR = "is singular: element {0}, {0} of its factor U is exactly zero"
_INDEFINITE = "is not positive definite: its Cholesky factor fails at element {0}, {0}"


def matrices_of(work: Workspace, name: str = "a", *, square: bool = True) -> View:
    view = work.views[name]
    if view.dtype not in _TYPES:
        raise TypeError(f"{name} is {view.dtype}, but must be one of {', '.join(_TYPES)}")
    if len(view.shape) < 2 or (square and view.shape[-1] != view.shape[-2]):
        wanted = "a square matrix" if square else "a matrix"
        raise np.linalg.LinAlgError(
            f"{name} has the shape {tuple(view.shape)}, but must be {wanted} or a batch of them"
        )
    return view


def _failure(info: Any, batch: list[int], cause: str) -> str | None:
    """Names the first matrix that has failed. On a GPU, this waits for the factorization."""
    if info is None or not info.any():
        return None
    failed = [(place, column) for place, column in enumerate(info.tolist()) if column != 0]
    place, column = failed[0]
    index = f"[{', '.join(str(i) for i in np.unravel_index(place, batch))}]" if batch else ""
    others = f" (the first of {len(failed)} failures)" if len(failed) > 1 else ""
    return f"a{index} {cause.format(column - 1)}{others}"


def raise_for(info: Any, batch: list[int], cause: str) -> None:
    if message := _failure(info, batch, cause):
        raise np.linalg.LinAlgError(message)


class _System:
    """The shapes of a @ x = b. Where one matrix serves a whole batch, it is solved for all of b's columns at once."""

    def __init__(self, work: Workspace, name: str) -> None:
        a, b = matrices_of(work, name), work.views["b"]
        self.order = a.shape[-1]
        if b.dtype != a.dtype:
            raise TypeError(f"{name} is {a.dtype} and b is {b.dtype}, but they must have one type")
        self.is_vector = len(b.shape) == 1
        if b.shape[-2:][:1] != [self.order]:
            raise ValueError(f"b has the shape {tuple(b.shape)}, but {name} needs it to have {self.order} rows")
        self.batch = batch_shape(a, b)
        self.columns = 1 if self.is_vector else b.shape[-1]
        self.is_shared = math.prod(a.shape[:-2]) == 1
        self.a_batch = a.shape[:-2] if self.is_shared else self.batch
        self.a_shape = [*self.a_batch, self.order, self.order]
        work.expect("out", self.batch + b.shape[-2:], a.dtype)

    def solve(self, work: Workspace, a: Any, pivots: Any, **steps: int) -> tuple[Any, Any]:
        """Returns x and `info`."""
        b = work["b"][:, None] if self.is_vector else work["b"]
        x = sides = work.by_columns(b, [*self.batch, self.order, self.columns], is_written=True)
        if self.is_shared:
            sides = x.swapaxes(-1, -2).reshape(math.prod(self.batch) * self.columns, self.order).swapaxes(0, 1)
        info = work.run(a, sides, pivots, solve=GETRS, **steps)
        return x[..., 0] if self.is_vector else x, info


@overload
def cholesky(
    a: Input, *, upper: bool = False, check: bool = True, out: None = None, stream: Stream | None = None
) -> Input: ...
@overload
def cholesky(
    a: Array, *, upper: bool = False, check: bool = True, out: Output, stream: Stream | None = None
) -> Output: ...
def cholesky(
    a: Array, *, upper: bool = False, check: bool = True, out: Array | None = None, stream: Stream | None = None
) -> Any:
    """Returns the lower triangular l of a = l @ l.H, or with `upper` the u of a = u.H @ u. It reads that triangle.

    Raises `numpy.linalg.LinAlgError` for a matrix that is not positive definite. On a GPU, it waits to find out.
    Without `check` it does neither, and such a matrix's result is undefined.
    """
    work = Workspace({"a": a, "out": out}, stream)
    shape = matrices_of(work).shape
    work.expect("out", shape, work.dtype)
    with work.on_stream(waits=check):
        factor = (work.library.triu if upper else work.library.tril)(work["a"])
        # Read by columns, these rows are the conjugate of a, whose factor in the other triangle is the one wanted.
        transposed = work.by_columns(factor.swapaxes(-1, -2), shape, is_written=False)
        info = work.run(transposed, factor=POTRF, uplo=not upper)
        raise_for(info if check else None, shape[:-2], _INDEFINITE)
    return work.deliver(transposed.swapaxes(-1, -2))


@overload
def lu_factor(
    a: Input, *, check: bool = True, out: None = None, stream: Stream | None = None
) -> tuple[Input, Input]: ...
@overload
def lu_factor(
    a: Array, *, check: bool = True, out: tuple[Output, Output], stream: Stream | None = None
) -> tuple[Output, Output]: ...
def lu_factor(
    a: Array, *, check: bool = True, out: tuple[Array, Array] | None = None, stream: Stream | None = None
) -> tuple[Any, Any]:
    """Returns SciPy's `lu` and `piv`: row i was interchanged with row `piv[i]`, counted from 0. `a` need not be square.

    With `check`, a singular matrix gives a `RuntimeWarning`. Its factors are right all the same.
    """
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError("out must be a pair of arrays, for lu and piv")
    lu_out, pivots_out = out or (None, None)
    work = Workspace({"a": a, "out": lu_out, "out[1]": pivots_out}, stream)
    shape = matrices_of(work, square=False).shape
    pivots_shape = [*shape[:-2], min(shape[-2:])]
    work.expect("out", shape, work.dtype)
    work.expect("out[1]", pivots_shape, "int32")
    with work.on_stream(waits=check):
        lu, pivots = work.by_columns(work["a"], shape, is_written=True), work.empty(pivots_shape, "int32")
        info = work.run(lu, pivots=pivots, factor=GETRF)
        pivots -= 1
        if message := _failure(info if check else None, shape[:-2], _SINGULAR):
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return work.deliver(lu), work.deliver(pivots, "out[1]")


@overload
def lu_solve(
    lu_and_piv: tuple[Input, Array],
    b: Array,
    trans: int = 0,
    *,
    check: bool = True,
    out: None = None,
    stream: Stream | None = None,
) -> Input: ...
@overload
def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    *,
    check: bool = True,
    out: Output,
    stream: Stream | None = None,
) -> Output: ...
def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    *,
    check: bool = True,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Any:
    """Returns the x of a @ x = b from a's `lu_factor`. With `trans` 1 it solves with a.T, and with 2 with a.H.

    With `check`, pivots that no factorization gives raise `ValueError`. On a GPU, it waits to find out.
    """
    if not (isinstance(lu_and_piv, tuple | list) and len(lu_and_piv) == 2):
        raise TypeError("lu_and_piv must be the pair of arrays that lu_factor returns")
    if trans not in (0, 1, 2):
        raise ValueError(f"trans is {trans!r}, but must be 0, 1 or 2")
    work = Workspace({"lu": lu_and_piv[0], "piv": lu_and_piv[1], "b": b, "out": out}, stream)
    system, given, wanted = _System(work, "lu"), work.views["piv"], work.views["lu"].shape[:-1]
    if given.dtype not in ("int32", "int64"):
        raise TypeError(f"piv is {given.dtype}, but must be int32 or int64")
    if given.shape != wanted:
        raise ValueError(f"piv has the shape {tuple(given.shape)}, but lu needs {tuple(wanted)}")
    with work.on_stream(waits=check):
        piv = work["piv"]
        if check and ((piv < work.ramp(system.order)) | (piv >= system.order)).any():
            raise ValueError(f"piv[i] must be from i to {system.order - 1}; PyTorch's and LAPACK's are 1 too large")
        pivots = work.copy(piv, system.a_shape[:-1], "int32")
        pivots += 1
        x, _ = system.solve(work, work.operand(work["lu"], system.a_shape, is_factored=False), pivots, trans=int(trans))
    return work.deliver(x)


@overload
def solve(a: Input, b: Array, *, check: bool = True, out: None = None, stream: Stream | None = None) -> Input: ...
@overload
def solve(a: Array, b: Array, *, check: bool = True, out: Output, stream: Stream | None = None) -> Output: ...
def solve(a: Array, b: Array, *, check: bool = True, out: Array | None = None, stream: Stream | None = None) -> Any:
    """Returns the x of a @ x = b, by LU with partial pivoting. As in NumPy 2, b is a vector only if it has one axis.

    Raises `numpy.linalg.LinAlgError` for a singular matrix; `check` is as for `cholesky`.
    """
    work = Workspace({"a": a, "b": b, "out": out}, stream)
    system = _System(work, "a")
    with work.on_stream(waits=check):
        factors = work.operand(work["a"], system.a_shape, is_factored=True)
        x, info = system.solve(work, factors, work.empty(system.a_shape[:-1], "int32"), factor=GETRF)
        if check and info is not None:  # a matrix that was broadcast is named, and counted, once
            own = work.views["a"].shape[:-2]
            padded = [1] * (len(system.a_batch) - len(own)) + own
            raise_for(info.reshape(system.a_batch)[(*map(slice, padded), None)].reshape(-1), own, _SINGULAR)
    return work.deliver(x)


@overload
def inv(a: Input, *, check: bool = True, out: None = None, stream: Stream | None = None) -> Input: ...
@overload
def inv(a: Array, *, check: bool = True, out: Output, stream: Stream | None = None) -> Output: ...
def inv(a: Array, *, check: bool = True, out: Array | None = None, stream: Stream | None = None) -> Any:
    """Returns the inverse of a. Failures are as for `solve`."""
    work = Workspace({"a": a, "out": out}, stream)
    shape = matrices_of(work).shape
    work.expect("out", shape, work.dtype)
    with work.on_stream(waits=check):
        factors = work.operand(work["a"], shape, is_factored=True)
        inverse = work.empty(shape, work.dtype).swapaxes(-1, -2)
        info = work.run(factors, inverse, work.empty(shape[:-1], "int32"), factor=GETRF, solve=GETRI)
        raise_for(info if check else None, shape[:-2], _SINGULAR)
    return work.deliver(inverse)
