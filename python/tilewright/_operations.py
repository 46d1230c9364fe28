"""The product and the triangular solve, and the checks that all functions share."""

from typing import Any, TypeVar, overload

from . import _fallback, _libraries, _native, _streams
from ._batches import batch_shape, strided_batches
from ._dlpack import Array, View, gpu_of, view_of
from ._native import HOST, TYPES, Request

Stream = Any  # a PyTorch or CuPy stream, or a handle
Input = TypeVar("Input", bound=Array)
Output = TypeVar("Output", bound=Array)


def gpu_and_stream(arrays: dict[str, Any], stream: Stream | None) -> tuple[int, int | None]:
    """`arrays` are by their arguments' names. The first stands for `out` where there is none."""
    gpu, *others = (gpu_of(array, name) for name, array in arrays.items())
    if any(other != gpu for other in others):
        raise ValueError("the arrays are on different devices")
    if gpu == HOST:
        if stream is not None:
            raise ValueError("stream is for arrays on a GPU")
        return gpu, None
    if stream is not None:
        return gpu, _streams.handle_of(stream)
    reader = arrays.get("out", next(iter(arrays.values())))  # the result is read on its library's stream
    return gpu, _libraries.current_stream(reader, gpu)


def _inputs(a: Array, b: Array, stream: int | None) -> tuple[View, View]:
    first, second = view_of(a, stream), view_of(b, stream)
    if first.dtype != second.dtype or first.dtype not in TYPES:
        raise TypeError(f"a is {first.dtype} and b is {second.dtype}, but both must be one of {', '.join(TYPES)}")
    if not first.shape or not second.shape:
        raise ValueError("a and b must have at least one axis")
    return first, second


def check_output(out: View, shape: list[int], dtypes: list[str], **inputs: View) -> None:
    if out.shape != shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, but the result has {tuple(shape)}")
    if out.dtype not in dtypes:
        raise TypeError(f"out is {out.dtype}, but must be {' or '.join(dtypes)}")
    if not out.writable:
        raise ValueError("out is read-only")
    if out.overlaps_itself():
        raise ValueError("out is broadcast or overlaps itself, so its elements would overwrite each other")
    written = out.span()
    for name, view in inputs.items():
        read = view.span()
        if max(written.start, read.start) < min(written.stop, read.stop):
            raise ValueError(f"out overlaps {name}, or lies between its elements")


def _run(a: View, b: View, out: View, **fields: int | None) -> None:
    if 0 not in out.shape:
        for matrices in strided_batches(a, b, out):
            request = Request(*matrices, **fields)
            if not _native.run(request):
                _fallback.run(request)


def _finish(arrays: list[Any], result: View, gpu: int, stream: int | None) -> None:
    result.write_back()
    if stream is not None:
        _streams.keep_alive(arrays, gpu, stream)


@overload
def matmul(a: Input, b: Array, *, out: None = None, stream: Stream | None = None) -> Input: ...
@overload
def matmul(a: Array, b: Array, *, out: Output, stream: Stream | None = None) -> Output: ...
def matmul(a: Array, b: Array, *, out: Array | None = None, stream: Stream | None = None) -> Any:
    """Returns a @ b, with NumPy's rules for vectors and batches, as an array of a's library.

    On a GPU the work is enqueued on `stream`, or else on the current stream of the result's library.
    With 16-bit inputs, `out` may be float32.
    """
    gpu, stream = gpu_and_stream({"a": a, "b": b} | ({} if out is None else {"out": out}), stream)
    with _libraries.on_gpu((a, b, out), gpu):
        left, right = _inputs(a, b, stream)
        rows = left.shape[-2:-1]
        columns = right.shape[1:][-1:]
        if left.shape[-1] != right.shape[-2 if columns else -1]:
            raise ValueError(f"cannot multiply the shapes {tuple(left.shape)} and {tuple(right.shape)}")
        batch = batch_shape(left, right)
        shape = batch + rows + columns
        array = _libraries.empty_like(a, gpu, shape, left.dtype) if out is None else out
        result = view_of(array, stream)
        if out is not None:
            check_output(result, shape, [left.dtype] + ["float32"] * (left.itemsize == 2), a=left, b=right)
            _libraries.note_write(out)
    if not rows:
        left.insert_axis(0)
        result.insert_axis(len(batch))
    if not columns:
        right.insert_axis(1)
        result.insert_axis(len(result.shape))
    _run(left, right, result, op=_native.GEMM, gpu=gpu, stream=stream)
    _finish([a, b, array], result, gpu, stream)
    return array


@overload
def solve_triangular(
    a: Input,
    b: Array,
    *,
    lower: bool = False,
    left: bool = True,
    unit_diagonal: bool = False,
    out: None = None,
    stream: Stream | None = None,
) -> Input: ...
@overload
def solve_triangular(
    a: Array,
    b: Array,
    *,
    lower: bool = False,
    left: bool = True,
    unit_diagonal: bool = False,
    out: Output,
    stream: Stream | None = None,
) -> Output: ...
def solve_triangular(
    a: Array,
    b: Array,
    *,
    lower: bool = False,
    left: bool = True,
    unit_diagonal: bool = False,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Any:
    """Returns the x of a @ x = b, or of x @ a = b where `left` is false. With `out=b` it solves in place.

    Only one triangle of a is read, and with `unit_diagonal` not its diagonal. The rest is as for `matmul`.
    """
    gpu, stream = gpu_and_stream({"a": a, "b": b} | ({} if out is None else {"out": out}), stream)
    with _libraries.on_gpu((a, b, out), gpu):
        triangle, sides = _inputs(a, b, stream)
        if triangle.itemsize == 2:
            raise TypeError(f"cannot solve in {triangle.dtype}; use float32 or wider")
        is_vector = len(sides.shape) == 1
        order = sides.shape[-2 if left and not is_vector else -1]
        if triangle.shape[-2:] != [order, order]:
            raise ValueError(f"a has the shape {tuple(triangle.shape)}, but b needs it to end in {order, order}")
        shape = batch_shape(triangle, sides) + sides.shape[-2:]
        array: Any = _libraries.empty_like(a, gpu, shape, triangle.dtype) if out is None else out
        result = view_of(array, stream)
        in_place = (result.address, result.shape, result.strides) == (sides.address, sides.shape, sides.strides)
        if out is not None:
            check_output(result, shape, [triangle.dtype], a=triangle, **({} if in_place else {"b": sides}))
            _libraries.note_write(out)
        if stream is not None and not in_place:
            _streams.copy(b, array, gpu, stream)
            result = view_of(array, stream)
    if is_vector:
        for view in (sides, result):
            view.insert_axis(len(view.shape) - (not left))
    options = {"side": not left, "uplo": not lower, "diag": bool(unit_diagonal)}
    _run(triangle, sides, result, op=_native.TRSM, gpu=gpu, stream=stream, **options)
    _finish([a, b, array], result, gpu, stream)
    return array
