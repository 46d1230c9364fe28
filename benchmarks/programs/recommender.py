"""Half a sweep of alternating least squares: 64 factors for each of 50,000 users with 100 ratings, in f32."""

import cupy
from harness.arrays import CuPy
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    users, items, rated, factors = setting.size((50_000, 20_000, 100, 64), (50, 200, 20, 8))
    item_factors = cupy.random.standard_normal((items, factors)).astype("float32")
    choices = cupy.random.randint(items, size=(users, rated))
    ratings = cupy.random.randint(1, 6, size=(users, rated, 1)).astype("float32")
    penalty = 0.05 * rated * cupy.eye(factors, dtype="float32")

    def step() -> cupy.ndarray:
        chosen = item_factors[choices]
        transposed = chosen.transpose(0, 2, 1)
        return cupy.linalg.solve(transposed @ chosen + penalty, transposed @ ratings)

    return step


if __name__ == "__main__":
    main(build, CuPy(), tolerance=1e-4)
