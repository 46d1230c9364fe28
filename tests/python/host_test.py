"""The package on NumPy arrays. Small integers make every result exact."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import tilewright

SKIPPED = 77
try:
    import numpy as np
    from decomposition_cases import Decompositions
    from factorization_cases import Factorizations, definite
except ImportError:
    sys.exit(SKIPPED)

RANDOM = np.random.default_rng(1)


def integers(*shape: int, dtype: type = np.float32) -> np.ndarray:
    return RANDOM.integers(-4, 5, shape).astype(dtype)


class Foreign:
    """An array of a library that the package has never heard of."""

    def __init__(self, array: np.ndarray) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Case(unittest.TestCase):
    def assert_same(self, got: np.ndarray, expected: np.ndarray) -> None:
        self.assertEqual((got.shape, got.dtype), (expected.shape, expected.dtype))
        np.testing.assert_array_equal(got, expected)


class Matmul(Case):
    def check(self, a: np.ndarray, b: np.ndarray) -> None:
        with self.subTest(a=(a.shape, a.strides), b=(b.shape, b.strides)):
            self.assert_same(tilewright.matmul(a, b), a @ b)

    def test_types(self) -> None:
        self.check(integers(5, 7, dtype=np.float16), integers(7, 3, dtype=np.float16))
        self.check(integers(5, 7, dtype=np.float64), integers(7, 3, dtype=np.float64))
        self.check(integers(5, 7) + 1j * integers(5, 7), integers(7, 3) + 1j * integers(7, 3))

    def test_any_strides(self) -> None:
        for a in (integers(5, 7), integers(7, 5).T, integers(9, 9)[1:6, 2:], integers(10, 14)[::-2, ::2]):
            self.check(a, integers(7, 3))
            self.check(integers(3, 5), a)

    def test_a_matrix_times_its_own_transpose(self) -> None:
        for a in (integers(5, 7), integers(10, 14)[::-2, ::2], integers(1, 7), integers(2, 5, 7)):
            self.check(a, a.swapaxes(-1, -2))
            self.check(a.swapaxes(-1, -2), a)

    def test_vectors_batches_and_empty_axes(self) -> None:
        for first, second in [
            ((7,), (7,)),
            ((7,), (2, 7, 3)),
            ((2, 5, 7), (7,)),
            ((2, 4, 5, 7), (2, 4, 7, 3)),
            ((2, 1, 5, 7), (4, 7, 3)),
            ((0, 5, 7), (7, 3)),
            ((5, 0), (0, 3)),
        ]:
            self.check(integers(*first), integers(*second))

    def test_out_is_written_and_nothing_beside_it(self) -> None:
        a, b = integers(5, 7), integers(7, 3)
        for order, place in (("C", np.s_[1:6, ::3]), ("F", np.s_[2:7, 1:4])):
            whole = np.full((8, 9), np.nan, np.float32, order)
            expected = whole.copy()
            expected[place] = a @ b
            out = whole[place]
            self.assertIs(tilewright.matmul(a, b, out=out), out)
            self.assert_same(whole, expected)

    def test_arrays_that_numpys_dlpack_refuses(self) -> None:
        a, b = integers(5, 7), integers(7, 3)
        records = np.zeros((5, 7), [("tag", "u1"), ("value", "f4")])
        records["value"] = a
        unaligned = np.frombuffer(b"x" + a.tobytes(), np.float32, offset=1).reshape(5, 7)
        for same in (
            np.frombuffer(a.tobytes(), np.float32).reshape(5, 7),
            records["value"],
            unaligned,
            a.astype(">f4"),
        ):
            self.assert_same(tilewright.matmul(same, b), a @ b)
        self.check(np.broadcast_to(a[0], (5, 7)), b)
        tilewright.matmul(a, b, out=records["value"][:, :3])
        self.assert_same(records["value"], np.hstack([a @ b, a[:, 3:]]))
        self.assertFalse(records["tag"].any())

    def test_other_libraries_get_a_numpy_array(self) -> None:
        a, b = integers(5, 7), integers(7, 3)
        self.assert_same(tilewright.matmul(Foreign(a), Foreign(b)), a @ b)

    def test_bad_arguments_are_named(self) -> None:
        a = integers(4, 4)
        before = a.copy()
        for error, message, arguments, options in [
            (TypeError, "b is a list", (a, [1]), {}),
            (TypeError, "float32 and b is float64", (a, a.astype(float)), {}),
            (TypeError, "a is int32", (a.astype(np.int32),) * 2, {}),
            (TypeError, "out is float64", (a, a), {"out": np.empty((4, 4))}),
            (ValueError, r"shapes \(4, 4\) and \(3, 4\)", (a, a[:3]), {}),
            (ValueError, "do not broadcast", (integers(2, 4, 4), integers(3, 4, 4)), {}),
            (ValueError, "at least one axis", (a, np.ones((), np.float32)), {}),
            (ValueError, "out has the shape", (a, a), {"out": integers(4, 5)}),
            (ValueError, "out overlaps a", (a, a), {"out": a}),
            (ValueError, "out is read-only", (a, a), {"out": np.frombuffer(bytes(64), np.float32).reshape(4, 4)}),
            (ValueError, "overlaps itself", (a, a), {"out": np.lib.stride_tricks.as_strided(a + 0, (4, 4), (4, 4))}),
            (TypeError, "masked array", (a, np.ma.masked_less(a, 0)), {}),
            (TypeError, "a is object", (a.astype(object),) * 2, {}),
            (ValueError, "stream is for", (a, a), {"stream": 5}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                tilewright.matmul(*arguments, **options)
        self.assert_same(a, before)


class SolveTriangular(Case):
    @staticmethod
    def triangles(*batch: int, lower: bool) -> tuple[np.ndarray, np.ndarray]:
        """A triangle, and the same with NaN where it must not be read."""
        inside = np.tri(5, dtype=bool) if lower else np.tri(5, dtype=bool).T
        values = np.where(np.eye(5, dtype=bool), np.float32(2), integers(*batch, 5, 5))
        return values * inside, np.where(inside, values, np.float32(np.nan))

    def test_sides_triangles_and_layouts(self) -> None:
        for left, lower, order in [(True, True, "C"), (True, False, "F"), (False, False, "C")]:
            with self.subTest(left=left, lower=lower, order=order):
                a, stored = self.triangles(lower=lower)
                x = integers(5, 3) if left else integers(3, 5)
                b = a @ x if left else x @ a
                before = b.copy()
                self.assert_same(tilewright.solve_triangular(stored.copy(order), b, lower=lower, left=left), x)
                self.assert_same(b, before)

    def test_in_place_with_a_unit_diagonal(self) -> None:
        a, stored = self.triangles(lower=True)
        x = integers(5, 3)
        b = a @ x - x
        tilewright.solve_triangular(stored, b, lower=True, unit_diagonal=True, out=b)
        self.assert_same(b, x)

    def test_one_vector_for_a_batch(self) -> None:
        a, stored = self.triangles(2, lower=True)
        b = integers(5)
        self.assert_same((a @ tilewright.solve_triangular(stored, b, lower=True)[..., None])[..., 0], np.stack([b, b]))

    def test_bad_arguments_are_named(self) -> None:
        with self.assertRaisesRegex(ValueError, r"end in \(5, 5\)"):
            tilewright.solve_triangular(integers(4, 4), integers(5, 4))
        with self.assertRaisesRegex(TypeError, "cannot solve in float16"):
            tilewright.solve_triangular(*[integers(4, 4, dtype=np.float16)] * 2)


class NumpyFactorizations(Factorizations, Case):
    put = get = staticmethod(np.array)

    def test_a_complex_batch(self) -> None:
        self.types, self.shapes = (np.complex64,), ((2, 5, 5),)
        self.test_cholesky_reads_one_triangle_and_clears_the_other()
        self.test_solves_and_inverses()

    def test_any_strides_byte_order_and_library(self) -> None:
        a = definite(5, 5)
        for function in (tilewright.cholesky, tilewright.inv):
            for same in (a[::-1, ::-1].copy()[::-1, ::-1], a.astype(">f8"), Foreign(a)):
                self.assert_same(function(same), function(a))
            out = np.zeros((5, 5), ">f8")
            np.testing.assert_array_equal(function(a, out=out), function(a))
        with self.assertRaisesRegex(ValueError, "read-only"):
            tilewright.inv(a, out=np.broadcast_to(a, (5, 5)))


@unittest.skipUnless(find_spec("torch"), "PyTorch is not installed")
class PyTorchFactorizations(Factorizations, Case):
    get = staticmethod(lambda tensor: tensor.numpy())
    put = staticmethod(lambda array: import_module("torch").tensor(array))


class NumpyDecompositions(Decompositions, Case):
    put = get = staticmethod(np.array)


@unittest.skipUnless(find_spec("torch"), "PyTorch is not installed")
class PyTorchDecompositions(Decompositions, Case):
    types, rectangles = (np.float32, np.complex128), ((3, 7, 5), (40, 70))
    get, put = map(staticmethod, (PyTorchFactorizations.get, PyTorchFactorizations.put))


@unittest.skipUnless(find_spec("torch"), "PyTorch is not installed")
class PyTorch(unittest.TestCase):
    def test_autograd_learns_of_a_write(self) -> None:
        import torch

        for write in (tilewright.matmul, tilewright.solve_triangular, tilewright.solve):
            w, x = torch.ones(3, 3, requires_grad=True), torch.ones(3, 3)
            loss = (w * x).sum()
            write(torch.eye(3), torch.full((3, 3), 2.0), out=x)
            self.assertTrue(x.eq(2).all())
            with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
                loss.backward()

    def test_what_dlpack_cannot_carry_is_refused(self) -> None:
        import torch

        z = torch.ones(2, 2, dtype=torch.complex64)
        for tensor in (torch.ones(2, 2, requires_grad=True), z.conj(), z.conj().imag):
            with self.assertRaises((BufferError, RuntimeError)):
                tilewright.matmul(tensor, tensor)


@unittest.skipUnless(find_spec("jax"), "JAX is not installed")
class Jax(unittest.TestCase):
    def test_arrays_are_read_and_never_written(self) -> None:
        program = """if True:
            import jax.numpy as jnp, tilewright
            a, out = jnp.ones((2, 2), jnp.bfloat16), jnp.zeros((2, 2))
            print(tilewright.matmul(a, a).astype(float).sum())
            try:
                tilewright.matmul(a, a, out=out)
            except ValueError as error:
                print(error, out.sum())
        """  # in a process of its own, since other tests fork, which JAX's threads do not survive
        variables = {**os.environ, "JAX_PLATFORMS": "cpu"}
        printed = subprocess.check_output([sys.executable, "-c", program], env=variables, text=True)
        self.assertEqual(printed, "8.0\nout is read-only 0.0\n")


class Process(unittest.TestCase):
    def test_ctrl_c_still_reaches_python(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        tilewright.matmul(integers(5, 7), integers(7, 3))
        with self.assertRaises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    def test_a_forked_child_computes_too(self) -> None:
        a = integers(5, 5)
        expected = tilewright.matmul(a, a)
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(0 if (tilewright.matmul(a, a) == expected).all() else 1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_a_process_that_a_compiler_could_not_run_in(self) -> None:
        for change in [
            "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
            "os.environ['PATH'] = '/nowhere'",
            "resource.setrlimit(resource.RLIMIT_FSIZE, (300 << 10, 300 << 10))",
        ]:
            program = f"""if True:
                import os, resource, signal, numpy, tilewright
                {change}
                a = numpy.ones((300, 300))
                print(numpy.unique(tilewright.matmul(a, a)), 'libpocl' in open('/proc/self/maps').read())
            """
            with self.subTest(change), tempfile.TemporaryDirectory() as folder:
                variables = {**os.environ, "POCL_CACHE_DIR": folder, "TILEWRIGHT_STORE": f"{folder}/store.db"}
                output = subprocess.check_output([sys.executable, "-c", program], env=variables, text=True)
                self.assertEqual(output, "[300.] False\n")

    def test_a_product_with_a_vector_is_a_gemv(self) -> None:
        program = (
            "import numpy, tilewright; a = numpy.arange(6.0).reshape(2, 3); "
            "print(tilewright.matmul(a, a[1]), tilewright.matmul(a[:, 1], a), tilewright.matmul(a[0], a[1]))"
        )
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "log"
            variables = {**os.environ, "TILEWRIGHT_LOG": str(log)}
            output = subprocess.check_output([sys.executable, "-c", program], env=variables, text=True)
            self.assertEqual(output, "[14. 50.] [12. 17. 22.] 14.0\n")
            self.assertEqual([json.loads(line)["op"] for line in log.read_text().splitlines()], ["gemv"] * 3)

    def test_numpy_computes_once_the_helper_is_lost(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            layer = Path(tilewright.__file__).parent / "lib" / "libfaulty_layer.so"
            log = Path(folder) / "log"
            faults = {"OPENCL_LAYERS": str(layer), "LAUNCHES_LEFT": "0", "TILEWRIGHT_DEVICE": "opencl:0"}
            variables = {**os.environ, **faults, "TILEWRIGHT_LOG": str(log)}
            suites = ["Matmul", "SolveTriangular", "NumpyFactorizations", "NumpyDecompositions"]
            subprocess.run([sys.executable, __file__, "-q", *suites], env=variables, check=True)
            self.assertEqual({json.loads(line)["kernel"] for line in log.read_text().splitlines()}, {None})

    def test_run_offers_the_plug_in_to_pytorch_alone(self) -> None:
        """Any library stands in for PyTorch's own. Its entry point is loaded as `import torch` does it."""
        program = """if True:
            import contextlib, os, sys
            from importlib.metadata import entry_points
            sys.path.insert(0, sys.argv[1])
            for package in ("other", "torch"):
                with contextlib.suppress(ImportError):
                    __import__(package + "._C")
                sys.modules[package] = None
                print([(entry.name, entry.load()()) for entry in entry_points(group="torch.backends")])
            print(os.environ.get("PYTHONPATH"), os.path.basename(sys.path[-1]))
        """
        package = Path(tilewright.__file__).parent
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        with tempfile.TemporaryDirectory() as folder:
            for name in ("other", "torch"):
                Path(folder, name).mkdir()
                Path(folder, name, "__init__.py").touch()
                Path(folder, name, "_C.so").write_bytes((package / "lib" / "libtilewright_dlsym.so").read_bytes())
            command = [package / "bin" / "tilewright", "run", "--", sys.executable, "-c", program, folder]
            output = subprocess.check_output(command, env=variables, text=True)
        self.assertEqual(output, "[]\n[('tilewright', None)]\nNone tilewright-torch\n")

    def test_the_command_records_the_packages_calls(self) -> None:
        program = "import numpy, tilewright; tilewright.matmul(numpy.ones((5, 7)), numpy.ones((7, 3)))"
        with tempfile.TemporaryDirectory() as folder:
            tune = ["tune", "--budget", "0.001", "--json", "-", "--store", str(Path(folder) / "store.db")]
            command = [sys.executable, "-m", "tilewright", *tune, "--", sys.executable, "-c", program]
            (result,) = json.loads(subprocess.check_output(command))["results"]
        self.assertEqual([result[key] for key in ("group", "type", "m", "n", "k")], ["Python", "f64", 3, 5, 7])


if __name__ == "__main__":
    unittest.main()
