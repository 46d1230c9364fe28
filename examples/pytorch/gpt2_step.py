"""A training step of GPT-2 small: bf16, 16 x 1,024 tokens, fused AdamW, random weights."""

import torch
from cases import checksum, report, step_ms
from transformers import GPT2Config, GPT2LMHeadModel


def main() -> None:
    torch.manual_seed(0)
    config = GPT2Config()
    with torch.device("cuda"):
        model = GPT2LMHeadModel(config).bfloat16().train()
        tokens = torch.randint(config.vocab_size, (16, 1024))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)

    def differentiate() -> None:
        optimizer.zero_grad()
        model(input_ids=tokens, labels=tokens).loss.backward()

    def step() -> None:
        differentiate()
        optimizer.step()

    # The first gradient depends on every product of the step; later ones also on AdamW's rounding.
    differentiate()
    sums = checksum(torch.cat([weight.grad.flatten() for weight in model.parameters()]))
    report("GPT-2 training step", step_ms(step, repeats=2), sums, tolerance=3e-2)


if __name__ == "__main__":
    main()
