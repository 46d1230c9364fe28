description: >
  The prices of European call and put options, at an interest rate of 0.1 and a volatility of 0.2.
  Inputs: price, strike, years. Outputs: call, put.
sizes:
  S: {options: 524288}
  M: {options: 134217728}
  L: {options: 268435456}
tolerance: {f32: 1.0e-6, f64: 1.0e-14, scale: 50}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy:
    run: [python3, -B, "{common}/run_python.py", numpy, "{folder}/black_scholes_numpy.py"]
    needs: "NumPy, and SciPy for the error function: pip install numpy scipy"
  cupy: standard
  numba: standard
