description: >
  Lloyd's algorithm with 10 centroids over 2-D points, starting from the first 10. In f32 a point on a border may fall
  to either side, which the tolerance allows for. Input: points. Output: centroids.
sizes:
  S: {points: 4096, iterations: 10}
  M: {points: 1048576, iterations: 30}
  L: {points: 2097152, iterations: 30}
tolerance: {f32: 5.0e-4, f64: 1.0e-10, scale: 1}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sklearn: standard
