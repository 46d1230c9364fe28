description: >
  Classifies 16-D queries by a vote of the 5 nearest of 1024 training points in 3 classes; a drawn vote goes to the
  lowest class. A query whose fifth and sixth neighbours are equally far is not checked.
  Inputs: training, labels, queries. Output: classes.
sizes:
  S: {queries: 1024}
  M: {queries: 8388608}
  L: {queries: 16777216}
tolerance: {f32: 0, f64: 0}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sklearn: standard
