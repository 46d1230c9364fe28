# Each test links its own few programs and libraries from `subjects`, since how they are linked is what it tests.
tw_test(forwarding LINKS tw_blas_core GTest::gmock)
add_dependencies(test_forwarding tilewright_blas tilewright_opencl clBLAS test_command)
if(TARGET tilewright_cublas)
  add_dependencies(test_forwarding tilewright_cublas)
endif()
target_compile_definitions(test_forwarding PRIVATE C_COMPILER="${CMAKE_C_COMPILER}" SANITIZERS="${TILEWRIGHT_SANITIZERS}")
