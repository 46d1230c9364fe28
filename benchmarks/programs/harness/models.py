"""What several of the PyTorch programs build."""

from collections.abc import Callable
from typing import Any

import torch

from harness.program import Setting, Step


def training_step(optimizer: torch.optim.Optimizer, loss: Callable[[], torch.Tensor]) -> Step:
    """The step returns all gradients, which depend on every one of its products."""
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]

    def step() -> list[torch.Tensor]:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        return [weight.grad for weight in weights if weight.grad is not None]

    return step


def llama(setting: Setting, width: int, hidden: int, layers: int, vocabulary: int) -> Any:
    """With random weights in f32. At the small size it is a miniature, whatever the arguments."""
    from transformers import LlamaConfig, LlamaForCausalLM

    width, hidden, layers, vocabulary = setting.size((width, hidden, layers, vocabulary), (256, 512, 2, 500))
    config = LlamaConfig(
        hidden_size=width,
        intermediate_size=hidden,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        num_key_value_heads=width // 256,
        vocab_size=vocabulary,
    )
    with torch.device(setting.device):
        return LlamaForCausalLM(config)


def image_training_step(setting: Setting, model: torch.nn.Module, batch: int, side: int) -> Step:
    """With f32 weights and bf16 arithmetic, on images that have their channels last."""
    model = model.to(setting.device, memory_format=torch.channels_last)
    images = torch.randn(batch, side, side, 3, device=setting.device).permute(0, 3, 1, 2)
    labels = torch.randint(1000, (batch,), device=setting.device)

    def loss() -> torch.Tensor:
        with torch.autocast(setting.device, torch.bfloat16):
            return torch.nn.functional.cross_entropy(model(images), labels)

    return training_step(torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True), loss)
