"""What the tests share that call the real routines and ours side by side, through ctypes."""

import ctypes
import os
from ctypes import byref, c_void_p
from pathlib import Path

from solving import TYPES

# isort: split
import cupy
import numpy as np

UNWRITTEN = -77
PADDING = 3
CUDA_TYPES = dict(zip(TYPES, (0, 1, 4, 5), strict=True))
LETTERS = dict(zip(TYPES, "SDCZ", strict=True))

# A handle to a library reaches its own routines, whatever is preloaded.
SOLVER_HANDLE = c_void_p(cupy.cuda.device.get_cusolver_handle())
BLAS_HANDLE = c_void_p(cupy.cuda.device.get_cublas_handle())
LOADED = Path("/proc/self/maps").read_text().split()
REAL = ctypes.CDLL(next(path for path in LOADED if "/libcusolver.so" in path))
OURS = ctypes.CDLL(os.environ["DROP_IN"])
STREAM = cupy.cuda.Stream(non_blocking=True)
PARAMS = c_void_p()
REAL.cusolverDnCreateParams(byref(PARAMS))
REAL.cusolverDnSetStream(SOLVER_HANDLE, c_void_p(STREAM.ptr))
REAL.cublasSetStream_v2(BLAS_HANDLE, c_void_p(STREAM.ptr))
STREAM.use()


def address(array):
    return None if array is None else c_void_p(array.data.ptr)


class Matrices:
    """Column-major on the device, with gaps between the columns. A batch is found through a table."""

    def __init__(self, values):
        self.rows, self.columns = values.shape[-2:]
        self.ld = self.rows + PADDING
        padded = np.full((*values.shape[:-2], self.columns, self.ld), UNWRITTEN, values.dtype)
        padded[..., : self.rows] = values.swapaxes(-1, -2)
        self.memory = cupy.array(padded)
        self.batch = len(values) if values.ndim == 3 else None
        self.table = self.batch and cupy.array([entry.data.ptr for entry in self.memory], np.uint64)
        self.pointer = address(self.table if self.batch else self.memory)

    def get(self):
        padded = self.memory.get()
        np.testing.assert_array_equal(padded[..., self.rows :], UNWRITTEN)
        return padded[..., : self.rows].swapaxes(-1, -2)


class Caller:
    """Calls one library's routines, plainly or through a graph."""

    def __init__(self, library, dtype, is_x=False, captures=False):
        self.library, self.letter, self.type = library, LETTERS[dtype], CUDA_TYPES[dtype]
        self.is_x, self.captures = is_x, captures

    def call(self, name, info, *arguments):
        routine = getattr(self.library, name)
        handle = BLAS_HANDLE if name.startswith("cublas") else SOLVER_HANDLE
        if self.captures:
            STREAM.begin_capture()
        status = routine(handle, *arguments)
        if self.captures:
            graph = STREAM.end_capture()
            graph.launch(STREAM)
        STREAM.synchronize()
        return status, info.tolist()
