"""The correlations of 5,000 variables over 20,000 observations, in f64."""

import cupy
from harness.arrays import CuPy
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    observations = cupy.random.standard_normal(setting.size((5000, 20_000), (50, 200)))
    return lambda: cupy.corrcoef(observations)


if __name__ == "__main__":
    main(build, CuPy(), tolerance=1e-11)
