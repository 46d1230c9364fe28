# Debian's Python has Debian's NumPy. PyTorch and CuPy are looked for in the user's own.
find_program(TILEWRIGHT_SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME PythonSlow.HostArrays COMMAND ${TILEWRIGHT_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/host_test.py)
add_test(NAME PythonSlow.CudaArrays COMMAND env python3 ${CMAKE_CURRENT_SOURCE_DIR}/cuda_test.py)
add_test(NAME PythonSlow.TorchCommandsThorough COMMAND env python3 ${CMAKE_CURRENT_SOURCE_DIR}/torch_command_test.py)
add_test(NAME PythonSlow.TorchOperatorsThorough COMMAND env python3 ${CMAKE_CURRENT_SOURCE_DIR}/torch_operators_test.py)
set_tests_properties(
  PythonSlow.HostArrays PythonSlow.CudaArrays PythonSlow.TorchCommandsThorough PythonSlow.TorchOperatorsThorough
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
             ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TILEWRIGHT_STORE=${CMAKE_CURRENT_BINARY_DIR}/store.db")
set_tests_properties(PythonSlow.TorchCommandsThorough PythonSlow.TorchOperatorsThorough PROPERTIES TIMEOUT 3600)
