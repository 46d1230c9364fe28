"""An implicit Runge-Kutta method solves 2,048 stiff reaction-diffusion systems of 64 unknowns, in f64."""

import diffrax
import jax
from harness.arrays import Jax
from harness.program import Setting, Step, main
from jax import numpy as jnp


def brusselator(time: jax.Array, state: jax.Array, feed: jax.Array) -> jax.Array:
    u, v = state
    reaction = jnp.stack([1 + u * u * v - (feed + 1) * u, feed * u - u * u * v])
    diffusion = jnp.roll(state, 1, axis=1) - 2 * state + jnp.roll(state, -1, axis=1)
    return reaction + 0.02 * len(u) ** 2 * diffusion


def build(setting: Setting) -> Step:
    systems, points = setting.size((2048, 32), (4, 8))
    start = jnp.stack([1 + jnp.sin(2 * jnp.pi * jnp.arange(points) / points), jnp.full(points, 3.0)])
    control = diffrax.PIDController(rtol=1e-6, atol=1e-8)

    @jax.jit
    @jax.vmap
    def solve(feed: jax.Array) -> jax.Array:
        term, method = diffrax.ODETerm(brusselator), diffrax.Kvaerno5()
        return diffrax.diffeqsolve(term, method, 0, 2, 1e-3, start, args=feed, stepsize_controller=control).ys

    feeds = jnp.linspace(2, 4, systems)
    return lambda: solve(feeds)


if __name__ == "__main__":
    main(build, Jax(), tolerance=1e-5)
