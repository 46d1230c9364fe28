"""A step of fine-tuning a model of TinyLlama's shape with LoRA of rank 16 on every layer: bf16, 8 x 389 tokens."""

import torch
from harness.arrays import Torch
from harness.models import llama, training_step
from harness.program import Setting, Step, main
from peft import LoraConfig, get_peft_model


def build(setting: Setting) -> Step:
    base = llama(setting, width=2048, hidden=5632, layers=22, vocabulary=32_000).bfloat16()
    tokens = torch.randint(base.config.vocab_size, setting.size((8, 389), (1, 21)), device=setting.device)
    model = get_peft_model(base, LoraConfig(r=16, target_modules="all-linear")).train()
    for name, weight in model.named_parameters():
        if "lora_B" in name:  # as later in training: at zero, half of the gradients would be zero too
            torch.nn.init.normal_(weight, std=0.01)
    optimizer = torch.optim.AdamW([one for one in model.parameters() if one.requires_grad], lr=1e-4, fused=True)
    return training_step(optimizer, lambda: model(input_ids=tokens, labels=tokens, use_cache=False).loss)


if __name__ == "__main__":
    main(build, Torch(), tolerance=5e-2)
