"""Where a factorization works. LAPACK wants dense columns and overwrites them, so it is given copies.

NumPy makes those on the host, and PyTorch or CuPy on a GPU. Results reach `out` only once all has gone well.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from . import _fallback, _libraries, _native, _streams
from ._dlpack import strided_array, view_of
from ._libraries import is_cupy, is_torch
from ._native import HOST, NO_STEP, TYPES, LapackRequest, Matrices, StepRequest
from ._operations import Stream, check_output, gpu_and_stream


class Workspace:
    """One call. `arrays` are by their arguments' names, with None for an output that was not given."""

    def __init__(self, arrays: dict[str, Any], stream: Stream | None) -> None:
        self.arrays = {name: array for name, array in arrays.items() if array is not None or "out" not in name}
        self.gpu, self.stream = gpu_and_stream(self.arrays, stream)
        with _libraries.on_gpu(list(self.arrays.values()), self.gpu):
            self.views = {name: view_of(array, self.stream) for name, array in self.arrays.items()}
        self.first = next(iter(self.arrays.values()))
        self.dtype = next(iter(self.views.values())).dtype
        self.library: Any = np
        if self.gpu != HOST:
            self.native = self._native_array()
            self.library = sys.modules["torch" if is_torch(self.native) else "cupy"]

    def _native_array(self) -> Any:
        """One of the library that is to make the copies."""
        chosen = self.arrays.get("out", self.first)
        if "out" not in self.arrays and not (is_torch(chosen) or is_cupy(chosen)):
            raise TypeError(f"cannot make a {type(chosen).__name__} on a GPU; pass a PyTorch or CuPy array as out")
        for array in (chosen, *self.arrays.values()):
            if is_torch(array) or is_cupy(array):
                return array
        if "torch" in sys.modules:
            return sys.modules["torch"].empty(0, device=f"cuda:{self.gpu}")
        if "cupy" in sys.modules:
            return sys.modules["cupy"].empty(0)
        raise TypeError("a factorization on a GPU has PyTorch or CuPy make its copies; import one of them")

    def expect(self, name: str, shape: list[int], dtype: str) -> None:
        """Checks an output, if it was given."""
        if name in self.views:
            check_output(self.views[name], shape, [dtype])

    @contextmanager
    def on_stream(self, *, waits: bool = False) -> Iterator[None]:
        """Holds all work on arrays. `waits` says that the host is going to read a result."""
        with ExitStack() as contexts:
            if self.stream is not None:
                contexts.enter_context(_libraries.on_gpu([self.native, *self.arrays.values()], self.gpu))
                contexts.callback(_streams.keep_alive, [self.native, *self.arrays.values()], self.gpu, self.stream)
                contexts.enter_context(_streams.made_current(self.native, self.gpu, self.stream))
                if waits and _streams.is_capturing(self.native):
                    raise ValueError("a CUDA graph cannot wait to check for failures; pass check=False")
            yield

    def __getitem__(self, name: str) -> Any:
        """An argument, as an array of the working library on the same memory."""
        array, view = self.arrays[name], self.views[name]
        if self.gpu == HOST:
            return strided_array(view.address, view.dtype, view.shape, view.strides)
        if is_torch(array) if is_torch(self.native) else is_cupy(array):
            return array
        if min(view.strides, default=0) < 0:
            raise ValueError(f"{name} has a negative stride, which cannot pass between libraries; pass a copy")
        return self.library.from_dlpack(array)

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        if self.library.__name__ == "torch":
            return self.native.new_empty(shape, dtype=getattr(self.library, dtype))
        return self.library.empty(shape, dtype)

    def ramp(self, count: int) -> Any:
        """0, 1, 2 and so on."""
        return self.library.arange(
            count, **({"device": self.native.device} if self.library.__name__ == "torch" else {})
        )

    def copy(self, source: Any, shape: Sequence[int], dtype: str) -> Any:
        """Dense, and broadcast to `shape`."""
        array = self.empty(shape, dtype)
        array[...] = source
        return array

    def by_columns(self, source: Any, shape: Sequence[int], *, is_written: bool) -> Any:
        """`source` broadcast to `shape`, as dense column-major matrices. It is a copy if it `is_written`."""
        whole = source if list(source.shape) == list(shape) else self.library.broadcast_to(source, tuple(shape))
        transposed = whole.swapaxes(-1, -2)
        is_dense = transposed.is_contiguous() if is_torch(transposed) else transposed.flags.c_contiguous
        if is_written or not is_dense:
            transposed = self.copy(transposed, transposed.shape, self.dtype)
        return transposed.swapaxes(-1, -2)

    def operand(self, source: Any, shape: Sequence[int], *, is_factored: bool) -> Any:
        """The A of a solve. On the host, the copy that goes to the device is the only one that is needed."""
        if self.gpu == HOST:
            return np.broadcast_to(source, shape)
        return self.by_columns(source, shape, is_written=is_factored)

    def _address(self, array: Any) -> int | None:
        if array is None:
            return None
        return int(array.ctypes.data if self.gpu == HOST else array.data_ptr() if is_torch(array) else array.data.ptr)

    def _matrices(self, array: Any) -> Matrices:
        *batch, rows, columns = array.shape
        strides = [step // array.itemsize for step in array.strides] if self.gpu == HOST else [rows * columns, 1, rows]
        return Matrices(self._address(array), math.prod(batch), rows, columns, *strides, TYPES[self.dtype])

    def run(self, a: Any, b: Any = None, pivots: Any = None, **steps: int) -> Any:
        """`steps` are a LapackRequest's fields. Returns LAPACK's `info` for each matrix, if it has factored any."""
        if 0 in a.shape or (b is not None and 0 in b.shape):
            return None
        count = math.prod(a.shape[:-2])
        info = self.empty([count], "int32") if "factor" in steps else None
        if self.gpu == HOST:
            a, b = (None if array is None else array.reshape(count, *array.shape[-2:]) for array in (a, b))
        request = LapackRequest(
            self._matrices(a),
            Matrices() if b is None else self._matrices(b),
            self._address(pivots),
            self._address(info),
            gpu=self.gpu,
            stream=self.stream,
            **{"factor": NO_STEP, "solve": NO_STEP, **steps},
        )
        if not _native.run(request):
            _fallback.run_lapack(request, None if pivots is None else pivots.reshape(count, -1), info)
        return info

    def run_step(self, op: int, options: dict[str, int], **operands: Any) -> bool:
        """On new arrays, whose matrices are column-major. Returns whether there was anything to compute."""
        if 0 in operands["x"].shape:
            return False
        *batch, m, n = operands["a"].shape
        addresses = {name: self._address(array) for name, array in operands.items()}
        sizes = {"m": m, "n": n, "batch": math.prod(batch)}
        request = StepRequest(op, TYPES[self.dtype], gpu=self.gpu, stream=self.stream, **options, **sizes, **addresses)
        if not _native.run(request):
            _fallback.run_step(request, **operands)
        return True

    def deliver(self, result: Any, name: str = "out") -> Any:
        """Returns the output of that name, filled, or else `result` as an array of the first argument's library."""
        if name in self.arrays:
            _libraries.note_write(self.arrays[name])
            with self.on_stream():
                self[name][...] = result
                if self.stream is not None and self.stream == _native.own_stream(self.gpu):
                    _streams.synchronize(self.stream)
            self.views[name].write_back()
            return self.arrays[name]
        if self.stream is None:
            return sys.modules["torch"].from_numpy(result) if is_torch(self.first) else result
        if self.stream == _libraries.current_stream(self.native, self.gpu):
            return result
        # A library reuses freed memory in the order of the stream that took it, so the caller's must take it.
        with _libraries.on_gpu([self.native], self.gpu):
            self.arrays[name] = self.library.empty_like(result)
            self.views[name] = view_of(self.arrays[name], self.stream)
        return self.deliver(result, name)
