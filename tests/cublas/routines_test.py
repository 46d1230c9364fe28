"""Each routine beside the real one: the same statuses and `info`, and factors that either side can solve with."""

import ctypes
import itertools
import unittest
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p

from direct_calls import OURS, PARAMS, REAL, SOLVER_HANDLE, UNWRITTEN, Caller, Matrices, address
from solving import SolverTest, adjoint, in_each_type, inverse, product_of_factors, solution

# isort: split
import cupy
import numpy as np


class Library(Caller):
    """Calls the routine for a batch, else the typed one or the X one. Each returns its status and `info`."""

    def factor(self, name, options, sizes, a, *pivots):
        info = cupy.full(1, UNWRITTEN, np.int32)
        if self.is_x:
            head = (PARAMS, *options, *map(c_int64, sizes), self.type, a.pointer, c_int64(a.ld))
            size, host_size = c_size_t(), c_size_t()
            getattr(REAL, f"cusolverDnX{name}_bufferSize")(
                SOLVER_HANDLE, *head, self.type, byref(size), byref(host_size)
            )
            work, host_work = cupy.empty(size.value + 1, np.uint8), ctypes.create_string_buffer(host_size.value + 1)
            tail = (*pivots, self.type, address(work), size, host_work, host_size)
            return self.call(f"cusolverDnX{name}", info, *head, *tail, address(info))
        head, size = (*options, *sizes, a.pointer, a.ld), c_int()
        getattr(REAL, f"cusolverDn{self.letter}{name}_bufferSize")(SOLVER_HANDLE, *head, byref(size))
        work = cupy.empty(max(size.value, 1), a.memory.dtype)
        return self.call(
            f"cusolverDn{self.letter}{name}", info, *head, address(work), *(pivots or [size]), address(info)
        )

    def solve(self, name, option, a, b, *pivots):
        info = cupy.full(1, UNWRITTEN, np.int32)
        if self.is_x:
            first = (c_int64(b.rows), c_int64(b.columns), self.type, a.pointer, c_int64(a.ld))
            second = (*pivots, self.type, b.pointer, c_int64(b.ld), address(info))
            return self.call(f"cusolverDnX{name}", info, PARAMS, option, *first, *second)
        head = (option, b.rows, b.columns, a.pointer, a.ld, *pivots, b.pointer, b.ld)
        if not a.batch:
            return self.call(f"cusolverDn{self.letter}{name}", info, *head, address(info))
        if name == "potrs":
            return self.call(f"cusolverDn{self.letter}potrsBatched", info, *head, address(info), a.batch)
        on_host = np.full(1, UNWRITTEN, np.int32)
        return self.call(f"cublas{self.letter}getrsBatched", on_host, *head, c_void_p(on_host.ctypes.data), a.batch)

    def batched(self, name, a, *arguments):
        info = cupy.full(a.batch, UNWRITTEN, np.int32)
        return self.call(name.replace("?", self.letter), info, *arguments, address(info), a.batch)

    def potrf(self, uplo, a):
        if a.batch:
            return self.batched("cusolverDn?potrfBatched", a, uplo, a.rows, a.pointer, a.ld)
        return self.factor("potrf", [uplo], [a.rows], a)

    def potrs(self, uplo, a, b):
        return self.solve("potrs", uplo, a, b)

    def pivots_for(self, a):
        return cupy.zeros((*a.memory.shape[:-2], min(a.rows, a.columns)), np.int64 if self.is_x else np.int32)

    def getrf(self, a, pivots):
        if a.batch:
            return self.batched("cublas?getrfBatched", a, a.rows, a.pointer, a.ld, address(pivots))
        return self.factor("getrf", [], [a.rows, a.columns], a, address(pivots))

    def getrs(self, trans, a, pivots, b):
        return self.solve("getrs", trans, a, b, address(pivots))

    def getri(self, a, pivots, b):
        return self.batched("cublas?getriBatched", a, a.rows, a.pointer, a.ld, address(pivots), b.pointer, b.ld)

    def matinv(self, a, b):
        return self.batched("cublas?matinvBatched", a, a.rows, a.pointer, a.ld, b.pointer, b.ld)


