"""QR, the eigenvalues of symmetric and Hermitian matrices, and the SVD, with NumPy's conventions."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, overload

from ._dlpack import Array
from ._factorizations import matrices_of, raise_for
from ._native import ECONOMY, FULL_VECTORS, GEQRF, GESVD, NO_VECTORS, ORGQR, SYEV
from ._operations import Stream
from ._workspace import Workspace

_REAL = {"complex64": "float32", "complex128": "float64"}
_NOT_CONVERGED = "did not converge: it may hold a NaN or an infinity"


class QRResult(NamedTuple):
    Q: Any
    R: Any


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


class _Call(Workspace):
    """One with `count` results. `out` is an array for one, and a tuple for several."""

    def __init__(self, a: Array, out: Any, count: int, stream: Stream | None, *, square: bool = False) -> None:
        if count > 1 and out is not None and not (isinstance(out, tuple | list) and len(out) == count):
            raise TypeError(f"out must be a tuple of {count} arrays, one for each result")
        self.names = ["out", *(f"out[{place}]" for place in range(1, count))]
        outs = [out] * count if count == 1 or out is None else out
        super().__init__({"a": a, **dict(zip(self.names, outs))}, stream)
        *self.batch, self.m, self.n = matrices_of(self, square=square).shape
        self.k = min(self.m, self.n)
        self.real = _REAL.get(self.dtype, self.dtype)

    def expect_results(self, *results: tuple[Sequence[int], str]) -> None:
        """Each is the shape of one entry of the batch, and a type."""
        for name, (shape, dtype) in zip(self.names, results, strict=True):
            self.expect(name, [*self.batch, *shape], dtype)

    def deliver_all(self, *results: Any) -> list[Any]:
        return [self.deliver(result, name) for name, result in zip(self.names, results, strict=True)]

    def copy_of_a(self) -> Any:
        return self.by_columns(self["a"], [*self.batch, self.m, self.n], is_written=True)

    def new_matrices(self, rows: int, columns: int) -> Any:
        """Column-major. Where a is empty nothing will run, so they are the identity."""
        matrices = self.empty([*self.batch, columns, rows], self.dtype).swapaxes(-1, -2)
        if self.k == 0:
            matrices[...] = self.ramp(rows)[:, None] == self.ramp(columns)
        return matrices

    def values(self, op: int, check: bool, options: dict[str, int], **operands: Any) -> Any:
        values, info = self.empty([*self.batch, self.k], self.real), self.empty(self.batch, "int32")
        if self.run_step(op, options, x=values, info=info, **operands) and check:
            raise_for(info.reshape(-1), self.batch, _NOT_CONVERGED)
        return values


@overload
def qr(
    a: Array,
    mode: Literal["reduced", "complete"] = "reduced",
    *,
    out: tuple[Array, Array] | None = None,
    stream: Stream | None = None,
) -> QRResult: ...
@overload
def qr(a: Array, mode: Literal["r"], *, out: Array | None = None, stream: Stream | None = None) -> Any: ...
@overload
def qr(
    a: Array, mode: Literal["raw"], *, out: tuple[Array, Array] | None = None, stream: Stream | None = None
) -> tuple[Any, Any]: ...
def qr(a: Array, mode: str = "reduced", *, out: Any = None, stream: Stream | None = None) -> Any:
    """Returns the orthonormal Q and the upper triangular R of a = Q @ R.

    Q has min(m, n) columns, or with the mode "complete" m. The mode "r" returns R alone, and "raw" the transpose of
    LAPACK's Householder form, and its tau.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode is {mode!r}, but must be 'reduced', 'complete', 'r' or 'raw'")
    work = _Call(a, out, 1 if mode == "r" else 2, stream)
    m, n, k = work.m, work.n, work.k
    inner = m if mode == "complete" else k
    special: dict[str, list[tuple[int, ...]]] = {"r": [(k, n)], "raw": [(n, m), (k,)]}
    shapes = special.get(mode, [(m, inner), (inner, n)])
    work.expect_results(*((shape, work.dtype) for shape in shapes))
    with work.on_stream():
        q = factors = work.copy_of_a()
        tau = work.empty([*work.batch, k], work.dtype)
        work.run_step(GEQRF, {}, a=factors, x=tau)
        r = None if mode == "raw" else work.library.triu(factors[..., :inner, :])
        if mode in ("reduced", "complete"):
            if inner != n:
                q = work.new_matrices(m, inner)
                q[..., :k] = factors[..., :k]
            work.run_step(ORGQR, {"k": k}, a=q, x=tau)
    if mode == "raw":
        return tuple(work.deliver_all(factors.swapaxes(-1, -2), tau))
    return work.deliver(r) if mode == "r" else QRResult(*work.deliver_all(q, r))


