"""A training step of ResNet-50 on 256 images, in mixed precision. Its convolutions are cuDNN's, and out of reach."""

import timm
from harness.arrays import Torch
from harness.models import image_training_step
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    name, batch, side = setting.size(("resnet50", 256, 224), ("test_resnet", 2, 64))
    return image_training_step(setting, timm.create_model(name), batch, side)


if __name__ == "__main__":
    main(build, Torch(), tolerance=3e-2)
