"""PyTorch's and CuPy's QR, eigenvalues and SVD on our kernels, within the thresholds of LAPACK's testers."""

import itertools
import unittest

from solving import SolverTest, adjoint, extended, in_each_type, widened

# isort: split
import cupy
import cupyx
import numpy as np
import torch

# Each package changes its routine with the batch, at order 32, and for wide matrices.
SHAPES = [(70, 70), (300, 40), (40, 90), (40, 6, 6), (40, 24, 9), (40, 9, 24), (3, 50, 40)]
SQUARE_SHAPES = [(20, 20), (70, 70), (600, 600), (40, 6, 6), (3, 50, 50)]


class Decompositions(SolverTest):
    """A subclass gives its package's `linalg`, and the ways to the device and back."""

    def compute(self, operation, function, *arrays, **options):
        with self.taken(operation):
            results = function(*map(self.upload, arrays), **options)
        return [self.download(x) for x in results] if isinstance(results, tuple) else self.download(results)

    def test_qr(self):
        for shape, mode in itertools.product(SHAPES, ("reduced", "complete")):
            with self.subTest(shape=shape, mode=mode):
                a = self.random(*shape)
                self.assert_qr(*self.compute("geqrf", self.linalg.qr, a, mode=mode), a)

    def test_eigenvalues_of_either_triangle(self):
        for shape, (uplo, triangle) in itertools.product(SQUARE_SHAPES, (("L", np.tril), ("U", np.triu))):
            with self.subTest(shape=shape, uplo=uplo):
                a = self.hermitian(*shape)
                self.assert_eigh(*self.compute("syev", self.linalg.eigh, triangle(a), UPLO=uplo), a)
                self.assert_eigh(self.compute("syev", self.linalg.eigvalsh, triangle(a), UPLO=uplo), None, a)

    def test_svd(self):
        for shape, full in itertools.product(SHAPES, (False, True)):
            with self.subTest(shape=shape, full=full):
                a = self.random(*shape)
                self.assert_svd(*self.compute("gesvd", self.linalg.svd, a, full_matrices=full), a)
                self.assert_svd(None, self.compute("gesvd", self.svdvals, a), None, a)


class PyTorch(Decompositions):
    linalg = torch.linalg

    def setUp(self):
        super().setUp()
        torch.backends.cuda.preferred_linalg_library("cusolver")

    def upload(self, a):
        return torch.tensor(a).cuda()

    def download(self, a):
        return a.cpu().resolve_conj().numpy()

    def svdvals(self, a):
        return torch.linalg.svdvals(a)

    def test_the_standard_svd(self):
        for shape in SHAPES:
            a = self.random(*shape)
            self.assert_svd(*self.compute("gesvd", torch.linalg.svd, a, driver="gesvd"), a)

    def test_q_is_applied_without_being_formed(self):
        a, b = self.random(90, 40), self.random(90, 7)
        reflectors, tau = self.compute("geqrf", torch.geqrf, a)
        q = np.linalg.qr(widened(a), mode="complete").Q
        for transpose in (False, True):
            product = self.compute("ormqr", torch.ormqr, reflectors, tau, b, transpose=transpose)
            self.assert_factored(extended(q if transpose else adjoint(q)) @ product, b)

    def test_nan_raises(self):
        a = self.hermitian(70, 70)
        a[3, 3] = np.nan
        for operation, function in (("syev", torch.linalg.eigh), ("gesvd", torch.linalg.svd)):
            with self.taken(operation), self.assertRaises(torch.linalg.LinAlgError):
                function(self.upload(a))


class CuPy(Decompositions):
    linalg = cupy.linalg

    def setUp(self):
        super().setUp()
        self.enterContext(cupy.cuda.Stream(non_blocking=True))
        self.enterContext(cupyx.errstate(linalg="raise"))  # it then reads every `info`

    def upload(self, a):
        return cupy.array(a)

    def download(self, a):
        return a.get()

    def svdvals(self, a):
        return cupy.linalg.svd(a, compute_uv=False)


load_tests = in_each_type(PyTorch, CuPy)

if __name__ == "__main__":
    unittest.main()
