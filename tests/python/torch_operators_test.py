"""PyTorch's own samples, error inputs and gradient checks, with every call that the plug-in can take on our kernels.

It runs on the CPU, and on CUDA where there is a GPU. The arguments may name devices and dtypes: `cuda float64`.
"""

import contextlib
import json
import os
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

SKIPPED = 77
FOLDER = tempfile.TemporaryDirectory()
LOG = Path(FOLDER.name) / "log"
LOG.touch()
os.environ.update(TILEWRIGHT_FORWARD="never", TILEWRIGHT_LOG=str(LOG))
try:
    import torch
    from torch.testing._internal.opinfo.definitions.linalg import op_db  # it needs expecttest
except ImportError:
    sys.exit(SKIPPED)

import tilewright

assert tilewright.torch.enable()
from tilewright_torch import _hooks, _operators

NAMES = ["svd", "svdvals", "eigh", "eigvalsh", "qr"]
NAMES += [name + suffix for name in ("cholesky", "lu_factor", "solve", "inv") for suffix in ("", "_ex")]
OPERATORS = [op for op in op_db if op.name.removeprefix("linalg.") in NAMES]
PRESENT = ["cpu"] + ["cuda"] * torch.cuda.is_available()
DEVICES = [name for name in PRESENT if name in sys.argv] or PRESENT
TYPES = {str(dtype).removeprefix("torch."): dtype for dtype in _operators.TYPES}
DTYPES = [dtype for name, dtype in TYPES.items() if name in sys.argv] or list(TYPES.values())


@contextlib.contextmanager
def pytorch_alone() -> Iterator[None]:
    with mock.patch.object(_hooks._thread, "is_in_pytorch", True):
        yield


def tensors(result: object) -> list[torch.Tensor]:
    return [result] if isinstance(result, torch.Tensor) else list(result)


def invariants(name: str, result: object) -> list[torch.Tensor]:
    """Vectors are unique only up to a phase, and those that complete a basis not even so."""
    if name == "linalg.svd":
        u, s, vh = result
        return [s, u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], u.mH @ u, vh @ vh.mH]
    if name == "linalg.eigh":
        w, v = result
        return [w, v * w[..., None, :] @ v.mH, v.mH @ v]
    if name.startswith("linalg.lu_factor") and result[0].is_cuda and result[0].is_complex():
        # NVIDIA's complex pivots are not always LAPACK's, which ours are.
        permutation, lower, upper = torch.lu_unpack(*result[:2])
        return [permutation @ lower @ upper, *result[2:]]
    return tensors(result)


def layouts(result: object) -> list[tuple]:
    return [(tensor.shape, tensor.stride(), tensor.dtype, tensor.device) for tensor in tensors(result)]


def outcome(call: Callable[[], object]) -> object:
    """The error, or the failures in `info`, or else whether the results are finite."""
    try:
        result = call()
        if hasattr(result, "info") and result.info.any():
            return result.info.tolist()
        return all(tensor.isfinite().all() for tensor in tensors(result))
    except Exception as error:  # noqa: BLE001
        return type(error), str(error)


class Case(unittest.TestCase):
    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        """The log must show calls within, and none that was forwarded."""
        with LOG.open() as log:
            log.seek(0, os.SEEK_END)
            yield
            calls = [json.loads(line) for line in log]
        self.assertTrue(calls)
        self.assertEqual({call["reason"] for call in calls if call["kernel"] is None}, set())

    def assert_close(self, found: list[torch.Tensor], expected: list[torch.Tensor]) -> None:
        for one, other in zip(found, expected, strict=True):
            if one.dtype == torch.int32:
                self.assertTrue(torch.equal(one, other))
            else:  # the samples' matrices have condition numbers of up to a few hundred
                self.assertLessEqual((one - other).norm(), 1000 * torch.finfo(one.dtype).eps * other.norm())

    def each_operator(self, check: Callable, dtypes: list[torch.dtype] = DTYPES) -> None:
        self.assertEqual(len(OPERATORS), len(NAMES))
        for op in OPERATORS:
            for device in DEVICES:
                for dtype in dtypes:
                    with self.subTest(op.name, device=device, dtype=dtype), self.taken():
                        check(op, device, dtype)


