"""The gradient of a Gaussian process's log density on 4,000 points, in f64. NUTS takes one for each leapfrog step."""

import jax
import numpy as np
import numpyro
from harness.arrays import Jax
from harness.program import Setting, Step, main
from jax import numpy as jnp
from numpyro import distributions
from numpyro.infer.util import potential_energy

PARAMETERS = ("variance", "length", "noise")


def model(x: jax.Array, y: jax.Array) -> None:
    variance, length, noise = (numpyro.sample(name, distributions.LogNormal()) for name in PARAMETERS)
    covariance = variance * jnp.exp(-0.5 * ((x[:, None] - x) / length) ** 2) + noise * jnp.eye(len(x))
    numpyro.sample("y", distributions.MultivariateNormal(jnp.zeros_like(x), covariance), obs=y)


def build(setting: Setting) -> Step:
    x = jnp.linspace(-5, 5, setting.size(4000, 400))
    y = jnp.sin(3 * x) + np.random.default_rng(0).normal(0, 0.2, x.shape)
    gradient = jax.jit(jax.grad(lambda point, *data: potential_energy(model, data, {}, point)))
    logarithms = {name: jnp.array(-1.0) for name in PARAMETERS}
    return lambda: list(gradient(logarithms, x, y).values())


if __name__ == "__main__":
    main(build, Jax(), tolerance=1e-8)
