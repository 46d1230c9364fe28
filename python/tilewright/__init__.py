"""Matrix products and triangular solves on Tilewright's kernels, for arrays with DLPack."""

from ._dlpack import Array
from ._native import version as __version__
from ._operations import matmul, solve_triangular

__all__ = ["Array", "__version__", "matmul", "solve_triangular"]
