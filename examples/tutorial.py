"""Approximates a matrix by the product of two thin ones with no negative elements. docs/tutorial.md speeds it up."""

import numpy as np

random = np.random.default_rng(0)
x, w, h = random.random((1500, 1000)), random.random((1500, 128)), random.random((128, 1000))
for _ in range(30):
    h *= (w.T @ x) / (w.T @ w @ h)
    w *= (x @ h.T) / (w @ (h @ h.T))
print(f"relative error: {np.linalg.norm(x - w @ h) / np.linalg.norm(x):.12f}")
