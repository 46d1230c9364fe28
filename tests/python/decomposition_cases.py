"""QR, eigenvalues and the SVD on any library's arrays, judged by their residuals in NumPy's long double."""

import numpy as np
import tilewright
from factorization_cases import adjoint, definite, norm, normal, precise

THRESHOLD = 30  # that of LAPACK's own tests


class Decompositions:
    """A test case adds `put` and `get`, which go from and to NumPy, and what it has time to try."""

    types: tuple[type, ...] = (np.float64,)
    rectangles: tuple[tuple[int, ...], ...] = ((2, 1, 7, 5), (2, 5, 7))

    def assert_near(self, found: np.ndarray, expected: np.ndarray, a: np.ndarray) -> None:
        self.assertEqual(found.shape[-2:], expected.shape[-2:])
        ratio = norm(found - expected) / norm(expected) / max(a.shape[-2:]) / np.finfo(a.dtype).eps
        self.assertLess(ratio.max(), THRESHOLD)

    def assert_orthonormal(self, columns: np.ndarray, a: np.ndarray) -> None:
        self.assertEqual(columns.dtype, a.dtype)
        self.assert_near(adjoint(precise(columns)) @ columns, np.eye(columns.shape[-1]), a)

    def assert_values(self, values: np.ndarray, expected: np.ndarray, a: np.ndarray) -> None:
        self.assertEqual((values.shape, values.dtype), (expected.shape, expected.dtype))
        self.assert_near(values[..., None], expected[..., None], a)

    def each_matrix(self, check: object) -> None:
        for dtype in self.types:
            for shape in self.rectangles:
                with self.subTest(dtype=dtype.__name__, shape=shape):
                    a = normal(*shape, dtype=dtype)
                    given = self.put(a)
                    check(a, given)
                    np.testing.assert_array_equal(self.get(given), a)

    def test_qr_in_each_of_numpys_modes(self) -> None:
        def check(a: np.ndarray, given: object) -> None:
            for mode in ("complete", "reduced"):
                result = tilewright.qr(given, mode)
                self.assertIs(type(result.Q), type(given))
                q, r = map(self.get, result)
                self.assertEqual([q.shape, r.shape], [part.shape for part in np.linalg.qr(a, mode)])
                self.assertFalse(np.tril(r, -1).any())
                self.assert_orthonormal(q, a)
                self.assert_near(precise(q) @ r, a, a)
            np.testing.assert_array_equal(self.get(tilewright.qr(given, "r")), r)
            (h, tau), expected = map(self.get, tilewright.qr(given, "raw")), np.linalg.qr(a, "raw")
            self.assert_near(h, expected[0], a)
            self.assert_values(tau, expected[1], a)

        self.each_matrix(check)

    def test_eigh_reads_one_triangle(self) -> None:
        def check(rectangle: np.ndarray, _: object) -> None:
            a = rectangle @ adjoint(rectangle)
            a, inside = (a + adjoint(a)) / 2, np.tri(a.shape[-1], dtype=bool)
            for uplo, triangle in (("L", inside), ("U", inside.T)):
                stored = self.put(np.where(triangle, a, a.dtype.type(np.nan)))
                values, vectors = map(self.get, tilewright.eigh(stored, uplo))
                self.assert_orthonormal(vectors, a)
                self.assert_near(precise(vectors) * values[..., None, :] @ adjoint(vectors), a, a)
                for found in (values, self.get(tilewright.eigvalsh(stored, UPLO=uplo))):
                    self.assert_values(found, np.linalg.eigvalsh(a), a)

        self.each_matrix(check)

    def test_svd_full_economy_and_values_only(self) -> None:
        def check(a: np.ndarray, given: object) -> None:
            for is_full in (True, False):
                u, s, vh = map(self.get, tilewright.svd(given, is_full))
                expected, k = np.linalg.svd(a, is_full), s.shape[-1]
                self.assertEqual([u.shape, s.shape, vh.shape], [part.shape for part in expected])
                self.assert_orthonormal(u, a)
                self.assert_orthonormal(adjoint(vh), a)
                self.assert_near(precise(u[..., :k]) * s[..., None, :] @ vh[..., :k, :], a, a)
            for found in (s, self.get(tilewright.svd(given, compute_uv=False)), self.get(tilewright.svdvals(given))):
                self.assert_values(found, expected[1], a)

        self.each_matrix(check)

    def test_empty_axes(self) -> None:
        for m, n in ((3, 0), (0, 3)):
            a = self.put(normal(2, m, n))
            q, r = map(self.get, tilewright.qr(a, "complete"))
            u, s, vh = map(self.get, tilewright.svd(a))
            self.assertEqual([r.shape, s.shape], [(2, m, n), (2, 0)])
            for vectors, order in ((q, m), (u, m), (vh, n)):
                np.testing.assert_array_equal(vectors, np.broadcast_to(np.eye(order), (2, order, order)))
        self.assertEqual(
            [tuple(part.shape) for part in tilewright.eigh(self.put(normal(0, 3, 3)))], [(0, 3), (0, 3, 3)]
        )

    def test_out_may_be_strided_or_the_input(self) -> None:
        a = normal(2, 7, 5)
        expected = [self.get(part) for part in tilewright.svd(self.put(a), False)]
        given, whole = self.put(a), self.put(np.full((2, 10), 7.0))
        outs = (given, whole[:, ::2], self.put(np.empty((2, 5, 5))))
        for result, out, wanted in zip(tilewright.svd(given, False, out=outs), outs, expected):
            self.assertIs(result, out)
            np.testing.assert_array_equal(self.get(out), wanted)
        self.assertTrue((self.get(whole)[:, 1::2] == 7).all())

    def test_a_nan_names_its_matrix_and_spares_the_others(self) -> None:
        a = definite(2, 5, 5)
        a[1, 3, 2] = np.nan
        for function in (tilewright.eigvalsh, tilewright.svdvals):
            out = self.put(np.zeros((2, 5)))
            with self.assertRaisesRegex(np.linalg.LinAlgError, r"^a\[1\] did not converge"):
                function(self.put(a), out=out)
            self.assertFalse(self.get(out).any())
            values = self.get(function(self.put(a), check=False))
            self.assert_values(np.sort(values[0]), np.linalg.eigvalsh(a[0]), a)
            self.assertTrue(np.isnan(values[1]).all())

    def test_bad_arguments_are_named(self) -> None:
        a = self.put(normal(5, 5))
        for error, message, call in [
            (np.linalg.LinAlgError, "must be a square", lambda: tilewright.eigh(a[:, :4])),
            (np.linalg.LinAlgError, "must be a matrix", lambda: tilewright.svd(a[0])),
            (TypeError, "a is int64", lambda: tilewright.qr(self.put(np.ones((2, 2), np.int64)))),
            (ValueError, "mode is 'full'", lambda: tilewright.qr(a, "full")),
            (ValueError, "UPLO is 'lower'", lambda: tilewright.eigvalsh(a, "lower")),
            (TypeError, "tuple of 3", lambda: tilewright.svd(a, out=(a, a))),
            (ValueError, "out has the shape", lambda: tilewright.eigh(a, out=(a, a))),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                call()
