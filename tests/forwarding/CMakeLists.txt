# Each test links its own few programs and libraries from `subjects`, since how they are linked is what it tests.
tw_test(forwarding LINKS GTest::gmock)
add_dependencies(test_forwarding tilewright_blas tilewright_opencl clBLAS tilewright_cli)
string(TOUPPER "CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE}" flags)
string(REGEX MATCHALL "-fsanitize=[a-z,]+" sanitizers "${${flags}}")
target_compile_definitions(test_forwarding PRIVATE C_COMPILER="${CMAKE_C_COMPILER}" SANITIZERS="${sanitizers}")
