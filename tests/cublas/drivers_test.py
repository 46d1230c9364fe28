"""Each routine of QR, eigenvalues and the SVD beside the real one: the same statuses, layouts and results."""

import ctypes
import itertools
import unittest
from ctypes import byref, c_double, c_int, c_int64, c_size_t, c_void_p

from direct_calls import CUDA_TYPES, OURS, PARAMS, REAL, SOLVER_HANDLE, UNWRITTEN, Caller, Matrices, address
from solving import SolverTest, adjoint, in_each_type

# isort: split
import cupy
import numpy as np

NOT_SUPPORTED = 9
COMPLEX_NAMES = {"orgqr": "ungqr", "ormqr": "unmqr", "syev": "heev"}


def packed(matrices):
    """A batch as the routines without tables take it."""
    return address(matrices.memory), matrices.ld


class Library(Caller):
    """Each method returns its routine's status and `info`."""

    def jacobi(self, kind):
        parameters = c_void_p()
        getattr(REAL, f"cusolverDnCreate{kind}Info")(byref(parameters))
        return parameters

    def typed(self, name, head, tail=(), batch=None, asked=None, rwork=()):
        for real, other in COMPLEX_NAMES.items() if self.letter in "CZ" else ():
            name = name.replace(real, other)
        name, size = f"cusolverDn{self.letter}{name}", c_int()
        tail = (*tail, batch) if batch else tail
        getattr(REAL, f"{name}_bufferSize")(SOLVER_HANDLE, *(asked or head), byref(size), *tail)
        work, info = cupy.empty(max(size.value, 1), np.complex128), cupy.full(batch or 1, UNWRITTEN, np.int32)
        return self.call(name, info, *head, address(work), size, *rwork, address(info), *tail)

    def generic(self, name, head, batch=None):
        name, size, host_size = f"cusolverDnX{name}", c_size_t(), c_size_t()
        head, tail = (PARAMS, *head, self.type), [c_int64(batch)] if batch else []
        getattr(REAL, f"{name}_bufferSize")(SOLVER_HANDLE, *head, byref(size), byref(host_size), *tail)
        work, host_work = cupy.empty(size.value + 1, np.uint8), ctypes.create_string_buffer(host_size.value + 1)
        info = cupy.full(batch or 1, UNWRITTEN, np.int32)
        return self.call(name, info, *head, address(work), size, host_work, host_size, address(info), *tail)

    def described(self, matrices):
        return self.type, address(matrices.memory), c_int64(matrices.ld)

    def described_values(self, values):
        return CUDA_TYPES[values.dtype.name], address(values)

    def geqrf(self, name, a, tau):
        sizes = (a.rows, a.columns)
        if name == "Xgeqrf":
            return self.generic("geqrf", (*map(c_int64, sizes), *self.described(a), self.type, address(tau)))
        if name == "geqrf":
            return self.typed(name, (*sizes, *packed(a), address(tau)), asked=(*sizes, *packed(a)))
        table, info = cupy.array([row.data.ptr for row in tau], np.uint64), np.full(1, UNWRITTEN, np.int32)
        arguments = (*sizes, a.pointer, a.ld, address(table), c_void_p(info.ctypes.data), a.batch)
        return self.call(f"cublas{self.letter}{name}", info, *arguments)

    def orgqr(self, a, tau):
        return self.typed("orgqr", (a.rows, a.columns, len(tau), *packed(a), address(tau)))

    def ormqr(self, side, is_adjoint, a, tau, c):
        trans = is_adjoint * (2 if self.letter in "CZ" else 1)
        return self.typed("ormqr", (side, trans, c.rows, c.columns, len(tau), *packed(a), address(tau), *packed(c)))

    def syev(self, name, jobz, uplo, a, values, parameters=None):
        if name.startswith("X"):
            head = (jobz, uplo, c_int64(a.rows), *self.described(a), *self.described_values(values))
            return self.generic(name[1:], head, a.batch)
        tail = [] if name == "syevd" else [parameters or self.jacobi("Syevj")]
        return self.typed(name, (jobz, uplo, a.rows, *packed(a), address(values)), tail, a.batch)

    def gesvd(self, name, jobs, a, values, u, v):
        sizes = (a.rows, a.columns)
        if name == "Xgesvd":
            operands = (*self.described(a), *self.described_values(values), *self.described(u), *self.described(v))
            return self.generic("gesvd", (*jobs.encode(), *map(c_int64, sizes), *operands))
        operands = (*sizes, *packed(a), address(values), *packed(u), *packed(v))
        if name == "gesvd":
            return self.typed(name, (*jobs.encode(), *operands), asked=sizes, rwork=[None])
        options = [jobs != "NN"] if a.batch else [jobs != "NN", jobs != "AA"]
        return self.typed(name, (*map(int, options), *operands), [self.jacobi("Gesvdj")], a.batch)


