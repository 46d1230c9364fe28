"""Tilewright's plug-in for `torch.linalg`.

It needs neither NumPy nor the `tilewright` package, of which the program may have another version or none.
Every Python that runs PyTorch must be able to import this file.
"""

import contextlib


def enable(*, may_compile: bool = True) -> bool:
    """Returns False for a PyTorch whose operators it does not recognise."""
    try:
        from ._hooks import install

        return install(may_compile=may_compile)
    except (ImportError, AttributeError):  # it lacks a part of the dispatcher's interface
        return False


def autoload() -> None:
    """`import torch` calls this last, and would fail with it."""
    with contextlib.suppress(Exception):
        enable(may_compile=False)
