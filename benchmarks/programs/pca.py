"""Keeps 16 principal components of 500,000 samples with 128 features, by the SVD in f32."""

import cupy
from harness.arrays import CuPy
from harness.program import Setting, Step, main

COMPONENTS = 16


def build(setting: Setting) -> Step:
    samples, features = setting.size((500_000, 128), (500, 32))
    noise = cupy.random.standard_normal((samples, features))
    data = noise.cumsum(axis=1).astype("float32")  # random walks, whose features are correlated

    def step() -> cupy.ndarray:
        u, s, vt = cupy.linalg.svd(data - data.mean(axis=0), full_matrices=False)
        return u[:, :COMPONENTS] * s[:COMPONENTS] @ vt[:COMPONENTS]

    return step


if __name__ == "__main__":
    main(build, CuPy(), tolerance=1e-3)