class Drivers(SolverTest):
    def setUp(self):
        super().setUp()
        self.real, self.ours = Library(REAL, self.dtype), Library(OURS, self.dtype)

    def assert_succeeds(self, outcome):
        self.assertEqual(outcome, (0, [0] * len(outcome[1])))

    def unwritten(self, *shape):
        return Matrices(np.full(shape, UNWRITTEN, self.dtype))

    def values_for(self, a, dtype=None):
        shape = (*a.shape[:-2], min(a.shape[-2:]))
        return cupy.full(shape, UNWRITTEN, dtype or a.real.dtype)

    def factors(self, library, name, given):
        a, tau = Matrices(given), self.values_for(given, self.dtype)
        self.assert_succeeds(library.geqrf(name, a, tau))
        return a, tau

    def test_qr_has_the_real_reflectors(self):
        singles = itertools.product(("geqrf", "Xgeqrf"), ((70, 70), (300, 20), (20, 45)))
        for name, shape in [*singles, ("geqrfBatched", (40, 24, 9)), ("geqrfBatched", (5, 40, 70))]:
            with self.subTest(name=name, shape=shape):
                given = self.general(*shape)
                expected, expected_tau = self.factors(self.real, name, given)
                with self.taken("geqrf"):
                    a, tau = self.factors(self.ours, name, given)
                self.assert_factored(a.get(), expected.get())
                self.assert_values(tau.get(), expected_tau.get())

    def test_either_side_forms_and_applies_the_q_of_the_other(self):
        given = self.general(90, 40)
        for first, second in ((self.ours, self.real), (self.real, self.ours)):
            with self.subTest(ours_first=first is self.ours), self.taken():
                a, tau = self.factors(first, "geqrf", given)
                r, c = np.triu(a.get()), Matrices(given)
                self.assert_succeeds(second.ormqr(0, True, a, tau, c))
                self.assert_factored(c.get(), r)
                self.assert_succeeds(second.ormqr(0, False, a, tau, c))
                self.assert_factored(c.get(), given)
                self.assert_succeeds(second.orgqr(a, tau))
                self.assert_qr(a.get(), r[:40], given)

    def check_syev(self, library, name, shape, jobz, uplo):
        given = self.hermitian(*shape)
        a, values = Matrices((np.triu if uplo else np.tril)(given)), self.values_for(given)
        self.assert_succeeds(library.syev(name, jobz, uplo, a, values))
        self.assert_eigh(values.get(), a.get() if jobz else None, given)

    def test_eigenvalues(self):
        singles = itertools.product(("syevd", "Xsyevd", "syevj"), ((9, 9), (70, 70)))
        batches = itertools.product(("syevjBatched", "XsyevBatched"), ((40, 9, 9), (3, 70, 70)))
        for (name, shape), jobz, uplo in itertools.product([*singles, *batches], (0, 1), (0, 1)):
            with self.subTest(name=name, shape=shape, jobz=jobz, uplo=uplo):
                self.check_syev(self.real, name, shape, jobz, uplo)
                with self.taken("syev"):
                    self.check_syev(self.ours, name, shape, jobz, uplo)

    def check_gesvd(self, library, name, shape, jobs):
        given, (*batch, m, n) = self.random(*shape), shape
        a, values = Matrices(given), self.values_for(given)
        u = self.unwritten(*batch, m, m if jobs[0] == "A" or batch else min(m, n))
        v = self.unwritten(*batch, n, n if jobs[1] == "A" or batch else min(m, n))
        self.assert_succeeds(library.gesvd(name, jobs, a, values, u, v))
        # Reading A also checks its padding, which the real gesvdjBatched overwrites under a wide matrix.
        in_a = a.get() if library is self.ours or "O" in jobs else None
        left = {"N": None, "O": in_a}.get(jobs[0], u.get())
        right = adjoint(v.get()) if "j" in name else in_a[:n] if jobs[1] == "O" else v.get()
        self.assert_svd(left, values.get(), right, given)

    def test_singular_values(self):
        for name, shape, jobs in itertools.chain(
            itertools.product(("gesvd", "Xgesvd"), ((50, 50), (90, 20)), ("NN", "SS", "AA", "SA", "OS", "AO")),
            itertools.product(["gesvdj"], ((50, 50), (90, 20), (20, 90)), ("NN", "SS", "AA")),
            itertools.product(["gesvdjBatched"], ((40, 9, 9), (40, 32, 5), (40, 5, 32)), ("NN", "AA")),
        ):
            with self.subTest(name=name, shape=shape, jobs=jobs):
                self.check_gesvd(self.real, name, shape, jobs)
                with self.taken("gesvd"):
                    self.check_gesvd(self.ours, name, shape, jobs)

    def test_ours_run_in_a_graph(self):
        ours = Library(OURS, self.dtype, captures=True)
        with self.taken("geqrf", "syev", "gesvd"):
            a, _ = self.factors(ours, "geqrf", given := self.general(70, 30))
            self.check_syev(ours, "Xsyevd", (70, 70), 1, 0)
            self.check_gesvd(ours, "gesvdjBatched", (40, 9, 9), "AA")
        self.assert_factored(a.get(), self.factors(self.real, "geqrf", given)[0].get())

    def test_bad_arguments_get_the_real_error(self):
        def outcomes(library):
            given = self.random(20, 40)
            wide, square, values = Matrices(given), Matrices(given[:, :20]), self.values_for(given)
            u, v = self.unwritten(40, 40), self.unwritten(40, 40)
            results = [
                library.gesvd("gesvd", "SS", wide, values, u, v),
                library.gesvd("Xgesvd", "OO", square, values, u, v),
                library.gesvd("gesvd", "XS", square, values, u, v),
                library.syev("syevd", 2, 0, square, values),
                library.syev("Xsyevd", 1, 2, square, values),
                library.orgqr(wide, cupy.zeros(20, self.dtype)),
            ]
            np.testing.assert_array_equal(wide.get(), given)
            np.testing.assert_array_equal(square.get(), given[:, :20])
            return results

        with self.logged() as lines:
            ours = outcomes(self.ours)
        self.assertEqual(ours, outcomes(self.real))
        self.assertEqual(lines, [])

    def test_what_we_lack_is_forwarded(self):
        given = self.general(40, 40)
        a, tau = self.factors(self.real, "geqrf", given)
        values, u, c = self.values_for(given), self.unwritten(40, 40), Matrices(adjoint(given))
        parameters = self.ours.jacobi("Syevj")
        OURS.cusolverDnXsyevjSetTolerance(parameters, c_double(1e-3))
        with self.logged() as lines:
            self.assert_succeeds(self.ours.ormqr(1, False, a, tau, c))
            self.assert_succeeds(self.ours.gesvd("gesvd", "SN", Matrices(given), values, u, self.unwritten(40, 40)))
            self.assert_succeeds(self.ours.syev("syevj", 1, 0, Matrices(self.hermitian(40, 40)), values, parameters))
        OURS.cusolverDnDestroySyevjInfo(parameters)
        self.assertEqual([line["kernel"] for line in lines], [None] * 3)
        self.assert_factored(c.get(), adjoint(np.triu(a.get())))
        self.assert_orthonormal(u.get())

    def test_the_real_library_has_no_report_after_a_batch(self):
        """We give the same status after a call that we took."""
        given, parameters = self.hermitian(4, 9, 9), self.real.jacobi("Syevj")
        self.assert_succeeds(self.real.syev("syevjBatched", 1, 0, Matrices(given), self.values_for(given), parameters))
        self.assertEqual(REAL.cusolverDnXsyevjGetSweeps(SOLVER_HANDLE, parameters, byref(c_int())), NOT_SUPPORTED)


load_tests = in_each_type(Drivers)

if __name__ == "__main__":
    unittest.main()
