"""A training step of Swin-T on 128 images, in mixed precision. Its attention is many products of 49 x 49 x 32."""

import timm
from harness.arrays import Torch
from harness.models import image_training_step
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    batch, side, depths = setting.size((128, 224, (2, 2, 6, 2)), (1, 56, (1, 1)))
    model = timm.create_model("swin_tiny_patch4_window7_224", img_size=side, depths=depths)
    return image_training_step(setting, model, batch, side)


if __name__ == "__main__":
    main(build, Torch(), tolerance=3e-2)
