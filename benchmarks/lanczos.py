"""Times CuPy's Lanczos eigensolver on a sparse matrix. Run it alone, and under `tilewright run`."""

import argparse
import statistics
import time

import cupy
from cupyx.scipy import sparse
from cupyx.scipy.sparse.linalg import eigsh


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unknowns", type=int, default=2_000_000)
    parser.add_argument("--types", nargs="+", default=["float32", "float64"])
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    n = options.unknowns
    for dtype in options.types:
        # A five-point Laplacian, with a diagonal that varies so that its eigenvalues lie apart.
        places = cupy.arange(n, dtype="float64")
        ones = cupy.ones(n, dtype=dtype)
        bands = cupy.stack([-ones, -ones, (4 + cupy.sin(places * places)).astype(dtype), -ones, -ones])
        side = round(n**0.5)
        matrix = sparse.dia_matrix((bands, [-side, -1, 0, 1, side]), shape=(n, n)).tocsr()
        seconds = []
        for _ in range(options.repeats + 1):
            start_vector = cupy.cos(places * places).astype(dtype)
            cupy.cuda.Device().synchronize()
            start = time.perf_counter()
            values = eigsh(matrix, k=6, v0=start_vector, maxiter=200, return_eigenvectors=False).get()
            seconds.append(time.perf_counter() - start)
        print(f"{dtype}: {1e3 * statistics.median(seconds[1:]):.2f} ms; the largest value is {values[-1]:.6f}")


if __name__ == "__main__":
    main()
