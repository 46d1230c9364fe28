"""A training step of eight Llama layers of width 2,048: bf16, 4 x 2,048 tokens. Every product is large and aligned."""

import torch
from harness.arrays import Torch
from harness.models import llama, training_step
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    model = llama(setting, width=2048, hidden=5632, layers=8, vocabulary=32_000).bfloat16().train()
    tokens = torch.randint(model.config.vocab_size, setting.size((4, 2048), (1, 32)), device=setting.device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
    return training_step(optimizer, lambda: model(input_ids=tokens, labels=tokens, use_cache=False).loss)


if __name__ == "__main__":
    main(build, Torch(), tolerance=3e-2)
