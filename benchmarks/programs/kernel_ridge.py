"""scikit-learn fits a kernel ridge regression to 8,000 samples of 500 features, in f64 and in host memory."""

import numpy as np
from harness.arrays import NumPy
from harness.program import Setting, Step, main
from sklearn.kernel_ridge import KernelRidge


def build(setting: Setting) -> Step:
    x = np.random.default_rng(0).normal(size=setting.size((8000, 500), (600, 200)))
    y = np.sin(x[:, :4])
    return lambda: KernelRidge(kernel="rbf").fit(x, y).dual_coef_


if __name__ == "__main__":
    main(build, NumPy(), tolerance=1e-9)
