"""The operators under `torch.linalg`, as LAPACK's steps. Results have the shapes and strides that PyTorch's have.

Inputs are only read, so PyTorch can take a call over at any point.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor

from . import _native
from ._native import ECONOMY, FULL_VECTORS, NO_VECTORS, Step

TYPES = {torch.float32: 4, torch.float64: 5, torch.complex64: 6, torch.complex128: 7}
Run = Callable[..., None]  # runs the step of that number, on tensors that are named as its operands
Results = tuple[Tensor, ...]


class Unserved(Exception):
    """Says what it is about a call that leaves it to PyTorch, which also reports every illegal argument."""


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Unserved(otherwise)


def _by_columns(like: Tensor, shape: Sequence[int]) -> Tensor:
    """New column-major matrices."""
    strides = [1, shape[-2]]
    stride = shape[-2] * shape[-1]
    for size in reversed(shape[:-2]):
        strides.insert(0, stride)
        stride *= size
    return like.new_empty_strided(shape, strides)


class Operator:
    """The calls of one operator with the same options and sizes. It is made from such a call, but keeps no tensor."""

    schema: ClassVar[str]
    out_overload: ClassVar[str]
    inputs: ClassVar[int] = 1  # how many tensors the arguments start with
    main: ClassVar[int] = 0  # the step that stands for the call in the store

    def __init__(self, a: Tensor, *, is_square: bool, checks: bool, **options: Any) -> None:
        """With `checks`, PyTorch gets a call in which a matrix fails. `options` are those that change the work."""
        _require(a.dtype in TYPES, "a type other than BLAS's four")
        _require(a.dim() >= 2 and a.numel() > 0, "no matrix, or an empty one")
        *self.batch, self.m, self.n = a.shape
        _require(self.m == self.n or not is_square, "a matrix that is not square")
        self.k = min(self.m, self.n)
        self.type, self.real = TYPES[a.dtype], a.dtype.to_real()
        self.checks, self.options = checks, options
        self.steps: list[Step] = []

    def add_step(self, op: int, **fields: int) -> None:
        self.steps.append(Step(op, self.type, batch=math.prod(self.batch), **{"m": self.m, "n": self.n, **fields}))

    def matrices(self, like: Tensor, rows: int, columns: int) -> Tensor:
        return _by_columns(like, (*self.batch, rows, columns))

    def copy(self, a: Tensor) -> Tensor:
        return self.matrices(a, self.m, self.n).copy_(a)

    def numbers(self, like: Tensor, dtype: torch.dtype) -> Tensor:
        """min(m, n) for each matrix."""
        return like.new_empty((*self.batch, self.k), dtype=dtype)

    def info(self, like: Tensor) -> Tensor:
        return like.new_empty(self.batch, dtype=torch.int32)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor | None]:
        """Returns the operator's results, and LAPACK's `info`."""
        raise NotImplementedError


class Svd(Operator):
    schema = (
        "_linalg_svd(Tensor A, bool full_matrices=False, bool compute_uv=True, *, str? driver=None)"
        " -> (Tensor U, Tensor S, Tensor Vh)"
    )
    out_overload = "U"

    def __init__(self, a: Tensor, full_matrices: bool = False, compute_uv: bool = True, *, driver: Any = None) -> None:
        _require(driver is None, "the program has chosen a driver")
        super().__init__(a, is_square=False, checks=True)
        self.is_full = full_matrices and compute_uv and self.m != self.n
        self.has_vectors = compute_uv
        self.options = {"full_matrices": self.is_full, "compute_uv": compute_uv}
        self.is_vh_by_rows = self.wants_vh_by_rows(a) and compute_uv
        vectors = FULL_VECTORS if self.is_full else ECONOMY if compute_uv else NO_VECTORS
        self.add_step(_native.GESVD, vectors=vectors, trans_b=_native.CONJUGATE_TRANSPOSE if self.is_vh_by_rows else 0)

    @staticmethod
    def wants_vh_by_rows(a: Tensor) -> bool:
        """cuSOLVER gives PyTorch V, where LAPACK gives its adjoint."""
        return a.is_cuda

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        values, info = self.numbers(a, self.real), self.info(a)
        if not self.has_vectors:
            run(0, a=self.copy(a), x=values, info=info)
            return (a.new_empty(0), values, a.new_empty(0)), info
        u = self.matrices(a, self.m, self.m if self.is_full else self.k)
        shape = (*self.batch, self.n if self.is_full else self.k, self.n)
        vh = a.new_empty(shape) if self.is_vh_by_rows else _by_columns(a, shape)
        run(0, a=self.copy(a), x=values, b=u, d=vh, info=info)
        return (u, values, vh.conj_physical_() if self.is_vh_by_rows else vh), info


class Eigh(Operator):
    schema = '_linalg_eigh(Tensor A, str UPLO="L", bool compute_v=True) -> (Tensor eigenvalues, Tensor eigenvectors)'
    out_overload = "eigenvalues"

    def __init__(self, a: Tensor, triangle: str = "L", compute_v: bool = True) -> None:
        _require(triangle in ("L", "l", "U", "u"), "an illegal UPLO")
        super().__init__(a, is_square=True, checks=True, UPLO=triangle.upper(), compute_v=compute_v)
        self.has_vectors = compute_v
        self.add_step(_native.SYEV, uplo=triangle in "Uu", vectors=ECONOMY if compute_v else NO_VECTORS)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        vectors, values, info = self.copy(a), self.numbers(a, self.real), self.info(a)
        run(0, a=vectors, x=values, info=info)
        return (values, vectors if self.has_vectors else a.new_empty(0)), info


class Qr(Operator):
    schema = 'linalg_qr(Tensor A, str mode="reduced") -> (Tensor Q, Tensor R)'
    out_overload = "out"

    def __init__(self, a: Tensor, mode: str = "reduced") -> None:
        _require(mode in ("reduced", "complete", "r"), "an illegal mode")
        super().__init__(a, is_square=False, checks=False, mode=mode)
        self.inner = self.m if mode == "complete" else self.k  # Q's columns and R's rows
        self.has_q = mode != "r"
        self.add_step(_native.GEQRF)
        if self.has_q:
            self.add_step(_native.ORGQR, n=self.inner, k=self.k)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, None]:
        factors, tau = self.copy(a), self.numbers(a, a.dtype)
        run(0, a=factors, x=tau)
        r = self.matrices(a, self.inner, self.n).copy_(factors.narrow(-2, 0, self.inner))
        r.mT.tril_()
        if not self.has_q:
            return (a.new_empty(0), r), None
        q = factors
        if self.inner != self.n:
            q = self.matrices(a, self.m, self.inner)
            q.narrow(-1, 0, self.k).copy_(factors.narrow(-1, 0, self.k))
        run(1, a=q, x=tau)
        return (q, r), None


class Cholesky(Operator):
    schema = "linalg_cholesky_ex(Tensor self, *, bool upper=False, bool check_errors=False) -> (Tensor L, Tensor info)"
    out_overload = "L"

    def __init__(self, a: Tensor, *, upper: bool = False, check_errors: bool = False) -> None:
        # What a failure leaves in the factor is each library's own, and on the host it costs nothing to look.
        super().__init__(a, is_square=True, checks=check_errors or a.is_cpu, upper=upper, check_errors=check_errors)
        self.is_upper = upper
        self.add_step(_native.POTRF, uplo=upper)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        factor, info = self.copy(a), self.info(a)
        (Tensor.tril_ if self.is_upper else Tensor.triu_)(factor.mT)
        run(0, a=factor, info=info)
        return (factor, info), info


class LuFactor(Operator):
    schema = (
        "linalg_lu_factor_ex(Tensor A, *, bool pivot=True, bool check_errors=False)"
        " -> (Tensor LU, Tensor pivots, Tensor info)"
    )
    out_overload = "out"

    def __init__(self, a: Tensor, *, pivot: bool = True, check_errors: bool = False) -> None:
        _require(pivot, "LU without pivoting")
        super().__init__(a, is_square=False, checks=check_errors, check_errors=check_errors)
        self.add_step(_native.GETRF)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        lu, pivots, info = self.copy(a), self.numbers(a, torch.int32), self.info(a)
        run(0, a=lu, pivots=pivots, info=info)
        return (lu, pivots, info), info


class Solve(Operator):
    """Autograd's formulas use the factors, so they must be those of A itself."""

    schema = (
        "_linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False)"
        " -> (Tensor result, Tensor LU, Tensor pivots, Tensor info)"
    )
    out_overload = "result"
    inputs = 2

    def __init__(self, a: Tensor, b: Tensor, *, left: bool = True, check_errors: bool = False) -> None:
        _require(left, "a solve from the right")
        self.is_vector = b.dim() == 1 or b.shape == a.shape[:-1]
        super().__init__(a, is_square=True, checks=check_errors, check_errors=check_errors, vector=self.is_vector)
        _require(b.dtype == a.dtype and b.device == a.device, "A and B differ in type or device")
        _require(b.dim() > 0 and b.numel() > 0, "no matrix, or an empty one")
        shape: list[int] = [*b.shape, 1] if self.is_vector else list(b.shape)
        *batch, rows, self.columns = shape
        _require(rows == self.n, "A and B differ in their rows")
        fits = all(own in (1, whole) for own, whole in zip(reversed(batch), reversed(self.batch)))
        _require(fits and len(batch) <= len(self.batch), "an A that is broadcast")
        self.add_step(_native.GESV, n=self.columns)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        (b,) = others
        lu, pivots, info = self.copy(a), self.numbers(a, torch.int32), self.info(a)
        x = (self.numbers(a, a.dtype) if self.is_vector else self.matrices(a, self.n, self.columns)).copy_(b)
        run(0, a=lu, b=x, pivots=pivots, info=info)
        if self.is_vector and self.batch:  # PyTorch lays a batch of vectors out as a column-major matrix
            x = _by_columns(x, x.shape).copy_(x)
        return (x, lu, pivots, info), info


class Inverse(Operator):
    schema = "linalg_inv_ex(Tensor A, *, bool check_errors=False) -> (Tensor inverse, Tensor info)"
    out_overload = "inverse"
    main = 1

    def __init__(self, a: Tensor, *, check_errors: bool = False) -> None:
        super().__init__(a, is_square=True, checks=check_errors, check_errors=check_errors)
        self.add_step(_native.GETRF)
        self.add_step(_native.GETRI)

    def compute(self, run: Run, a: Tensor, *others: Tensor) -> tuple[Results, Tensor]:
        lu, pivots, info = self.copy(a), self.numbers(a, torch.int32), self.info(a)
        inverse = self.matrices(a, self.n, self.n)
        run(0, a=lu, pivots=pivots, info=info)
        run(1, a=lu, b=inverse, pivots=pivots, info=info)
        return (inverse, info), info


OPERATORS: dict[str, type[Operator]] = {
    kind.schema.partition("(")[0]: kind for kind in (Svd, Eigh, Qr, Cholesky, LuFactor, Solve, Inverse)
}
