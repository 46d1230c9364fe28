"""ViT-B/16 classifies 128 images in f32, which is PyTorch's default."""

import timm
import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    batch, side, depth = setting.size((128, 224, 12), (2, 64, 1))
    model = timm.create_model("vit_base_patch16_224", img_size=side, depth=depth).to(setting.device).eval()
    images = torch.randn(batch, 3, side, side, device=setting.device)
    return torch.inference_mode()(lambda: model(images))


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-4)
