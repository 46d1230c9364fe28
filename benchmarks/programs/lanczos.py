"""The six largest eigenvalues of a sparse matrix with two million unknowns, by CuPy's Lanczos method."""

import cupy
from cupyx.scipy import sparse
from cupyx.scipy.sparse.linalg import eigsh
from harness.arrays import CuPy
from harness.program import Setting, Step, main

TYPE = "float64"


def build(setting: Setting) -> Step:
    n = setting.size(2_000_000, 2000)
    # A five-point Laplacian, with a diagonal that varies so that its eigenvalues lie apart.
    places = cupy.arange(n, dtype="float64")
    ones = cupy.ones(n, dtype=TYPE)
    bands = cupy.stack([-ones, -ones, (4 + cupy.sin(places * places)).astype(TYPE), -ones, -ones])
    side = round(n**0.5)
    matrix = sparse.dia_matrix((bands, [-side, -1, 0, 1, side]), shape=(n, n)).tocsr()
    start = cupy.cos(places * places).astype(TYPE)
    return lambda: eigsh(matrix, k=6, v0=start.copy(), maxiter=200, return_eigenvectors=False)


if __name__ == "__main__":
    main(build, CuPy(), tolerance=1e-8)
