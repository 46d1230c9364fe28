"""PyTorch's and CuPy's factorizations and solves on our kernels, against extended precision."""

import unittest

from solving import SolverTest, adjoint, extended, in_each_type, inverse, product_of_factors, solution

# isort: split
import cupy
import cupyx.lapack
import cupyx.scipy.linalg
import numpy as np
import torch

# A batch, which may be no dimension at all, and an order.
SIZES = [((), 70), ((), 300), ((40,), 6), ((40,), 24), ((5,), 70)]


class Solves(SolverTest):
    def systems(self, make):
        for batch, order in SIZES:
            yield make(*batch, order, order), self.random(*batch, order, 1), self.random(*batch, order, 3)

    def assert_cholesky(self, lower, a):
        self.assert_close(extended(lower) @ adjoint(lower), a)


class PyTorch(Solves):
    def setUp(self):
        super().setUp()
        # By default, PyTorch gives some batches to its own copy of MAGMA.
        torch.backends.cuda.preferred_linalg_library("cusolver")

    def compute(self, function, *arrays, **options):
        results = self.launch(lambda *tensors: function(*tensors, **options), [torch.tensor(a).cuda() for a in arrays])
        return results.cpu().numpy() if torch.is_tensor(results) else [result.cpu().numpy() for result in results]

    def launch(self, function, tensors):
        return function(*tensors)

    def test_cholesky_and_its_solve(self):
        for a, *right_sides in self.systems(self.definite):
            for upper in (False, True):
                with self.subTest(shape=a.shape, upper=upper):
                    with self.taken("potrf"):
                        factor, info = self.compute(torch.linalg.cholesky_ex, a, upper=upper)
                    self.assertFalse(info.any())
                    self.assert_cholesky(adjoint(factor) if upper else factor, a)
                    for b in right_sides:
                        with self.taken("potrs"):
                            x = self.compute(torch.cholesky_solve, b, factor, upper=upper)
                        self.assert_close(x, solution(a, b))

    def test_lu_and_its_solve(self):
        for a, _, b in self.systems(self.general):
            with self.subTest(shape=a.shape):
                with self.taken("getrf"):
                    lu, pivots, info = self.compute(torch.linalg.lu_factor_ex, a)
                self.assertFalse(info.any())
                self.assert_close(product_of_factors(lu, pivots), a)
                for is_adjoint in (False, True):
                    with self.taken("getrs"):
                        x = self.compute(torch.linalg.lu_solve, lu, pivots, b, adjoint=is_adjoint)
                    self.assert_close(x, solution(adjoint(a) if is_adjoint else a, b))

    def test_lu_of_a_rectangle(self):
        for a in (self.general(90, 50), self.general(50, 90)):
            with self.taken("getrf"):
                lu, pivots, _ = self.compute(torch.linalg.lu_factor_ex, a)
            self.assert_close(product_of_factors(lu, pivots), a)

    def test_solve_and_inverse(self):
        for a, _, b in self.systems(self.general):
            with self.subTest(shape=a.shape):
                with self.taken("getrf", "getrs"):
                    self.assert_close(self.compute(torch.linalg.solve_ex, a, b)[0], solution(a, b))
                with self.taken("getrf", "getrs"):
                    self.assert_close(self.compute(torch.linalg.inv_ex, a)[0], inverse(a))

    def test_a_failing_matrix_spares_its_batch(self):
        for batch, order in SIZES[2:]:
            with self.subTest(batch=batch, order=order):
                a = self.definite(*batch, order, order)
                a[1, order - 2, order - 2] = -1
                with self.taken("potrf"):
                    factor, info = self.compute(torch.linalg.cholesky_ex, a)
                self.assertEqual(info.tolist(), [0, order - 1] + [0] * (len(a) - 2))
                self.assert_cholesky(factor[info == 0], a[info == 0])

                a = self.general(*batch, order, order)
                a[1, :, order - 2] = 0
                with self.taken("getrf"):
                    lu, pivots, info = self.compute(torch.linalg.lu_factor_ex, a)
                    x, _ = self.compute(torch.linalg.inv_ex, a)
                self.assertEqual(torch.linalg.det(torch.tensor(a).cuda())[1], 0)
                self.assertEqual(info.tolist(), [0, order - 1] + [0] * (len(a) - 2))
                self.assert_close(product_of_factors(lu, pivots), a)
                self.assert_close(x[info == 0], inverse(a[info == 0]))


