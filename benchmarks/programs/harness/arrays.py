"""What the harness needs of an array library. Each is imported only by the programs that use it."""

import os
from typing import Any, Protocol

import numpy as np


class Arrays(Protocol):
    def start(self, device: str) -> None:
        """Seeds the library, and points it at `cpu` or `cuda`."""

    def wait(self, result: Any) -> None:
        """Returns once the device has computed the result."""

    def to_numpy(self, array: Any) -> Any: ...


class NumPy:
    def start(self, device: str) -> None:
        pass

    def wait(self, result: Any) -> None:
        pass

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)


class Torch:
    def start(self, device: str) -> None:
        import torch

        torch.manual_seed(0)
        self.synchronize = torch.get_device_module(device).synchronize

    def wait(self, result: Any) -> None:
        self.synchronize()

    def to_numpy(self, array: Any) -> Any:
        # NumPy has no bf16.
        return (array.float() if array.element_size() == 2 else array).numpy(force=True)


class CuPy:
    def start(self, device: str) -> None:
        import cupy

        if device != "cuda":
            raise SystemExit("CuPy needs a GPU")
        cupy.random.seed(0)
        self.synchronize = cupy.cuda.Device().synchronize

    def wait(self, result: Any) -> None:
        self.synchronize()

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class Jax(NumPy):
    def start(self, device: str) -> None:
        import jax

        # Two processes share the GPU, and by default each would take three quarters of its memory.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        jax.config.update("jax_platforms", device)
        jax.config.update("jax_enable_x64", True)
        self.block = jax.block_until_ready

    def wait(self, result: Any) -> None:
        self.block(result)
