"""Times whole calls of an operator, as PyTorch makes them and as we do, and checks that the two agree."""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ._hooks import Hook
from ._operators import OPERATORS, Cholesky, Eigh, Inverse, LuFactor, Operator, Qr, Results, Solve, Svd
from ._routes import ServedRoute

_DTYPES = {"f32": torch.float32, "f64": torch.float64, "c32": torch.complex64, "c64": torch.complex128}
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 9
_ENOUGH_US = 3e5
_BURST_US = 2e3  # calls follow each other for this long, so that waiting for the GPU counts little
_CLEAR_RATIO = 3  # slow calls that differ so much need no second round


class _Contestant(Hook):
    """Takes every call, and says why if it cannot."""

    is_forced = True

    @staticmethod
    def note_forwarded(route: int | None, verdict: int, detail: bytes) -> None:
        raise RuntimeError(detail.decode(errors="replace") or "the call was not taken")


def _inputs(kind: type[Operator], problem: dict[str, Any], is_vector: bool, device: torch.device) -> Results:
    """Random matrices. Those for Cholesky, LU and the solves are well conditioned, and the last need pivoting."""
    batch = [problem["batch"]] if problem["batch"] > 1 else []
    m, n = problem["m"], problem["n"]

    def normal(*shape: int) -> Tensor:
        return torch.randn(*batch, *shape, dtype=_DTYPES[problem["type"]], device=device)

    a = normal(m, m if kind is Solve else n)
    if kind in (Eigh, Cholesky):
        a = a + a.mH
    if kind in (Cholesky, LuFactor, Solve, Inverse):
        a.diagonal(dim1=-2, dim2=-1).add_(8 * min(a.shape[-2:]) ** 0.5 + 8)
    if kind in (LuFactor, Solve, Inverse):
        a = a[..., torch.randperm(m, device=device), :]
    return (a, normal(m) if is_vector else normal(m, n)) if kind is Solve else (a,)


def _invariants(kind: type[Operator], results: Results) -> Results:
    """What does not depend on the choice of signs or of bases."""
    if kind is Svd and results[0].numel():
        u, s, vh = results
        return s, u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :]
    if kind is Eigh and results[1].numel():
        w, v = results
        return w, v * w[..., None, :] @ v.mH
    if kind is Qr:
        q, r = results
        return (q @ r if q.numel() else r.mH @ r,)
    return results


def _check(kind: type[Operator], ours: Results, theirs: Results) -> None:
    """The tuner has checked the kernels. This is for a PyTorch that means something else by an operator."""
    for place, pair in enumerate(zip(ours, theirs, strict=True)):
        mine, expected = ((tuple(result.shape), result.stride(), result.dtype) for result in pair)
        if mine != expected:
            raise RuntimeError(f"result {place} has the shape, strides and type {mine}, but PyTorch's {expected}")
    for found, wanted in zip(_invariants(kind, ours), _invariants(kind, theirs)):
        if wanted.dtype == torch.int32:
            agrees = torch.equal(found, wanted)
        else:
            agrees = bool((found - wanted).norm() <= torch.finfo(wanted.dtype).eps ** (1 / 3) * wanted.norm())
        if not agrees:
            raise RuntimeError("the results differ from PyTorch's")


