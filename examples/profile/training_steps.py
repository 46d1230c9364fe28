"""Trains a small transformer, with its last steps in an NVTX range. Given a file, PyTorch traces them into it."""

import contextlib
import sys

import torch


def main() -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        layers = (torch.nn.TransformerEncoderLayer(768, 12, 3072, batch_first=True) for _ in range(4))
        model = torch.nn.Sequential(*layers).bfloat16()
        batch = torch.randn(16, 512, 768).bfloat16()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)

    def train(steps: int) -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            (model(batch) - batch).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()

    train(5)
    tracer = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) if sys.argv[1:] else None
    with tracer or contextlib.nullcontext(), torch.cuda.nvtx.range("measured"):
        train(10)
    if tracer:
        tracer.export_chrome_trace(sys.argv[1])


if __name__ == "__main__":
    main()
