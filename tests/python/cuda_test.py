"""The package on PyTorch's and CuPy's CUDA arrays. Small integers make every result exact."""

import sys
import unittest

import tilewright

SKIPPED = 77
try:
    import cupy
    import torch
except ImportError:
    sys.exit(SKIPPED)
if not torch.cuda.is_available():
    sys.exit(SKIPPED)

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

    def test_solves_a_batch(self) -> None:
        a = integers(100, 6, 6).tril(-1) + torch.eye(6, device="cuda")
        x = integers(100, 6, 4)
        b = (a.cpu() @ x.cpu()).cuda()
        self.assertTrue(torch.equal(tilewright.solve_triangular(a, b, lower=True), x))
        solved = tilewright.solve_triangular(cupy.from_dlpack(a), cupy.from_dlpack(b), lower=True)
        self.assertTrue(torch.equal(torch.from_dlpack(solved), x))


if __name__ == "__main__":
    unittest.main()