def _is_upper(uplo: str) -> bool:
    if uplo not in ("L", "l", "U", "u"):
        raise ValueError(f"UPLO is {uplo!r}, but must be 'L' or 'U'")
    return uplo in "Uu"


def eigh(
    a: Array,
    UPLO: str = "L",
    *,
    check: bool = True,
    out: tuple[Array, Array] | None = None,
    stream: Stream | None = None,
) -> EighResult:
    """Returns the ascending eigenvalues of a symmetric or Hermitian a, and its eigenvectors as columns.

    It reads only the triangle `UPLO`. Raises `numpy.linalg.LinAlgError` for a matrix with a NaN or an infinity. On a
    GPU, it waits to find out. Without `check` it does neither, and such a matrix's values are NaN.
    """
    work = _Call(a, out, 2, stream, square=True)
    work.expect_results(([work.n], work.real), ([work.n, work.n], work.dtype))
    with work.on_stream(waits=check):
        vectors = work.copy_of_a()
        values = work.values(SYEV, check, {"uplo": _is_upper(UPLO)}, a=vectors)
    return EighResult(*work.deliver_all(values, vectors))


def eigvalsh(
    a: Array, UPLO: str = "L", *, check: bool = True, out: Array | None = None, stream: Stream | None = None
) -> Any:
    """Returns `eigh`'s eigenvalues alone, which takes less time."""
    work = _Call(a, out, 1, stream, square=True)
    work.expect_results(([work.n], work.real))
    with work.on_stream(waits=check):
        values = work.values(SYEV, check, {"uplo": _is_upper(UPLO), "vectors": NO_VECTORS}, a=work.copy_of_a())
    return work.deliver(values)


@overload
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    *,
    check: bool = True,
    out: tuple[Array, Array, Array] | None = None,
    stream: Stream | None = None,
) -> SVDResult: ...
@overload
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    check: bool = True,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Any: ...
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    check: bool = True,
    out: Any = None,
    stream: Stream | None = None,
) -> Any:
    """Returns the U, the descending S and the Vh of a = U @ diag(S) @ Vh, or without `compute_uv` S alone.

    U and Vh are square, or without `full_matrices` hold min(m, n) vectors each. Failures are as for `eigh`.
    """
    if not compute_uv:
        return svdvals(a, check=check, out=out, stream=stream)
    work = _Call(a, out, 3, stream)
    left = (work.m, work.m if full_matrices else work.k)
    right = (work.n if full_matrices else work.k, work.n)
    work.expect_results((left, work.dtype), ([work.k], work.real), (right, work.dtype))
    with work.on_stream(waits=check):
        u, vh = work.new_matrices(*left), work.new_matrices(*right)
        options = {"vectors": FULL_VECTORS if full_matrices else ECONOMY}
        values = work.values(GESVD, check, options, a=work.copy_of_a(), b=u, d=vh)
    return SVDResult(*work.deliver_all(u, values, vh))


def svdvals(a: Array, *, check: bool = True, out: Array | None = None, stream: Stream | None = None) -> Any:
    """Returns `svd`'s singular values alone, which takes less time."""
    work = _Call(a, out, 1, stream)
    work.expect_results(([work.k], work.real))
    with work.on_stream(waits=check):
        values = work.values(GESVD, check, {"vectors": NO_VECTORS}, a=work.copy_of_a())
    return work.deliver(values)
