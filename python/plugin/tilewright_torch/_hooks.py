"""Puts a kernel of ours in front of PyTorch's own, for each operator that it recognises.

BackendSelect is the dispatcher's last stop before the CPU or CUDA kernel. Autograd, `vmap`, autocast, tracing and
tensor subclasses have all had their turn by then. These operators have nothing there, so nothing is overridden. And
the way on from there lets go of the GIL, which a call of an overridden kernel does not.
"""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._C._dynamo import eval_frame

from . import _native
from ._native import TAKEN, UNSUPPORTED
from ._operators import OPERATORS, Operator, Results, Unserved
from ._routes import BUILD, Refusal, Route, ServedRoute, deliver

_MOST_ROUTES = 1 << 12  # for each operator; it bounds the memory of a program whose sizes never repeat
_BELOW = torch._C._dispatch_keyset_full_after(DispatchKey.BackendSelect)
_SKIP = eval_frame._FrameExecStrategy(eval_frame._FrameAction.SKIP, eval_frame._FrameAction.SKIP)

Setting = Callable[[], object]  # what else decides how fast PyTorch is


class _Thread(threading.local):
    is_in_pytorch = False  # its kernels call each other's `out` overloads, and those calls are not the program's


_thread = _Thread()
_backends: dict[int, tuple[DispatchKeySet, Setting | None]] = {}
_libraries: list[torch.library.Library] = []  # the kernels stay for as long as these do
_installing = threading.Lock()


def _backend_of(keys: DispatchKeySet) -> tuple[DispatchKeySet, Setting | None]:
    """The keys to go on with. Only dense tensors on a CPU or an NVIDIA GPU have a setting."""
    below = keys & _BELOW
    settings: dict[DispatchKey, Setting] = {DispatchKey.CPU: torch.get_num_threads}
    if torch.version.cuda is not None:
        settings[DispatchKey.CUDA] = torch._C._get_linalg_preferred_backend
    return _backends.setdefault(keys.raw_repr(), (below, settings.get(below.highestPriorityTypeId())))


class Hook:
    """The kernel for one overload of an operator."""

    is_forced = False

    def __init__(self, kind: type[Operator], overload: Any, *, may_compile: bool) -> None:
        self.kind, self.overload, self.may_compile = kind, overload, may_compile
        self.outs = [argument.name for argument in overload._schema.arguments if argument.is_out]
        self.redispatch = overload.redispatch
        self.routes: dict[tuple[object, ...], Route] = {}

    def register(self) -> torch.library.Library:
        library = torch.library.Library("aten", "IMPL")
        library.impl(self.overload, self.kernel, "BackendSelect", with_keyset=True)
        return library

    def kernel(self, keys: DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        below, setting = _backends.get(keys.raw_repr()) or _backend_of(keys)
        if setting is None or _thread.is_in_pytorch:
            return self.redispatch(below, *args, **kwargs)

        with torch._C.DisableTorchFunction():  # TorchScript's calls come here with it still on
            route = self.route_of(setting, args, kwargs)

        verdict, detail = route.verdict, route.detail
        if verdict == TAKEN and isinstance(route, ServedRoute):
            try:
                return self.take(route, args, kwargs)
            except Refusal as refusal:
                verdict, detail = refusal.args
        self.note_forwarded(route.handle, verdict, detail)
        timer = _native.start_timer() if route.is_recorded else None
        _thread.is_in_pytorch = True
        try:
            return self.redispatch(below, *args, **kwargs)
        finally:
            _thread.is_in_pytorch = False
            if timer is not None:
                _native.stop_timer(route.handle, timer)

    note_forwarded: Callable[..., None] = staticmethod(_native.note_forwarded)

    def route_of(self, setting: Setting, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Route:
        a, *rest = args
        if self.kind.inputs == 2:
            rest = [rest[0].shape, rest[0].dtype, rest[0].device]
        options = {name: kwargs[name] for name in kwargs if name not in self.outs} if self.outs else kwargs
        key = (a.shape, a.dtype, a.device, setting(), *rest, *options.items())
        return self.routes.get(key) or self.add_route(key, args, options)

    def add_route(self, key: tuple[object, ...], args: tuple[Any, ...], options: dict[str, Any]) -> Route:
        a = args[0]
        route: Route
        try:
            if a.is_cuda and torch._C._get_linalg_preferred_backend() != torch._C._LinalgBackend.Default:
                raise Unserved("the program has chosen a library")
            operator = self.kind(*args, **options)
            name = self.overload.__name__
            route = ServedRoute(name, operator, a, is_forced=self.is_forced, may_compile=self.may_compile)
        except Exception as cause:  # noqa: BLE001 (whatever it is, PyTorch can still compute the call)
            route = Route(UNSUPPORTED, str(cause).encode())
        if len(self.routes) >= _MOST_ROUTES:
            self.routes.clear()
        self.routes[key] = route
        return route

    def take(self, route: ServedRoute, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Results:
        with torch._C.DisableTorchFunction():
            results = route.compute(*args[: self.kind.inputs])
            if self.outs:
                results = deliver(results, tuple(kwargs[name] for name in self.outs))
        _native.note_taken(route.handle)
        return results


# Where a compiled function falls back to eager code, Dynamo would try to compile the kernel and all that it calls.
eval_frame.set_code_exec_strategy(Hook.kernel.__code__, _SKIP)


def _overloads(name: str, kind: type[Operator]) -> list[Any]:
    """Those that can be hooked: none if the operator is not as we know it, or has a kernel where ours would go."""
    packet: Any = getattr(torch.ops.aten, name, None)
    overloads: list[Any] = [getattr(packet, overload, None) for overload in ("default", kind.out_overload)]
    if None in overloads or str(packet.default._schema) != f"aten::{kind.schema}":
        return []
    if any(overload.has_kernel_for_dispatch_key(DispatchKey.BackendSelect) for overload in overloads):
        return []
    return overloads


def install(*, may_compile: bool) -> bool:
    with _installing:
        if _libraries:
            return True
        _backend_of(DispatchKeySet(DispatchKey.CPU))  # what this PyTorch lacks shows now, and not in a call
        known = [(kind, overload) for name, kind in OPERATORS.items() for overload in _overloads(name, kind)]
        for kind, overload in known:
            # A hook costs each call some microseconds and the GIL, so there is none that could take nothing.
            if _native.is_of_interest(f"{BUILD}/{overload.__name__} ".encode()):
                _libraries.append(Hook(kind, overload, may_compile=may_compile).register())
        return bool(known)
