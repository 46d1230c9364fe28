"""The factorizations on any library's arrays, against references in NumPy's long double."""

import warnings

import numpy as np
import tilewright

RANDOM = np.random.default_rng(2)


def normal(*shape: int, dtype: type = np.float64) -> np.ndarray:
    values = RANDOM.standard_normal(shape) + 1j * RANDOM.standard_normal(shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def adjoint(a: np.ndarray) -> np.ndarray:
    return a.conj().swapaxes(-1, -2)


def definite(*shape: int, dtype: type = np.float64) -> np.ndarray:
    root = normal(*shape, dtype=np.result_type(dtype, np.float64).type)
    a = root @ adjoint(root) + np.eye(shape[-1])
    return ((a + adjoint(a)) / 2).astype(dtype)


def precise(a: np.ndarray) -> np.ndarray:
    return a.astype(np.result_type(a, np.longdouble))


def norm(a: np.ndarray) -> np.ndarray:
    return abs(a).sum(axis=-2).max(axis=-1)


class Factorizations:
    """A test case adds `put` and `get`, which go from and to NumPy, and what it has time to try."""

    types: tuple[type, ...] = (np.float64,)
    shapes: tuple[tuple[int, ...], ...] = ((2, 3, 5, 5), (70, 70))

    def assert_small(self, residual: np.ndarray, scale: np.ndarray, dtype: np.dtype) -> None:
        """LAPACK's own tests allow 30 times this."""
        self.assertLess((norm(residual) / scale).max(), residual.shape[-2] * np.finfo(dtype).eps)

    def assert_solves(self, a: np.ndarray, x: object, b: np.ndarray) -> None:
        found = self.get(x)
        self.assertEqual(found.dtype, a.dtype)
        self.assert_small(precise(a) @ precise(found) - b, norm(a) * norm(found), a.dtype)

    def each_kind(self, check: object) -> None:
        for dtype in self.types:
            for shape in self.shapes:
                with self.subTest(dtype=dtype.__name__, shape=shape):
                    check(shape, dtype)

    def test_cholesky_reads_one_triangle_and_clears_the_other(self) -> None:
        def check(shape: tuple[int, ...], dtype: type) -> None:
            a, inside = definite(*shape, dtype=dtype), np.tri(shape[-1], dtype=bool)
            for upper in (False, True):
                stored = np.where(inside.T if upper else inside, a, dtype(np.nan))
                factor = self.get(tilewright.cholesky(self.put(stored), upper=upper))
                lower = precise(adjoint(factor) if upper else factor)
                self.assertFalse(np.triu(lower, 1).any())
                self.assert_small(lower @ adjoint(lower) - a, norm(a), a.dtype)

        self.each_kind(check)

    def test_solves_and_inverses(self) -> None:
        def check(shape: tuple[int, ...], dtype: type) -> None:
            a, b = normal(*shape, dtype=dtype), normal(*shape[:-1], 3, dtype=dtype)
            given, sides = self.put(a), self.put(b)
            x = tilewright.solve(given, sides)
            self.assertIs(type(x), type(given))
            self.assert_solves(a, x, b)
            self.assert_solves(adjoint(a), self.put(adjoint(self.get(tilewright.inv(given)))), np.eye(shape[-1]))
            factors = tilewright.lu_factor(given)
            for trans, matrix in enumerate((a, a.swapaxes(-1, -2), adjoint(a))):
                self.assert_solves(matrix, tilewright.lu_solve(factors, sides, trans), b)
            np.testing.assert_array_equal(self.get(given), a)
            np.testing.assert_array_equal(self.get(sides), b)

        self.each_kind(check)

    def test_lu_of_a_rectangle_has_scipys_pivots(self) -> None:
        for rows, columns in ((7, 5), (5, 7)):
            a = normal(rows, columns)
            lu, piv = map(self.get, tilewright.lu_factor(self.put(a)))
            self.assertEqual((piv.dtype, piv.shape, piv[0]), (np.int32, (5,), abs(a[:, 0]).argmax()))
            for row, partner in enumerate(piv):
                a[[row, partner]] = a[[partner, row]]
            lower, upper = np.tril(lu, -1)[:, :5] + np.eye(rows, 5), np.triu(lu)[:5]
            self.assert_small(precise(lower) @ upper - a, norm(a), a.dtype)

    def test_vectors_broadcasting_and_empty_axes(self) -> None:
        for first, second, result in [
            ((5, 5), (5,), (5,)),
            ((2, 5, 5), (5,), (2, 5)),
            ((5, 5), (2, 4, 5, 3), (2, 4, 5, 3)),
            ((1, 1, 5, 5), (2, 5, 3), (1, 2, 5, 3)),
            ((2, 1, 5, 5), (4, 5, 3), (2, 4, 5, 3)),
            ((0, 5, 5), (5, 3), (0, 5, 3)),
            ((5, 5), (5, 0), (5, 0)),
            ((2, 0, 0), (0, 3), (2, 0, 3)),
        ]:
            with self.subTest(a=first, b=second):
                a, b = normal(*first), normal(*second)
                factors = tilewright.lu_factor(self.put(a))
                for x in (tilewright.solve(self.put(a), self.put(b)), tilewright.lu_solve(factors, self.put(b))):
                    self.assertEqual(tuple(x.shape), result)
                    if 0 not in result:
                        self.assert_solves(a, *((x[..., None], b[:, None]) if b.ndim == 1 else (x, b)))
        for function in (tilewright.cholesky, tilewright.inv):
            self.assertEqual(tuple(function(self.put(normal(2, 0, 0))).shape), (2, 0, 0))

    def test_out_may_be_strided_or_an_input(self) -> None:
        a, b = normal(5, 5), normal(5, 3)
        whole = self.put(np.full((5, 6), 7.0))
        out, sides = whole[:, ::2], self.put(b)
        self.assertIs(tilewright.solve(self.put(a.T).T, sides, out=out), out)
        self.assert_solves(a, out, b)
        self.assertTrue((self.get(whole)[:, 1::2] == 7).all())
        lu, piv = self.put(a), self.put(np.zeros(5, np.int32))
        tilewright.lu_factor(lu, out=(lu, piv))
        tilewright.lu_solve((lu, piv), sides, out=sides)
        self.assert_solves(a, sides, b)

    def test_a_failure_names_its_matrix_and_loses_nothing(self) -> None:
        a = definite(2, 3, 5, 5)
        a[1, 1:, :, 3] = a[1, 1:, 3, :] = 0
        given, b = self.put(a), normal(4, 2, 3, 5, 3)
        sides = self.put(b)
        named = r"a\[1, 1\] is .* 3, 3 .*first of 2"
        for call in (
            lambda: tilewright.cholesky(given, out=given),
            lambda: tilewright.inv(given, out=given),
            lambda: tilewright.solve(given, sides, out=sides),
        ):
            with self.assertRaisesRegex(np.linalg.LinAlgError, named):
                call()
        with self.assertRaisesRegex(np.linalg.LinAlgError, "^a is singular"):
            tilewright.solve(given[1, 1], sides)
        with self.assertWarnsRegex(RuntimeWarning, named):
            tilewright.lu_factor(given)
        np.testing.assert_array_equal(self.get(given), a)
        np.testing.assert_array_equal(self.get(sides), b)
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            tilewright.lu_factor(given, check=False)
        self.assert_solves(a[0], tilewright.solve(given, sides[0], check=False)[0], b[0, 0])

    def test_bad_arguments_are_named(self) -> None:
        a, piv = self.put(normal(5, 5)), self.put(np.arange(5))
        for error, message, call in [
            (np.linalg.LinAlgError, r"\(5, 4\), but must be a square", lambda: tilewright.inv(a[:, :4])),
            (np.linalg.LinAlgError, "must be a matrix", lambda: tilewright.lu_factor(a[0])),
            (TypeError, "a is float16", lambda: tilewright.cholesky(self.put(normal(5, 5, dtype=np.float16)))),
            (TypeError, "b is int64", lambda: tilewright.solve(a, piv)),
            (TypeError, "b is a NoneType", lambda: tilewright.solve(a, None)),
            (ValueError, "have 5 rows", lambda: tilewright.solve(a, a[:4])),
            (ValueError, "out has the shape", lambda: tilewright.inv(a, out=a[:4])),
            (TypeError, "must be int32", lambda: tilewright.lu_factor(a, out=(a, piv))),
            (TypeError, "pair", lambda: tilewright.lu_solve(a, a)),
            (ValueError, "piv has the shape", lambda: tilewright.lu_solve((a, piv[:4]), a)),
            (ValueError, "1 too large", lambda: tilewright.lu_solve((a, piv + 1), a)),
            (ValueError, "trans is 'T'", lambda: tilewright.lu_solve((a, piv), a, "T")),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                call()
