"""Each level-3 routine beside the real one, with 32-bit and with 64-bit sizes."""

import ctypes
import itertools
import os
import unittest
from ctypes import c_int, c_int64, c_void_p
from pathlib import Path

from solving import TYPES, SolverTest, in_each_type

# isort: split
import cupy
import numpy as np

HANDLE = c_void_p(cupy.cuda.device.get_cublas_handle())
REAL = ctypes.CDLL(next(path for path in Path("/proc/self/maps").read_text().split() if "/libcublas.so" in path))
OURS = ctypes.CDLL(os.environ["DROP_IN"])
LETTERS = dict(zip(TYPES, "SDCZ", strict=True))
CUDA_TYPES = dict(zip(TYPES, (0, 1, 4, 5), strict=True))
COMPUTE_TYPES = dict(zip(TYPES, (68, 70, 68, 70), strict=True))
DEFAULT_ALGORITHM = -1
M, N, K, LD, BATCH = 37, 29, 21, 40, 3


class Size(int):
    """An argument whose width depends on the routine."""


class Level3(SolverTest):
    def setUp(self):
        super().setUp()
        self.letter, self.is_complex = LETTERS[self.dtype], "complex" in self.dtype
        self.values = {"a": self.random(BATCH, LD, LD) / 8 + np.eye(LD, dtype=self.dtype)}
        self.values |= {name: self.random(BATCH, LD, LD) for name in "bc"}
        # A real scalar is the first half of a complex one, so reading too much of it shows.
        self.alpha, self.beta = self.random(2, 1)

    def result(self, library, name, arguments, scalars_on_device):
        """A letter stands for a matrix, and a capital for a table of the batch's."""
        matrices = {key: cupy.array(value) for key, value in self.values.items()}
        tables = {
            key.upper(): cupy.array([one.data.ptr for one in batch], np.uint64) for key, batch in matrices.items()
        }
        memory = matrices | tables | {"alpha": cupy.array(self.alpha), "beta": cupy.array(self.beta)}
        addresses = {key: array.data.ptr for key, array in memory.items()}
        if not scalars_on_device:
            addresses |= {"alpha": self.alpha.ctypes.data, "beta": self.beta.ctypes.data}

        def passed(argument):
            if isinstance(argument, Size):
                return (c_int64 if name.endswith("_64") else c_int)(argument)
            return c_void_p(addresses[argument]) if isinstance(argument, str) else argument

        REAL.cublasSetPointerMode_v2(HANDLE, int(scalars_on_device))
        self.assertEqual(getattr(library, name)(HANDLE, *map(passed, arguments)), 0)
        return np.stack([matrix.get() for matrix in matrices.values()])

    def compare(self, routine, *arguments, is_taken=True):
        for width, scalars_on_device in itertools.product(("", "_64"), (False, True)):
            name = "cublas" + routine.replace("?", self.letter) + width
            with self.subTest(name, arguments=arguments, scalars_on_device=scalars_on_device):
                with self.logged() as lines:
                    ours = self.result(OURS, name, arguments, scalars_on_device)
                self.assertEqual([line["kernel"] is not None for line in lines], [is_taken], lines)
                self.assert_close(ours, self.result(REAL, name, arguments, scalars_on_device))

    def compare_gemm(self, routine, form, is_typed, *tail):
        kind = [] if is_typed else [CUDA_TYPES[self.dtype]]
        stride = [c_int64(LD * LD)] if form == "StridedBatched" else []
        a, b, c = ([name, *kind, Size(LD), *stride] for name in ("ABC" if form == "Batched" else "abc"))
        batch = [Size(BATCH)] if form else []
        self.compare(routine, 1, 0, Size(M), Size(N), Size(K), "alpha", *a, *b, "beta", *c, *batch, *tail)

    def test_gemm(self):
        for form in ("", "StridedBatched", "Batched"):
            self.compare_gemm(f"?gemm{form or '_v2'}", form, True)
            self.compare_gemm(f"Gemm{form}Ex", form, False, COMPUTE_TYPES[self.dtype], DEFAULT_ALGORITHM)
            if self.letter == "C" or (self.letter == "Z" and not form):
                self.compare_gemm(f"?gemm3m{form}", form, True)
        for routine in {"S": ["SgemmEx"], "C": ["CgemmEx", "Cgemm3mEx"]}.get(self.letter, []):
            self.compare_gemm(routine, "", False)

    def test_triangular(self):
        for side, uplo, trans, diag in ((0, 1, 2, 0), (1, 0, 0, 1)):
            head, ld = (side, uplo, trans, diag, Size(M), Size(N), "alpha"), Size(LD)
            self.compare("?trmm_v2", *head, "a", ld, "b", ld, "b", ld)
            self.compare("?trmm_v2", *head, "a", ld, "b", ld, "c", ld, is_taken=False)
        self.compare("?trsm_v2", *head, "a", ld, "b", ld)
        self.compare("?trsmBatched", *head, "A", ld, "B", ld, Size(BATCH))

    def test_symmetric(self):
        ld = Size(LD)
        a, b, c = ("alpha", "a", ld), ("b", ld), ("beta", "c", ld)
        for (kind, mirrored), option in itertools.product([("sy", 1), ("he", 2)][: 1 + self.is_complex], (0, 1)):
            self.compare(f"?{kind}mm_v2", option, 1 - option, Size(M), Size(N), *a, *b, *c)
            head = (option, option * mirrored, Size(N), Size(K))
            self.compare(f"?{kind}rk_v2", *head, *a, *c)
            self.compare(f"?{kind}r2k_v2", *head, *a, *b, *c)


load_tests = in_each_type(Level3)

if __name__ == "__main__":
    unittest.main()