class Routines(SolverTest):
    def variants(self):
        """The shape of A, and the two sides."""
        for shape, is_x in [((70, 70), False), ((70, 70), True), ((40, 24, 24), False), ((5, 70, 70), False)]:
            yield shape, Library(REAL, self.dtype, is_x), Library(OURS, self.dtype, is_x)

    def assert_succeeds(self, outcome):
        self.assertEqual(outcome, (0, [0] * len(outcome[1])))

    def test_cholesky_by_one_side_and_its_solve_by_the_other(self):
        for (shape, real, ours), uplo in itertools.product(self.variants(), (0, 1)):
            for first, second in ((ours, real), (real, ours)):
                with self.subTest(shape=shape, x=ours.is_x, uplo=uplo, we_factor=first is ours):
                    values, right_side = self.definite(*shape), self.random(*shape[:-1], 1)
                    is_other = (np.tril if uplo else np.triu)(np.ones(shape, bool), -1 if uplo else 1)
                    a, b = Matrices(np.where(is_other, np.array(UNWRITTEN, self.dtype), values)), Matrices(right_side)
                    with self.taken("potrf" if first is ours else "potrs"):
                        self.assert_succeeds(first.potrf(uplo, a))
                        factor = a.get()
                        self.assert_succeeds(second.potrs(uplo, a, b))
                    self.assert_close(b.get(), solution(values, right_side))
                    # Only of our side, since cuSOLVER's batched routines use the other triangle as workspace.
                    if first is ours:
                        np.testing.assert_array_equal(factor[is_other], UNWRITTEN)
                    else:
                        np.testing.assert_array_equal(a.get(), factor)

    def test_lu_by_one_side_and_its_solves_by_the_other(self):
        for shape, real, ours in self.variants():
            for first, second in ((ours, real), (real, ours)):
                with self.subTest(shape=shape, x=ours.is_x, we_factor=first is ours):
                    values, right_side = self.general(*shape), self.random(*shape[:-1], 3)
                    a = Matrices(values)
                    pivots = first.pivots_for(a)
                    with self.taken("getrf" if first is ours else "getrs"):
                        self.assert_succeeds(first.getrf(a, pivots))
                        for trans, applied in enumerate((values, values.swapaxes(-1, -2), adjoint(values))):
                            b = Matrices(right_side)
                            self.assert_succeeds(second.getrs(trans, a, pivots, b))
                            self.assert_close(b.get(), solution(applied, right_side))
                        if a.batch:
                            b = Matrices(values)
                            self.assert_succeeds(second.getri(a, pivots, b))
                            self.assert_close(b.get(), inverse(values))

    def test_an_inverse_leaves_its_matrix_alone(self):
        values = self.general(40, 24, 24)
        values[1, :, 7] = 0
        for captures in (False, True):
            a, b = Matrices(values), Matrices(values)
            with self.taken("getrf", "getri"):
                outcome = Library(OURS, self.dtype, captures=captures).matinv(a, b)
            np.testing.assert_array_equal(a.get(), values)
            self.assert_close(np.delete(b.get(), 1, 0), inverse(np.delete(values, 1, 0)))
            self.assertEqual(outcome, Library(REAL, self.dtype).matinv(a, b))

    def test_a_graph_gives_the_same_bits_as_a_plain_call(self):
        for shape, _, ours in [*self.variants(), ((300, 300), None, Library(OURS, self.dtype))]:
            with self.subTest(shape=shape, x=ours.is_x):
                values, right_side = self.definite(*shape), self.random(*shape[:-1], 1)
                results = []
                for ours.captures in (False, True):
                    a, lu, b = Matrices(values), Matrices(values), Matrices(right_side)
                    pivots = ours.pivots_for(lu)
                    with self.taken("potrf", "potrs", "getrf", "getrs"):
                        self.assert_succeeds(ours.potrf(0, a))
                        self.assert_succeeds(ours.potrs(0, a, b))
                        self.assert_succeeds(ours.getrf(lu, pivots))
                        self.assert_succeeds(ours.getrs(0, lu, pivots, b))
                    results.append(b.get())
                np.testing.assert_array_equal(*results)

    def test_failures_give_the_same_info(self):
        def outcomes(side, values):
            a = Matrices(values)
            pivots = side.pivots_for(a)
            found = [side.potrf(0, Matrices(values)), side.getrf(a, pivots)]
            return [*found, side.getri(a, pivots, Matrices(values))] if a.batch else found

        for shape, real, ours in self.variants():
            with self.subTest(shape=shape, x=ours.is_x):
                values = self.definite(*shape)
                failing = values[1] if values.ndim == 3 else values
                failing[:, [9, 20]] = failing[[9, 20], :] = 0
                with self.taken("potrf", "getrf"):
                    self.assertEqual(outcomes(ours, values), outcomes(real, values))

    def test_a_nan_gives_the_same_info_and_spreads_as_far(self):
        def outcome(side, values):
            a = Matrices(values)
            return side.potrf(0, a), np.isnan(np.diagonal(a.get(), axis1=-2, axis2=-1)).tolist()

        for shape, real, ours in self.variants():
            for row, column in [(0, 0), (9, 9), (20, 9)]:
                with self.subTest(shape=shape, x=ours.is_x, row=row, column=column):
                    values = self.definite(*shape)
                    (values[1] if values.ndim == 3 else values)[row, column] = np.nan
                    with self.taken("potrf"):
                        found, expected = outcome(ours, values), outcome(real, values)
                    self.assertEqual(found[0], expected[0])
                    if values.ndim == 3:
                        self.assertEqual(found[1], expected[1])

    def test_bad_arguments_get_the_real_errors(self):
        def outcomes(side, values):
            a, b = Matrices(values), Matrices(values[..., :2])
            pivots = side.pivots_for(a)
            found = [side.potrs(0, a, b)] if a.batch else []  # more than one right-hand side
            if a.batch and a.rows > 32:
                found.append(side.matinv(a, Matrices(values)))
            a.ld = a.rows - 1
            found += [side.potrf(0, a), side.potrs(0, a, b), side.getrs(0, a, pivots, b)]
            return found, a.get().tobytes(), b.get().tobytes()

        for shape, real, ours in self.variants():
            with self.subTest(shape=shape, x=ours.is_x):
                values = self.definite(*shape)
                with self.logged() as lines:
                    found, *matrices = outcomes(ours, values)
                expected, *expected_matrices = outcomes(real, values)
                self.assertEqual((found, lines), (expected, []))
                self.assertTrue(matrices == expected_matrices)

    def test_lu_without_pivots_is_forwarded(self):
        for shape, _, ours in self.variants():
            with self.subTest(shape=shape, x=ours.is_x):
                values = self.definite(*shape)
                a = Matrices(values)
                with self.logged() as lines:
                    self.assert_succeeds(ours.getrf(a, None))
                self.assertEqual(
                    [line["reason"] for line in lines], ["arguments that we do not serve: LU without pivoting"]
                )
                in_order = np.broadcast_to(np.arange(1, a.rows + 1), shape[:-1])
                self.assert_close(product_of_factors(a.get(), in_order), values)


load_tests = in_each_type(Routines)

if __name__ == "__main__":
    unittest.main()
