"""What the tests of factorizations on a GPU share: the drop-in, its log, matrices and references."""

import json
import os
import sys
import tempfile
import unittest
from contextlib import contextmanager
from importlib.util import find_spec
from subprocess import run

SKIPPED = 77
TYPES = ("float32", "float64", "complex64", "complex128")


def restart_under_drop_in(*packages):
    """Runs this script again with every call taken, or ends it as skipped."""
    if not all(map(find_spec, packages)) or not os.path.exists("/dev/nvidiactl"):
        sys.exit(SKIPPED)
    preloads = ":".join([os.environ["DROP_IN"], *os.environ.get("ALSO_PRELOAD", "").split()])
    if os.environ.get("LD_PRELOAD") == preloads:
        return
    with tempfile.NamedTemporaryFile() as log:
        variables = {"LD_PRELOAD": preloads, "TILEWRIGHT_FORWARD": "never", "TILEWRIGHT_LOG": log.name}
        sys.exit(run([sys.executable, *sys.argv], env=os.environ | variables, check=False).returncode)


restart_under_drop_in("numpy", "cupy", "torch")
import numpy as np


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def extended(a):
    return a.astype(np.clongdouble if np.iscomplexobj(a) else np.longdouble)


def widened(a):
    return a.astype(np.result_type(a, np.float64))


def solution(a, b):
    """Solved in double precision, and refined in extended precision."""
    wide = widened(a)
    x = extended(np.linalg.solve(wide, b))
    return x + np.linalg.solve(wide, (b - extended(a) @ x).astype(wide.dtype))


def inverse(a):
    return solution(a, np.broadcast_to(np.eye(a.shape[-1]), a.shape))


def product_of_factors(lu, pivots):
    """The matrix whose LU factors and pivots, in LAPACK's form, these are."""
    steps = pivots.shape[-1]
    lower = np.tril(extended(lu), -1)[..., :steps] + np.eye(lu.shape[-2], steps)
    product = lower @ np.triu(extended(lu))[..., :steps, :]
    for entry in np.ndindex(lu.shape[:-2]):
        for row in reversed(range(steps)):
            rows = [row, pivots[entry][row] - 1]
            product[entry][rows] = product[entry][rows[::-1]]
    return product


class SolverTest(unittest.TestCase):
    """Its subclasses run once for each type, by way of `in_each_type`."""

    dtype = ""

    def setUp(self):
        self.generator = np.random.default_rng(1)

    def random(self, *shape):
        real, imaginary = self.generator.uniform(-1, 1, (2, *shape))
        return (real + 1j * imaginary if "complex" in self.dtype else real).astype(self.dtype)

    def general(self, *shape):
        """Well conditioned, and in need of interchanges."""
        a = self.random(*shape) / (2 * max(shape[-2:]) ** 0.5) + 2 * np.eye(*shape[-2:])
        rows = self.generator.random(shape[:-1]).argsort()
        return np.take_along_axis(a, rows[..., None], -2).astype(self.dtype)

    def definite(self, *shape):
        a = self.random(*shape) / (4 * shape[-1] ** 0.5) + np.eye(shape[-1])
        return (a + adjoint(a)).astype(self.dtype)

    def assert_close(self, result, reference):
        self.assertEqual(result.shape, reference.shape)
        roundings = np.abs(result - reference).max() / np.abs(reference).max() / np.finfo(self.dtype).eps
        self.assertLess(roundings, 4 * max(reference.shape[-2:]) ** 0.5)

    def hermitian(self, *shape):
        a = self.random(*shape)
        return a + adjoint(a)

    def assert_within_threshold(self, error, scale, order):
        """As LAPACK's testers judge: in 1-norms, at most 30 roundings for each row."""
        norm = np.abs(error).sum(-2).max(-1)
        self.assertTrue(np.all(norm <= 30 * order * np.finfo(self.dtype).eps * scale), norm / scale)

    def assert_factored(self, product, a):
        self.assert_within_threshold(product - a, np.abs(a).sum(-2).max(-1), max(a.shape[-2:]))

    def assert_orthonormal(self, q):
        self.assert_within_threshold(adjoint(widened(q)) @ q - np.eye(q.shape[-1]), 1, q.shape[-2])

    def assert_values(self, values, reference):
        self.assertEqual(values.shape, reference.shape)
        error = (values - reference)[..., None, :]
        self.assert_within_threshold(error, np.abs(reference).max(-1), max(reference.shape[-1], 4))

    def assert_qr(self, q, r, a):
        self.assert_orthonormal(q)
        self.assert_factored(widened(q) @ np.triu(r), a)

    def assert_eigh(self, values, vectors, a):
        self.assert_values(values, np.linalg.eigvalsh(widened(a)))
        if vectors is not None:
            self.assert_orthonormal(vectors)
            self.assert_factored(widened(vectors) * values[..., None, :] @ adjoint(vectors), a)

    def assert_svd(self, u, values, vh, a):
        self.assert_values(values, np.linalg.svd(widened(a), compute_uv=False))
        if u is not None:
            self.assert_orthonormal(u)
            self.assert_orthonormal(adjoint(vh))
            order = values.shape[-1]
            self.assert_factored(widened(u[..., :order]) * values[..., None, :] @ vh[..., :order, :], a)

    @contextmanager
    def logged(self):
        """Gives a list, which afterwards holds the log's new lines."""
        path = os.environ["TILEWRIGHT_LOG"]
        start = os.path.getsize(path)
        lines = []
        yield lines
        with open(path) as log:
            log.seek(start)
            lines.extend(map(json.loads, log))

    @contextmanager
    def taken(self, *operations):
        """Our kernels must run each of these operations, and every other call too."""
        with self.logged() as lines:
            yield
        self.assertEqual([line for line in lines if line["kernel"] is None], [])
        self.assertLessEqual(set(operations), {line["op"] for line in lines})


def in_each_type(*tests):
    """A `load_tests` for unittest. `-k float64` then picks one type."""

    def load_tests(loader, *_):
        typed = (type(f"{test.__name__}_{dtype}", (test,), {"dtype": dtype}) for test in tests for dtype in TYPES)
        return unittest.TestSuite(map(loader.loadTestsFromTestCase, typed))

    return load_tests
