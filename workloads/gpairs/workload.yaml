description: >
  For each of 20 radii, the sum of the products of the weights of all pairs of 3-D points, one from each set, that
  lie within it. Inputs: first, second, first_weights, second_weights, squared_radii (ascending). Output: counts.
sizes:
  S: {points: 128}
  M: {points: 8192}
  L: {points: 524288}
tolerance: {f32: 1.0e-4, f64: 1.0e-11}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