class OpInfo(Case):
    def test_samples_have_pytorchs_values_shapes_and_strides(self) -> None:
        def check(op: object, device: str, dtype: torch.dtype) -> None:
            for plain in op.sample_inputs(device, dtype):
                for sample in (plain, plain.noncontiguous()):
                    before = sample.input.clone()
                    found = op(sample.input, *sample.args, **sample.kwargs)
                    self.assertTrue(torch.equal(sample.input, before))
                    with pytorch_alone():
                        expected = op(sample.input, *sample.args, **sample.kwargs)
                    self.assertEqual(layouts(found), layouts(expected))
                    self.assert_close(invariants(op.name, found), invariants(op.name, expected))

        self.each_operator(check)

    def test_outputs_are_resized_or_keep_their_strides(self) -> None:
        def check(op: object, device: str, dtype: torch.dtype) -> None:
            for sample in op.sample_inputs(device, dtype):
                expected = tensors(op(sample.input, *sample.args, **sample.kwargs))
                for make in (lambda x: x.new_empty(0), lambda x: x.new_empty((*x.shape, 2))[..., 0]):
                    outs, theirs = ([make(result) for result in expected] for _ in range(2))
                    op(sample.input, *sample.args, **sample.kwargs, out=outs[0] if len(outs) == 1 else tuple(outs))
                    with pytorch_alone():
                        op(
                            sample.input,
                            *sample.args,
                            **sample.kwargs,
                            out=theirs[0] if len(outs) == 1 else tuple(theirs),
                        )
                    self.assertEqual(layouts(outs), layouts(theirs))
                    self.assertTrue(all(map(torch.equal, outs, expected)))

        self.each_operator(check)

    def test_gradients_forward_backward_and_of_second_order(self) -> None:
        def check(op: object, device: str, dtype: torch.dtype) -> None:
            for sample in op.sample_inputs(device, dtype, requires_grad=True):
                inputs = [sample.input, *(one for one in sample.args if isinstance(one, torch.Tensor))]

                def function(*given: torch.Tensor, sample: object = sample) -> tuple:
                    result = op.gradcheck_wrapper(op.get_op(), *given, *sample.args[len(given) - 1 :], **sample.kwargs)
                    return tuple(tensors(sample.output_process_fn_grad(result)))

                options = {"fast_mode": True, "check_batched_grad": op.check_batched_grad}
                torch.autograd.gradcheck(function, inputs, check_forward_ad=op.supports_forward_ad, **options)
                torch.autograd.gradgradcheck(function, inputs, fast_mode=True)

        self.each_operator(check, [dtype for dtype in DTYPES if dtype.to_real() == torch.float64])

    def test_error_inputs(self) -> None:
        """PyTorch lists few for these operators, so each also gets what no operator takes."""
        for device in DEVICES:
            good = torch.eye(5, dtype=DTYPES[0], device=device).repeat(2, 1, 1)
            singular, nan = good.clone(), good.clone()
            singular[1, 3, 3], nan[1, 2, 2] = 0, torch.nan
            bad = [good[0, 0], good[..., :4], good.real.half(), good.real.long(), good.to_sparse(), singular, nan]
            for op in OPERATORS:
                listed = [one.sample_input for one in op.error_inputs(device)] if op.error_inputs_func else []
                calls = [((one.input, *one.args), one.kwargs) for one in listed]
                b = [good[..., :3]] * ("solve" in op.name)
                calls += [((a, *b), {}) for a in bad]
                calls += [((singular, *b), {"check_errors": True})] * op.name.endswith("_ex")
                calls += [((good, wrong), {}) for wrong in (good[:, :4], good.real.long(), good.repeat(2, 1, 1)) if b]
                calls += [((good, "X"), {})] * (op.name in ("linalg.eigh", "linalg.qr"))
                with pytorch_alone():
                    outs = tuple(result.bool() for result in tensors(op(good, *b)))
                calls += [((good, *b), {"out": outs if len(outs) > 1 else outs[0]})]
                for number, (args, kwargs) in enumerate(calls):
                    with self.subTest(op.name, device=device, number=number):
                        found = outcome(lambda op=op, args=args, kwargs=kwargs: op(*args, **kwargs))
                        with pytorch_alone():
                            self.assertEqual(
                                found, outcome(lambda op=op, args=args, kwargs=kwargs: op(*args, **kwargs))
                            )

    def test_a_pivot_of_nan_gets_pytorchs_own_info(self) -> None:
        for device in DEVICES:
            a = torch.eye(5, device=device).repeat(3, 1, 1)
            a[1, 3, 3] = torch.nan
            for matrices in (a, a[1]):
                with pytorch_alone():
                    expected = torch.linalg.cholesky_ex(matrices).info.tolist()
                self.assertEqual(torch.linalg.cholesky_ex(matrices).info.tolist(), expected)

    def test_a_negative_pivot_is_reported_though_a_nan_follows(self) -> None:
        for device in DEVICES:
            a = torch.eye(5, device=device).repeat(3, 1, 1)
            a[1, 1, 1], a[1, 3, 3] = -1, torch.nan
            self.assertEqual(torch.linalg.cholesky_ex(a).info.tolist(), [0, 2, 0])


