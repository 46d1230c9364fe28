"""Eight requests to a model of Llama 3.2 1B's shape: a prompt of 75 tokens, then 16 single ones. bf16, eager."""

import torch
from harness.arrays import Torch
from harness.models import llama
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    model = llama(setting, width=2048, hidden=8192, layers=16, vocabulary=128_256).bfloat16().eval()
    requests, prompt, answer = setting.size((8, 75, 16), (2, 9, 3))
    # The tokens are given, since a rounding error could change a sampled one, and with it all that follows.
    tokens = torch.randint(model.config.vocab_size, (requests, prompt + answer), device=setting.device)

    @torch.inference_mode()
    def step() -> torch.Tensor:
        cache = None
        for part in tokens.split([prompt] + [1] * answer, dim=1):
            output = model(input_ids=part, past_key_values=cache, logits_to_keep=1)
            cache = output.past_key_values
        return output.logits

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=3e-2)
