description: >
  The length of each of many 3-D points. Input: points (x, y and z of each in turn). Output: lengths.
sizes:
  S: {points: 32768}
  M: {points: 268435456}
  L: {points: 536870912}
tolerance: {f32: 1.0e-6, f64: 1.0e-14}
reference: standard
implementations:
  openmp: standard
  device: standard
  numpy: standard
  cupy: standard
  numba: standard
  sycl:
    build: [sh, "{folder}/build_sycl.sh", "{folder}/l2_norm.sycl", "{build}/l2_norm"]
    run: ["{build}/l2_norm"]
    needs: "icpx and a SYCL device: conda-forge's dpcpp_linux-64 and intel-opencl-rt"