class PyTorchGraph(PyTorch):
    def launch(self, function, tensors):
        """The graph is captured on zeros, so only its replays can give the result."""
        function(*tensors)  # PyTorch makes its handles at their first use
        inputs = [torch.zeros_like(tensor) for tensor in tensors]
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = function(*inputs)
        for to, tensor in zip(inputs, tensors, strict=True):
            to.copy_(tensor)
        graph.replay()
        graph.replay()
        torch.cuda.synchronize()
        return results


class PyTorchByDefault(Solves):
    def test_our_factors_suit_whatever_solves_with_them(self):
        torch.backends.cuda.preferred_linalg_library("default")
        for a, _, b in self.systems(self.general):
            with self.subTest(shape=a.shape):
                on_device = torch.tensor(a).cuda()
                self.assert_close(torch.linalg.solve(on_device, torch.tensor(b).cuda()).cpu().numpy(), solution(a, b))
                self.assert_close(torch.linalg.inv(on_device).cpu().numpy(), inverse(a))

    def test_failures_raise(self):
        a = self.definite(70, 70)
        a[:, 30] = a[30, :] = 0
        with self.taken("potrf"), self.assertRaisesRegex(torch.linalg.LinAlgError, "minor of order 31"):
            torch.linalg.cholesky(torch.tensor(a).cuda())
        with self.taken("getrf"), self.assertRaisesRegex(torch.linalg.LinAlgError, "element 31 is zero"):
            torch.linalg.inv(torch.tensor(a).cuda())


class CuPy(Solves):
    def setUp(self):
        super().setUp()
        self.enterContext(cupy.cuda.Stream(non_blocking=True))
        self.enterContext(cupyx.errstate(linalg="raise"))  # it then reads every `info`

    def test_cholesky_and_its_solve(self):
        for a, b, _ in self.systems(self.definite):
            with self.subTest(shape=a.shape):
                with self.taken("potrf"):
                    self.assert_cholesky(cupy.linalg.cholesky(cupy.array(a)).get(), a)
                with self.taken("potrf", "potrs"):
                    self.assert_close(cupyx.lapack.posv(cupy.array(a), cupy.array(b)).get(), solution(a, b))

    def test_lu_and_its_solve(self):
        a, b = self.general(70, 70), self.random(70, 3)
        with self.taken("getrf"):
            lu, pivots = cupyx.scipy.linalg.lu_factor(cupy.array(a))
        self.assert_close(product_of_factors(lu.get(), pivots.get() + 1), a)
        for trans, applied in enumerate((a, a.T, adjoint(a))):
            with self.taken("getrs"):
                x = cupyx.scipy.linalg.lu_solve((lu, pivots), cupy.array(b), trans)
            self.assert_close(x.get(), solution(applied, b))

    def test_solve_and_inverse(self):
        for a, _, b in self.systems(self.general):
            with self.subTest(shape=a.shape):
                with self.taken("getrf", "getrs"):
                    self.assert_close(cupy.linalg.solve(cupy.array(a), cupy.array(b)).get(), solution(a, b))
                with self.taken("getrf", "getrs" if a.ndim == 2 else "getri"):
                    self.assert_close(cupy.linalg.inv(cupy.array(a)).get(), inverse(a))

    def test_failures_raise(self):
        for a in (self.definite(70, 70), self.definite(40, 24, 24)):
            a[..., 4] = a[..., 4, :] = 0
            with self.taken("potrf"), self.assertRaises(np.linalg.LinAlgError):
                cupy.linalg.cholesky(cupy.array(a))
            with self.taken("getrf"), self.assertRaises(np.linalg.LinAlgError):
                cupy.linalg.inv(cupy.array(a))


load_tests = in_each_type(PyTorch, PyTorchGraph, PyTorchByDefault, CuPy)

if __name__ == "__main__":
    unittest.main()
