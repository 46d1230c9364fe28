"""A training step of GPT-2 small: bf16, 16 x 1,024 tokens, fused AdamW."""

import torch
from harness.arrays import Torch
from harness.models import training_step
from harness.program import Setting, Step, main
from transformers import GPT2Config, GPT2LMHeadModel


def build(setting: Setting) -> Step:
    config = GPT2Config(**setting.size({}, {"n_layer": 1, "n_embd": 96, "vocab_size": 503}))
    with torch.device(setting.device):
        model = GPT2LMHeadModel(config).bfloat16().train()
        tokens = torch.randint(config.vocab_size, setting.size((16, 1024), (2, 32)))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
    return training_step(optimizer, lambda: model(input_ids=tokens, labels=tokens).loss)


if __name__ == "__main__":
    main(build, Torch(), tolerance=3e-2)
