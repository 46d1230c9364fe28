"""libtilewright_python.so. The structs are those of native/request.hpp, and the codes those of the C API."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

HOST = -1
GEMM, TRSM = 0, 9
NO_STEP, POTRF, GETRF, GETRS, GETRI = -1, 11, 14, 15, 16
GEQRF, ORGQR, SYEV, GESVD = 58, 59, 61, 62
ECONOMY, NO_VECTORS, FULL_VECTORS = 0, 1, 2
TYPES = {"float16": 1, "bfloat16": 2, "float32": 4, "float64": 5, "complex64": 6, "complex128": 7}
_EXCEPTIONS: dict[int, type[Exception]] = {1: ValueError, 2: NotImplementedError, 4: MemoryError}


class Matrices(Structure):
    _fields_ = (
        ("data", c_void_p),
        *((name, c_int64) for name in ("batch", "rows", "columns", "batch_stride", "row_stride", "column_stride")),
        ("type", c_int32),
    )


class Request(Structure):
    _fields_ = (
        *((name, Matrices) for name in ("a", "b", "out")),
        *((name, c_int32) for name in ("op", "side", "uplo", "diag", "gpu")),
        ("stream", c_void_p),
    )


class LapackRequest(Structure):
    _fields_ = (
        *((name, Matrices) for name in ("a", "b")),
        *((name, c_void_p) for name in ("pivots", "info")),
        *((name, c_int32) for name in ("factor", "solve", "uplo", "trans", "gpu")),
        ("stream", c_void_p),
    )


class StepRequest(Structure):
    _fields_ = (
        *((name, c_int32) for name in ("op", "type", "uplo", "trans_b", "vectors")),
        *((name, c_int64) for name in ("m", "n", "k", "batch")),
        *((name, c_void_p) for name in ("a", "b", "d", "x", "pivots", "info", "scratch")),
        ("gpu", c_int32),
        ("stream", c_void_p),
    )


_library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libtilewright_python.so"))
_RUNNERS: dict[type[Structure], Any] = {
    Request: _library.tw_python_run,
    LapackRequest: _library.tw_python_run_lapack,
    StepRequest: _library.tw_python_run_step,
}
_library.tw_python_own_stream.argtypes = (c_int32, POINTER(c_void_p))
_library.tw_python_last_error.restype = c_char_p
_library.tw_python_version.restype = c_char_p

version: str = _library.tw_python_version().decode()


def _check(status: int) -> None:
    if status != 0:
        raise _EXCEPTIONS.get(status, RuntimeError)(_library.tw_python_last_error().decode(errors="replace"))


def run(request: Request | LapackRequest | StepRequest) -> bool:
    """Returns False, with nothing written, for host arrays that the helper process cannot compute on."""
    is_done = c_bool()
    _check(_RUNNERS[type(request)](ctypes.byref(request), ctypes.byref(is_done)))
    return is_done.value


def own_stream(gpu: int) -> int:
    """A stream on which `run` waits for the result."""
    stream = c_void_p()
    _check(_library.tw_python_own_stream(gpu, stream))
    return stream.value or 0
