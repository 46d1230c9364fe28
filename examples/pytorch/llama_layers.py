"""Decoder layers of Llama 3 8B's shape at 1 and 16 tokens, eager and as a CUDA graph: bf16."""

from functools import partial

import torch
from cases import checksum, report, step_ms
from torch import nn
from torch.nn import functional

WIDTH = 4096
HIDDEN = 14336
HEAD = 128
KV_HEADS = 8
LAYERS = 4


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.RMSNorm(WIDTH, eps=1e-5)
        self.query = nn.Linear(WIDTH, WIDTH, bias=False)
        self.key = nn.Linear(WIDTH, KV_HEADS * HEAD, bias=False)
        self.value = nn.Linear(WIDTH, KV_HEADS * HEAD, bias=False)
        self.output = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mlp_norm = nn.RMSNorm(WIDTH, eps=1e-5)
        self.gate = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.up = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.down = nn.Linear(HIDDEN, WIDTH, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        normed = self.attention_norm(x)
        query, key, value = (
            projection(normed).unflatten(-1, (-1, HEAD)).transpose(1, 2)
            for projection in (self.query, self.key, self.value)
        )
        heads = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        x = x + self.output(heads.transpose(1, 2).flatten(2))
        normed = self.mlp_norm(x)
        return x + self.down(functional.silu(self.gate(normed)) * self.up(normed))


@torch.inference_mode()
def main() -> None:
    torch.manual_seed(0)
    torch.set_default_dtype(torch.bfloat16)
    with torch.device("cuda"):
        model = nn.Sequential(*(Layer() for _ in range(LAYERS)))
    for tokens in (1, 16):
        step = partial(model, torch.randn(1, tokens, WIDTH, device="cuda"))
        ms = step_ms(step, repeats=30)
        report(f"Llama layers, {tokens} tokens, eager", ms, checksum(step()), tolerance=2e-2)

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = step()
        ms = step_ms(graph.replay, repeats=30)
        report(f"Llama layers, {tokens} tokens, graph", ms, checksum(result), tolerance=2e-2)


if __name__ == "__main__":
    main()
