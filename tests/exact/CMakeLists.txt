tw_test(exact LINKS tw_shapes tw_measure GTest::gmock)

find_library(TILEWRIGHT_SYSTEM_BLAS NAMES libblas.so.3 REQUIRED)
add_executable(transposed_product subjects/transposed_product.cpp)
target_link_libraries(transposed_product PRIVATE tilewright tw_device ${TILEWRIGHT_SYSTEM_BLAS})
add_dependencies(test_exact transposed_product tilewright_blas tilewright_opencl clBLAS test_command)
