"""Matrix products, factorizations and solves on Tilewright's kernels, for arrays with DLPack."""

from ._dlpack import Array
from ._factorizations import cholesky, inv, lu_factor, lu_solve, solve
from ._native import version as __version__
from ._operations import matmul, solve_triangular

__all__ = ["Array", "__version__", "cholesky", "inv", "lu_factor", "lu_solve", "matmul", "solve", "solve_triangular"]
