description: >
  Density clustering of 10-D points. A core point has 20 or more points, itself included, within 0.6. A cluster is
  named by its first core point, a border point joins the first cluster that reaches it, and noise is -1.
  Input: points. Output: clusters.
sizes:
  S: {points: 1024}
  M: {points: 8192}
  L: {points: 16384}
tolerance: {f32: 0, f64: 0}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sklearn: standard
