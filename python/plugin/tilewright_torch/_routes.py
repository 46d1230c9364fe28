"""Who computes the calls of one operator, options and sizes, and how we do it."""

import contextlib
import json
import os
import sys
from pathlib import Path

import torch
from torch import Tensor

from . import _native
from ._native import FAILED, HOST, TAKEN, UNSUPPORTED, OpenedRoute, Operands, Request, Step
from ._operators import Operator, Results

_FOLDER = Path(torch.__file__).parent
# Builds of one version differ in their libraries, as pip's and conda's do.
BUILD = f"{torch.__version__} {(_FOLDER / 'lib' / 'libtorch_cpu.so').stat().st_size}"

_noted_kinds: set[str] = set()


class Refusal(Exception):
    """PyTorch is to compute a call after all. The arguments are a verdict and its cause."""


def _write_note(kind: str, overload: str, operator: Operator) -> None:
    """Tells `tilewright tune` how to make such a call again."""
    if kind in _noted_kinds:
        return
    _noted_kinds.add(kind)
    python = {
        "executable": sys.executable,
        "path": [os.path.abspath(folder) for folder in sys.path],
        "libraries": os.environ.get("LD_LIBRARY_PATH", ""),
        "torch": str(_FOLDER),
    }
    line = json.dumps({"kind": kind, "overload": overload, "options": operator.options, "python": python})
    with contextlib.suppress(KeyError, OSError), open(os.environ["TILEWRIGHT_TORCH_NOTES"], "ab", buffering=0) as file:
        file.write(f"{line}\n".encode())


class Route:
    """As it is made here, it leaves its calls to PyTorch."""

    handle: int | None = None
    is_recorded = False

    def __init__(self, verdict: int, detail: bytes) -> None:
        self.verdict, self.detail = verdict, detail


class ServedRoute(Route):
    """For calls that we could compute. The store decides whether we do."""

    def __init__(self, overload: str, operator: Operator, a: Tensor, *, is_forced: bool, may_compile: bool) -> None:
        self.operator = operator
        self.gpu = a.get_device() if a.is_cuda else HOST
        self._close = _native.close_route  # modules may be gone when this is deleted
        options = ",".join(f"{name}={value}" for name, value in operator.options.items())
        request = Request(
            f"{BUILD}/{overload} {options}".encode(),
            (Step * len(operator.steps))(*operator.steps),
            len(operator.steps),
            operator.main,
            self.gpu,
            torch.get_num_threads(),
            is_forced,
            may_compile,
        )
        opened = OpenedRoute()
        answer = _native.open_route(request, opened)
        super().__init__(answer.verdict, answer.detail)
        self.handle, self.scratch_bytes, self.is_recorded = opened.route, opened.scratch_bytes, opened.is_recorded
        self.kind = (opened.kind or b"").decode(errors="replace")
        self.device = b""  # the kind that ran the last step
        if self.is_recorded:
            _write_note(self.kind, overload, operator)

    def __del__(self) -> None:
        if self.handle is not None:
            self._close(self.handle)

    def _run(self, step: int, **tensors: Tensor) -> None:
        stream = None
        if self.gpu != HOST:
            stream = torch._C._cuda_getCurrentRawStream(self.gpu)
            if self.scratch_bytes:  # PyTorch's allocator knows of streams and graphs, and holds the free memory
                tensors["scratch"] = tensors["a"].new_empty(self.scratch_bytes, dtype=torch.uint8)
        operands = Operands(**{name: tensor.data_ptr() for name, tensor in tensors.items()})
        answer = _native.run(self.handle, step, operands, stream)
        if answer.verdict != TAKEN:
            self.verdict, self.detail = answer.verdict, answer.detail  # each further try would cost a copy
            raise Refusal(answer.verdict, answer.detail)
        self.device = answer.detail

    def compute(self, *inputs: Tensor) -> Results:
        try:
            results, info = self.operator.compute(self._run, *inputs)
        except torch.OutOfMemoryError:
            raise Refusal(FAILED, b"PyTorch has no memory for our operands") from None
        if self.operator.checks and info is not None and info.any():
            raise Refusal(UNSUPPORTED, b"a matrix has failed, which is for PyTorch to report")
        return results


def _can_hold(out: Tensor, result: Tensor) -> bool:
    if (out.dtype, out.device) != (result.dtype, result.device):
        return False
    is_broadcast = any(stride == 0 and size > 1 for size, stride in zip(out.shape, out.stride()))
    return out.numel() == 0 or (out.shape == result.shape and not is_broadcast)


def deliver(results: Results, outs: Results) -> Results:
    """As in PyTorch, an empty output gets the shape and strides of its result, and any other keeps its own."""
    if not all(map(_can_hold, outs, results)):
        raise Refusal(UNSUPPORTED, b"an output that does not fit its result")
    for out, result in zip(outs, results):
        if out.shape != result.shape:
            out.resize_(result.shape).as_strided_(result.shape, result.stride())
        out.copy_(result)
    return outs
