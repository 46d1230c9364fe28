"""Matrix products, factorizations and solves on Tilewright's kernels, for arrays with DLPack."""

from . import torch as torch
from ._decompositions import eigh, eigvalsh, qr, svd, svdvals
from ._dlpack import Array
from ._factorizations import cholesky, inv, lu_factor, lu_solve, solve
from ._native import version as __version__
from ._operations import matmul, solve_triangular

__all__ = [
    "Array",
    "__version__",
    "cholesky",
    "eigh",
    "eigvalsh",
    "inv",
    "lu_factor",
    "lu_solve",
    "matmul",
    "qr",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
]
