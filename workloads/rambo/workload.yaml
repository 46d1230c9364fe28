description: >
  RAMBO's first stage: for each event, four massless particles in random directions, with exponentially distributed
  energies. Inputs, uniform in (0, 1): polar, azimuth, energy. Output: momenta (E, x, y and z of each particle).
sizes:
  S: {events: 32768}
  M: {events: 8388608}
  L: {events: 16777216}
tolerance: {f32: 2.0e-6, f64: 1.0e-14, scale: 4}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
