# What `NAME: standard` stands for in a manifest.
reference:
  run: ["{common}/native", "{workload}", reference, "{folder}"]
openmp:
  run: ["{common}/native", "{workload}", openmp, "{folder}"]
  needs: a build with OpenMP
device:
  run: ["{common}/native", "{workload}", device, "{folder}"]
  needs: a device with this type and room for this size
  on_device: true
numpy:
  run: [python3, -B, "{common}/run_python.py", numpy, "{folder}/{workload}_numpy.py"]
  needs: "Python and NumPy: pip install numpy"
cupy:
  run: [python3, -B, "{common}/run_python.py", cupy, "{folder}/{workload}_numpy.py"]
  needs: "a CUDA device and CuPy: pip install cupy-cuda13x"
  on_device: true
numba:
  run: [python3, -B, "{common}/run_python.py", numpy, "{folder}/{workload}_numba.py"]
  needs: "Numba: pip install numba"
sklearn:
  run: [python3, -B, "{common}/run_python.py", numpy, "{folder}/{workload}_sklearn.py"]
  needs: "scikit-learn: pip install scikit-learn"
