"""BERT base embeds 128 passages of 173 tokens, in f16."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main
from transformers import BertConfig, BertModel


def build(setting: Setting) -> Step:
    config = BertConfig(**setting.size({}, {"num_hidden_layers": 1, "vocab_size": 500}))
    with torch.device(setting.device):
        model = BertModel(config).half().eval()
        tokens = torch.randint(config.vocab_size, setting.size((128, 173), (1, 13)))
    return torch.inference_mode()(lambda: model(input_ids=tokens).last_hidden_state)


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-2)
