"""Checks the cuBLAS drop-in on the many ways in which PyTorch and CuPy call cuBLAS.

    TILEWRIGHT_FORWARD=never tilewright run -- python variants.py

Small integers make every product exact, so each result must equal the CPU's, rounded once.
"""

import sys
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

Check = tuple[str, Tensor, Tensor]


def integers(*shape: int) -> Tensor:
    return torch.randint(-2, 3, shape).double()


def products() -> Iterator[Check]:
    a, b, c, bias = integers(72, 40), integers(56, 40), integers(72, 56), integers(56)
    for dtype in (torch.bfloat16, torch.float32, torch.complex128):
        x, y, z = (t.to("cuda", dtype) for t in (a, b, c))
        yield f"addmm {dtype}", torch.addmm(z, x, y.T, alpha=2, beta=-1), 2 * a @ b.T - c
    x, y, z = (t.to("cuda", torch.float16) for t in (a, b, bias))
    yield "linear", functional.linear(x, y, z), a @ b.T + bias
    yield "linear and relu", torch._addmm_activation(z, x, y.T), (a @ b.T + bias).relu()
    yield "misaligned", x[1:, 1:] @ y[:, 1:].T, a[1:, 1:] @ b[:, 1:].T
    batch = integers(50, 9, 9)
    yield "bmm", batch.cuda() @ batch.cuda().mT, batch @ batch.mT


def solves() -> Iterator[Check]:
    for shape in [(6, 6), (50, 6, 6)]:
        lower, x = integers(*shape).tril(-1) + torch.eye(6), integers(*shape)
        solved = torch.linalg.solve_triangular(lower.cuda(), (lower @ x).cuda(), upper=False)
        yield f"solve_triangular {shape}", solved, x


def streams_and_graphs() -> Iterator[Check]:
    a, b = integers(16, 8192), integers(8192, 16)
    x, y = a.float().cuda(), b.float().cuda()
    late = torch.zeros_like(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        result = late @ y
        torch.cuda._sleep(100_000_000)  # a product on any other stream would still see zeros
        result = late.copy_(x) @ y
    torch.cuda.synchronize()
    yield "side stream", result, a @ b

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = x[:8] @ y
    x *= 2
    graph.replay()
    yield "graph with no warm-up", result, 2 * a[:8] @ b


def through_cupy() -> Iterator[Check]:
    try:
        import cupy.cublas
    except ImportError:
        return
    a, b = integers(33, 20), integers(20, 17)
    x, y = (cupy.asarray(t.float().numpy()) for t in (a, b))
    yield "CuPy", torch.from_numpy((x @ y).get()), a @ b
    on_device = cupy.asarray(3, dtype="f")
    scaled = cupy.cublas.gemm("N", "N", x, y, alpha=on_device)
    yield "CuPy with alpha on the device", torch.from_numpy(scaled.get()), 3 * a @ b


def main() -> int:
    torch.manual_seed(0)
    wrong = 0
    for checks in (products, solves, streams_and_graphs, through_cupy):
        for name, result, expected in checks():
            right = torch.equal(result.cpu(), expected.to(result.dtype))
            wrong += not right
            print(f"{name}: {'right' if right else 'WRONG'}", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
