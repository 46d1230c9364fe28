description: >
  The two leading principal components of rows of 128 features, each signed so that its first loading is positive.
  Input: data. Outputs: variances, and scores (two for each row).
sizes:
  S: {rows: 1024}
  M: {rows: 1048576}
  L: {rows: 4194304}
tolerance: {f32: 5.0e-4, f64: 1.0e-10, scale: 1}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sklearn: standard
