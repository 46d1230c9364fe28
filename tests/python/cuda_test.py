"""The package on PyTorch's and CuPy's CUDA arrays. Small integers make every product exact."""

import sys
import unittest
import weakref
from importlib.util import find_spec

SKIPPED = 77
try:
    import cupy
    import numpy as np
    import torch
except ImportError:
    sys.exit(SKIPPED)
if not torch.cuda.is_available():
    sys.exit(SKIPPED)

import tilewright
from decomposition_cases import Decompositions
from factorization_cases import Factorizations, definite

BUSY_CYCLES = 400_000_000


def integers(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randint(-2, 3, shape, device="cuda").to(dtype)


class Foreign:
    """An array of a library that the package has never heard of."""

    def __init__(self, array: torch.Tensor) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Cuda(unittest.TestCase):
    def setUp(self) -> None:
        self.a, self.b = integers(64, 48), integers(48, 32)
        self.product = (self.a.cpu() @ self.b.cpu()).cuda()
        self.out = tilewright.matmul(self.a, self.b).zero_()
        torch.cuda.synchronize()

    def test_views_are_used_where_they_lie(self) -> None:
        a, b = integers(3, 48, 64, dtype=torch.bfloat16).mT, integers(48, 40, dtype=torch.bfloat16)[:, :32]
        out = torch.empty(3, 64, 32, device="cuda")
        torch.cuda.reset_peak_memory_stats()
        self.assertIs(tilewright.matmul(a, b, out=out), out)
        self.assertEqual(torch.cuda.max_memory_allocated(), torch.cuda.memory_allocated())
        self.assertTrue(torch.equal(out.cpu(), a.cpu().float() @ b.cpu().float()))
        with self.assertRaisesRegex(ValueError, "contiguous"):
            tilewright.matmul(self.a[::2, ::2], self.b[:24])
        with self.assertRaisesRegex(ValueError, "different devices"):
            tilewright.matmul(self.a, self.b.cpu())

    def test_torchs_stream_orders_the_call_and_the_host_does_not_wait(self) -> None:
        late = torch.zeros_like(self.a)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            torch.cuda._sleep(BUSY_CYCLES)
            late.copy_(self.a)
            tilewright.matmul(late, self.b, out=self.out)
            self.assertFalse(stream.query())
            self.assertTrue(torch.equal(self.out, self.product))

    def test_a_graph_captures_the_call(self) -> None:
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            result = tilewright.matmul(self.a, self.b)
        self.a *= 2
        graph.replay()
        self.assertTrue(torch.equal(result, 2 * self.product))

    def test_cupys_stream_orders_the_call(self) -> None:
        late = torch.zeros_like(self.a)
        a, b, out = map(cupy.from_dlpack, (late, self.b, self.out))
        self.assertIsInstance(tilewright.matmul(a, b), cupy.ndarray)
        torch.cuda.synchronize()
        with cupy.cuda.Stream(non_blocking=True) as stream:
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                torch.cuda._sleep(BUSY_CYCLES)
                late.copy_(self.a)
            tilewright.matmul(a, b, out=out)
            self.assertFalse(stream.done)
            stream.synchronize()
        self.assertTrue(torch.equal(self.out, self.product))

    def test_other_libraries_have_their_result_on_return(self) -> None:
        late = torch.zeros_like(self.a)
        torch.cuda._sleep(BUSY_CYCLES)
        late.copy_(self.a)
        tilewright.matmul(Foreign(late), Foreign(self.b), out=Foreign(self.out))
        self.assertTrue(torch.equal(self.out, self.product))

    def test_a_solve_follows_a_product_on_the_given_stream(self) -> None:
        triangle = integers(64, 64).tril(-1).mul(torch.arange(64, device="cuda") == 0) + torch.eye(64, device="cuda")
        tilewright.solve_triangular(triangle, self.product, lower=True)  # compiles
        for library in (lambda x: x, cupy.from_dlpack):
            a, x, stream = library(triangle), library(self.product), torch.cuda.Stream()
            tilewright.matmul(a, x)[...] = 7  # compiles, and leaves other numbers where y will lie
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                torch.cuda._sleep(BUSY_CYCLES)
            y = tilewright.matmul(a, x, stream=stream.cuda_stream)
            solved = tilewright.solve_triangular(a, y, lower=True, stream=stream)
            has_waited = stream.query()
            stream.synchronize()
            self.assertTrue(torch.equal(torch.from_dlpack(solved), self.product))
            self.assertFalse(has_waited)

    def test_arrays_live_until_the_given_stream_is_done_with_them(self) -> None:
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            torch.cuda._sleep(BUSY_CYCLES)
        temporary = self.a.clone()
        tilewright.matmul(temporary, self.b, out=self.out, stream=stream)
        held = weakref.ref(temporary)
        del temporary
        torch.full_like(self.a, 9)  # would take the temporary's memory
        stream.synchronize()
        self.assertTrue(torch.equal(self.out, self.product))
        tilewright.matmul(self.a, self.b)
        self.assertIsNone(held())

    def test_libraries_mix_and_the_results_stream_is_used(self) -> None:
        out = cupy.from_dlpack(self.out)
        with cupy.cuda.Stream(non_blocking=True):
            torch.cuda._sleep(BUSY_CYCLES)
            tilewright.solve_triangular(torch.eye(64, device="cuda"), self.product, out=out)
            self.assertEqual(out.get().tolist(), self.product.tolist())

    def test_autograd_learns_of_a_write(self) -> None:
        loss = (torch.ones_like(self.out, requires_grad=True) * self.out).sum()
        tilewright.matmul(self.a, self.b, out=self.out)
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            loss.backward()

    @unittest.skipUnless(find_spec("jax"), "JAX is not installed")
    def test_jax_arrays_are_read_and_never_written(self) -> None:
        import jax

        if jax.default_backend() != "gpu":
            self.skipTest("JAX has no GPU")
        a, zeros = jax.numpy.array(self.a.tolist()), jax.numpy.zeros((64, 32))
        self.assertTrue(torch.equal(tilewright.matmul(a, self.b, out=self.out), self.product))
        with self.assertRaisesRegex(ValueError, "read-only"):
            tilewright.matmul(a, self.b, out=zeros)
        self.assertFalse(zeros.any())

    def test_solves_a_batch(self) -> None:
        a = integers(100, 6, 6).tril(-1) + torch.eye(6, device="cuda")
        x = integers(100, 6, 4)
        b = (a.cpu() @ x.cpu()).cuda()
        self.assertTrue(torch.equal(tilewright.solve_triangular(a, b, lower=True), x))
        solved = tilewright.solve_triangular(cupy.from_dlpack(a), cupy.from_dlpack(b), lower=True)
        self.assertTrue(torch.equal(torch.from_dlpack(solved), x))


class PyTorchFactorizations(Factorizations, unittest.TestCase):
    types = (np.float32, np.float64, np.complex64, np.complex128)
    shapes = ((100, 3, 5, 5), (4, 50, 50), (300, 300))
    put = staticmethod(lambda array: torch.tensor(array, device="cuda"))
    get = staticmethod(lambda tensor: tensor.cpu().numpy())


class CupyFactorizations(PyTorchFactorizations):
    put = staticmethod(cupy.array)
    get = staticmethod(cupy.asnumpy)


class PyTorchDecompositions(Decompositions, unittest.TestCase):
    types = PyTorchFactorizations.types
    rectangles = ((100, 3, 7, 5), (4, 50, 70), (300, 200))
    put, get = map(staticmethod, (PyTorchFactorizations.put, PyTorchFactorizations.get))


class CupyDecompositions(PyTorchDecompositions):
    put = staticmethod(cupy.array)
    get = staticmethod(cupy.asnumpy)


class FactorizationStreams(unittest.TestCase):
    def setUp(self) -> None:
        self.a = torch.tensor(definite(3, 50, 50), device="cuda")
        self.inverse = tilewright.inv(self.a)
        torch.cuda.synchronize()

    def test_without_the_check_the_host_does_not_wait(self) -> None:
        for library in (lambda x: x, cupy.from_dlpack):
            late, stream = torch.zeros_like(self.a), torch.cuda.Stream()
            given = library(late)
            tilewright.inv(given, check=False, stream=stream)  # compiles, and fills the memory pools
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                torch.cuda._sleep(BUSY_CYCLES)
                late.copy_(self.a)
            inverse = tilewright.inv(given, check=False, stream=stream)
            has_waited = stream.query()
            stream.synchronize()
            self.assertTrue(torch.equal(torch.from_dlpack(inverse), self.inverse))
            self.assertFalse(has_waited)

    def test_a_graph_captures_a_call_without_the_check(self) -> None:
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            with self.assertRaisesRegex(ValueError, "check=False"):
                tilewright.inv(self.a)
            inverse = tilewright.inv(self.a, check=False)
        self.a *= 2
        graph.replay()
        self.assertTrue(torch.equal(2 * inverse, self.inverse))

    def test_libraries_mix(self) -> None:
        for given, taking in ((Foreign, Foreign), (cupy.from_dlpack, lambda x: x), (lambda x: x, cupy.from_dlpack)):
            out = torch.zeros_like(self.a)
            tilewright.inv(given(self.a), out=taking(out))
            self.assertTrue(torch.equal(out, self.inverse))
        with self.assertRaisesRegex(TypeError, "pass a PyTorch or CuPy array as out"):
            tilewright.inv(Foreign(self.a))


if __name__ == "__main__":
    unittest.main()