def everything(a: torch.Tensor) -> list[torch.Tensor]:
    """Each operator once, with results that are unique."""
    linalg = torch.linalg
    definite = a @ a.mH + torch.eye(a.shape[-1], device=a.device)
    return [
        *invariants("linalg.svd", linalg.svd(a)),
        *invariants("linalg.eigh", linalg.eigh(definite)),
        *linalg.qr(a),
        linalg.cholesky(definite),
        linalg.lu_factor(a)[0],
        linalg.solve(definite, a[..., :3]),
        linalg.inv(definite),
    ]


class Transforms(Case):
    def check(self, function: Callable, reference: Callable = everything) -> None:
        for device in DEVICES:
            a = torch.randn(2, 5, 5, dtype=DTYPES[-1], device=device, generator=torch.Generator(device).manual_seed(1))
            with pytorch_alone():
                expected = reference(a)
            with self.subTest(device), self.taken():
                self.assert_close(list(function(a)), expected)

    def test_vmap(self) -> None:
        self.check(torch.vmap(everything))

    def test_compile(self) -> None:
        for dynamic in (False, True):
            torch.compiler.reset()
            self.check(torch.compile(everything, backend="aot_eager", fullgraph=True, dynamic=dynamic))

    def test_inductor_finds_the_strides_that_it_expects(self) -> None:
        def function(a: torch.Tensor) -> list[torch.Tensor]:
            return [torch.linalg.svd(a)[1], *torch.linalg.qr(a), torch.linalg.inv_ex(a)[0]]

        self.check(torch.compile(function, fullgraph=True), function)

    def test_dynamo_leaves_the_kernel_alone_in_code_that_it_skips(self) -> None:
        graphs = []

        def backend(graph: object, _: object) -> object:
            graphs.append(graph)
            return graph

        skipped = torch.compiler.disable(lambda a: torch.linalg.qr(a), recursive=False)
        self.check(torch.compile(lambda a: skipped(a), backend=backend), lambda a: list(torch.linalg.qr(a)))
        self.assertEqual(graphs, [])

    def test_inference_mode_conjugate_views_and_subclasses(self) -> None:
        class Marked(torch.Tensor):
            pass

        self.check(torch.inference_mode()(everything))
        self.check(lambda a: everything(a.conj().resolve_conj().conj()))
        self.check(lambda a: everything(a.as_subclass(Marked)))
        self.assertIs(type(torch.linalg.inv(torch.eye(5, dtype=DTYPES[-1]).as_subclass(Marked))), Marked)

    def test_meta_tensors_pass_through(self) -> None:
        self.assertEqual(torch.linalg.svd(torch.empty(2, 7, 5, device="meta")).Vh.shape, (2, 5, 5))

    def test_threads_get_their_own_results(self) -> None:
        inputs = [torch.randn(2, 5, 5, dtype=DTYPES[-1], device=DEVICES[-1]) for _ in range(4)]
        results = {}
        threads = [threading.Thread(target=lambda a=a: results.update({a: everything(a)})) for a in inputs]
        with self.taken():
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        for a in inputs:
            self.assertTrue(all(map(torch.equal, results[a], everything(a))))

    def test_vh_by_rows_as_on_a_gpu(self) -> None:
        with mock.patch.object(_operators.Svd, "wants_vh_by_rows", lambda *_: True):
            for dtype in DTYPES:
                for shape, is_full in (((7, 3, 5), False), ((7, 3, 5), True), ((7, 5, 3), False)):
                    a = torch.randn(shape, dtype=dtype)
                    with self.taken():
                        found = torch.linalg.svd(a, is_full)
                    with pytorch_alone():
                        expected = torch.linalg.svd(a, is_full)
                    self.assertTrue(found.Vh.is_contiguous())
                    self.assert_close(invariants("linalg.svd", found), invariants("linalg.svd", expected))

    @unittest.skipUnless("cuda" in DEVICES, "there is no GPU")
    def test_a_graph_captures_and_replays(self) -> None:
        def function(a: torch.Tensor) -> list[torch.Tensor]:
            linalg = torch.linalg
            return [linalg.cholesky_ex(a @ a.mH)[0], linalg.solve_ex(a, a.mH)[0], linalg.inv_ex(a)[0], *linalg.qr(a)]

        a = torch.randn(20, 50, 50, dtype=DTYPES[-1], device="cuda")
        function(a)
        with self.taken(), torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            results = function(a)
        a.normal_()
        graph.replay()
        self.assertTrue(all(map(torch.equal, results, function(a))))


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word not in [*TYPES, *PRESENT]])
