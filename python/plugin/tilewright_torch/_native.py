"""libtilewright_python.so. The structs are those of native/step.hpp, torch_route.hpp and torch_entry_points.cpp."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

HOST = -1
POTRF, GETRF, GETRI, GESV, GEQRF, ORGQR, SYEV, GESVD = 11, 14, 16, 17, 58, 59, 61, 62
ECONOMY, NO_VECTORS, FULL_VECTORS = 0, 1, 2
CONJUGATE_TRANSPOSE = 2
TAKEN, UNSUPPORTED, FAILED = 0, 6, 8  # verdicts


class Step(Structure):
    _fields_ = (
        *((name, c_int32) for name in ("op", "type", "uplo", "trans_b", "vectors")),
        *((name, c_int64) for name in ("m", "n", "k", "batch")),
    )


class Operands(Structure):
    _fields_ = tuple((name, c_void_p) for name in ("a", "b", "d", "x", "pivots", "info", "scratch"))


class Request(Structure):
    _fields_ = (
        ("variant", c_char_p),
        ("steps", POINTER(Step)),
        *((name, c_int32) for name in ("count", "main", "gpu", "threads")),
        *((name, c_bool) for name in ("is_forced", "may_compile")),
    )


class Answer(Structure):
    _fields_ = (("verdict", c_int32), ("detail", c_char_p))


class OpenedRoute(Structure):
    _fields_ = (("route", c_void_p), ("kind", c_char_p), ("scratch_bytes", c_int64), ("is_recorded", c_bool))


_FILE = str(Path(__file__).parents[2] / "libtilewright_python.so")
_slow = ctypes.CDLL(_FILE)
_quick = ctypes.PyDLL(_FILE)  # keeps the GIL, which a busy program would take milliseconds to give back


def _function(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    function = library[f"tw_python_torch_{name}"]
    function.restype, function.argtypes = result, arguments
    return function


is_of_interest = _function(_quick, "is_of_interest", c_bool, c_char_p)
open_route = _function(_slow, "open", Answer, POINTER(Request), POINTER(OpenedRoute))
close_route = _function(_quick, "close", None, c_void_p)
run = _function(_slow, "run", Answer, c_void_p, c_int32, POINTER(Operands), c_void_p)
note_taken = _function(_quick, "note_taken", None, c_void_p)
note_forwarded = _function(_quick, "note_forwarded", None, c_void_p, c_int32, c_char_p)
start_timer = _function(_quick, "start_timer", c_void_p)
stop_timer = _function(_quick, "stop_timer", None, c_void_p, c_void_p)
