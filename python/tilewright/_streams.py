"""Work on a stream that is not the current one of an array's library."""

import ctypes
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from . import _native
from ._libraries import current_stream, is_cupy, is_torch, on_gpu

_in_use: list[tuple[Callable[[], bool], Sequence[object]]] = []  # whether a call is done, and its arrays
_in_use_lock = threading.Lock()


def handle_of(stream: Any) -> int:
    """Of a PyTorch or CuPy stream, or of a handle."""
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or handle < 0:
        raise TypeError(f"stream is {stream!r}, but must be a CUDA stream or its handle")
    return handle


def made_current(array: object, gpu: int, stream: int) -> AbstractContextManager[object]:
    """For a PyTorch or CuPy array."""
    if stream == current_stream(array, gpu):
        return nullcontext()
    if is_cupy(array):
        return sys.modules["cupy"].cuda.ExternalStream(stream, gpu)
    cuda = sys.modules["torch"].cuda
    return cuda.stream(cuda.default_stream(gpu) if stream in (0, 1) else cuda.ExternalStream(stream, gpu))


def synchronize(stream: int) -> None:
    if status := ctypes.CDLL("libcuda.so.1").cuStreamSynchronize(ctypes.c_void_p(stream)):
        raise RuntimeError(f"waiting for the stream gave CUDA error {status}")


def copy(source: Any, target: Any, gpu: int, stream: int) -> None:
    """Copies after what `stream` has under way. Exporting `target` then makes `stream` wait for the copy."""
    if is_torch(target) or is_cupy(target):
        library = sys.modules["torch" if is_torch(target) else "cupy"]
        with made_current(target, gpu, stream):
            target[...] = source if isinstance(source, type(target)) else library.from_dlpack(source)
        return
    synchronize(stream)
    target[...] = source


def is_capturing(array: object) -> bool:
    if is_torch(array):
        return bool(sys.modules["torch"].cuda.is_current_stream_capturing())
    return bool(sys.modules["cupy"].cuda.get_current_stream().is_capturing())


def _mark(array: object) -> Callable[[], bool]:
    """Returns a test of whether the work so far on the current stream of the array's library is done."""
    if is_torch(array):
        event = sys.modules["torch"].cuda.Event()
        event.record()
        return event.query
    event = sys.modules["cupy"].cuda.Event(disable_timing=True)
    event.record()
    return lambda: event.done


def keep_alive(arrays: Sequence[object], gpu: int, stream: int) -> None:
    """A library reuses a freed array's memory in the order of its own stream, which may be ahead of `stream`.

    So such arrays are held until a later call finds that `stream` has passed this point.
    """
    by_library = {type(array): array for array in arrays}.values()
    is_at_risk = any(current_stream(array, gpu) != stream for array in by_library) and stream != _native.own_stream(gpu)
    known = next((array for array in arrays if is_torch(array) or is_cupy(array)), None)
    if known is None or not (is_at_risk or _in_use):
        return
    with on_gpu(arrays, gpu), made_current(known, gpu, stream), _in_use_lock:
        if is_capturing(known):  # no event may be asked then, and a graph's arrays outlive it anyway
            return
        _in_use[:] = [(is_done, held) for is_done, held in _in_use if not is_done()]
        if is_at_risk:
            _in_use.append((_mark(known), arrays))
