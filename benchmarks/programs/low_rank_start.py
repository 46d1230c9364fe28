"""peft starts LoRA from each weight's 16 leading singular vectors (PiSSA): two Llama layers of width 1,024, in f32."""

import copy

import torch
from harness.arrays import Torch
from harness.models import llama
from harness.program import Setting, Step, main
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer


def build(setting: Setting) -> Step:
    base = llama(setting, width=1024, hidden=2816, layers=2, vocabulary=1000)
    for layer in base.modules():
        if isinstance(layer, torch.nn.Linear):
            # A trained weight's singular values decay. A random one's crowd together, which leaves their vectors vague.
            layer.weight.data *= torch.arange(1, layer.in_features + 1, device=setting.device) ** -0.5

    def step() -> list[torch.Tensor]:
        config = LoraConfig(r=16, target_modules="all-linear", init_lora_weights="pissa")
        model = get_peft_model(copy.deepcopy(base), config)
        # What is left of each weight without its leading part.
        return [layer.get_base_layer().weight for layer in model.modules() if isinstance(layer, LoraLayer)]

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=5e-3)
