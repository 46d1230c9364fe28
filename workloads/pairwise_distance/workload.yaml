description: >
  The distance from each of one set of 3-D points to each of another. The points lie on a grid, so that squared
  distances are exact however they are worked out. Inputs: first, second. Output: distances, a row for each of first.
sizes:
  S: {points: 1024}
  M: {points: 32768}
  L: {points: 44032}
tolerance: {f32: 1.0e-6, f64: 1.0e-14}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sklearn: standard
