tw_test(blas LINKS tw_blas_core GTest::gmock)

# Linked to the drop-in alone, which then finds the host's BLAS by itself.
add_executable(blas_subject subjects/subject.cpp)
target_link_libraries(blas_subject PRIVATE tilewright_blas ${CMAKE_DL_LIBS})
target_compile_definitions(blas_subject PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_target_properties(blas_subject PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
add_library(blas_renamed MODULE subjects/renamed_blas.c)
add_dependencies(test_blas blas_subject blas_renamed)

# Debian keeps netlib's libraries and testers in its folders `blas` and `lapack`.
target_compile_definitions(test_blas PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