class _Race:
    def __init__(self, call: dict[str, Any], is_on_gpu: bool) -> None:
        note = call["note"]
        name, _, overload = note["overload"].partition(".")
        packet = getattr(torch.ops.aten, name)
        self.kind = OPERATORS[name]
        self.hook = _Contestant(self.kind, getattr(packet, overload), may_compile=True)
        options = dict(note["options"])
        is_vector = options.pop("vector", False)
        # The dispatcher hands a kernel by position whatever may be so.
        leading = [
            options.pop(one.name)
            for one in packet.default._schema.arguments
            if one.name in options and not one.kwarg_only
        ]
        gpus = [torch.device("cuda", gpu) for gpu in range(torch.cuda.device_count() if is_on_gpu else 0)]
        for self.device in gpus if is_on_gpu else [torch.device("cpu")]:
            self.args = (*_inputs(self.kind, call["problem"], is_vector, self.device), *leading)
            operator = self.kind(*self.args, **options)
            if self._kind_of(operator) == note["kind"]:
                break
        else:
            raise RuntimeError(f"there is no {note['kind']} outside the program")
        outs = packet.default(*self.args, **options) if self.hook.outs else ()
        self.kwargs = {**options, **{name: torch.empty_like(out) for name, out in zip(self.hook.outs, outs)}}

    def _kind_of(self, operator: Operator) -> str:
        return ServedRoute(self.hook.overload.__name__, operator, self.args[0], is_forced=False, may_compile=False).kind

    def ours(self, work: Callable[..., Any], *arguments: Any) -> Any:
        library = self.hook.register()
        try:
            return work(*arguments)
        finally:
            library._destroy()

    def results(self) -> Results:
        results = self.hook.overload(*self.args, **self.kwargs)
        return tuple(result.clone() for result in results) if self.hook.outs else results

    def now_us(self) -> float:
        if self.device.type == "cuda":
            torch.cuda.synchronize(self.device)
        return time.perf_counter() * 1e6

    def time_us(self, calls: int) -> float:
        start = self.now_us()
        for _ in range(calls):
            self.hook.overload(*self.args, **self.kwargs)
        return (self.now_us() - start) / calls

    def launch_us(self) -> float:
        """How long a call keeps the host, which need not wait for the GPU."""
        times = []
        for _ in range(_LEAST_ROUNDS):
            start = self.now_us()
            self.hook.overload(*self.args, **self.kwargs)
            times.append(time.perf_counter() * 1e6 - start)
        return min(times)

    def medians_us(self, *sides: Callable[[int], float]) -> list[float]:
        """The sides take turns."""
        times = [[side(1)] for side in sides]
        bursts = [max(int(_BURST_US / own[0]), 1) for own in times]
        for rounds in range(1, _MOST_ROUNDS):
            best = [min(own) for own in times]
            is_clear = max(best) > _CLEAR_RATIO * min(best)
            if sum(map(sum, times)) > _ENOUGH_US and (rounds >= _LEAST_ROUNDS or is_clear):
                break
            for side, burst, own in zip(sides, bursts, times):
                own.append(side(burst))
        return [statistics.median(own) for own in times]

    def time_both(self) -> dict[str, Any]:
        _check(self.kind, self.ours(self.results), self.results())
        us, pytorch_us = self.medians_us(lambda calls: self.ours(self.time_us, calls), self.time_us)
        if self.device.type == "cuda" and us < pytorch_us < _CLEAR_RATIO * us:
            # A program that the host bounds pays for our Python, and gains nothing from a faster kernel.
            us += max(self.ours(self.launch_us) - self.launch_us(), 0)
        route = next(route for route in self.hook.routes.values() if isinstance(route, ServedRoute))
        return {"us": us, "pytorch_us": pytorch_us, "device": route.device.decode()}

    def confirm(self) -> dict[str, Any]:
        first_us = self.ours(self.time_us, 1)
        self.results()  # PyTorch's first call is slow too
        return {"first_us": first_us, "pytorch_us": self.medians_us(self.time_us)[0]}


def answers(order: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """One for each call of the order that there is time for. Calls on a GPU come with 0 threads."""
    if order["threads"]:
        torch.set_num_threads(order["threads"])
    deadline = time.monotonic() + order["seconds"]
    for call in order["calls"]:
        if time.monotonic() > deadline:
            return
        torch.manual_seed(1)
        try:
            race = _Race(call, is_on_gpu=not order["threads"])
            yield race.confirm() if order["confirm"] else race.time_both()
        except RuntimeError as error:
            yield {"error": str(error)}
