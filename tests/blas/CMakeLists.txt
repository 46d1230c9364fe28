tw_test(blas LINKS tw_blas_core clBLAS tilewright_opencl GTest::gmock nlohmann_json::nlohmann_json)

# Linked to the drop-in alone, which then finds the host's BLAS by itself.
add_executable(blas_subject subjects/subject.cpp)
target_link_libraries(blas_subject PRIVATE tilewright_blas ${CMAKE_DL_LIBS})
set_target_properties(blas_subject PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
add_executable(lapack_subject subjects/lapack_subject.cpp)
target_link_libraries(lapack_subject PRIVATE tilewright_blas)
set_target_properties(lapack_subject PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
add_executable(orthogonal_subject subjects/orthogonal_subject.cpp)
target_link_libraries(orthogonal_subject PRIVATE -Wl,--no-as-needed tilewright_blas ${CMAKE_DL_LIBS})
set_target_properties(orthogonal_subject PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
add_library(blas_renamed MODULE subjects/renamed_blas.c)
add_dependencies(test_blas blas_subject lapack_subject orthogonal_subject blas_renamed test_command)

find_library(TILEWRIGHT_SYSTEM_BLAS NAMES libblas.so.3 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS subjects/undisturbed/*.cpp)
add_executable(undisturbed_subject ${sources})
target_link_libraries(undisturbed_subject PRIVATE ${TILEWRIGHT_SYSTEM_BLAS} ${CMAKE_DL_LIBS})
target_compile_definitions(undisturbed_subject PRIVATE CL_TARGET_OPENCL_VERSION=120)
add_library(faulty_layer MODULE subjects/faulty_layer.c)
target_compile_definitions(faulty_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
add_dependencies(test_blas undisturbed_subject faulty_layer)

add_executable(example_clblas ${PROJECT_SOURCE_DIR}/examples/dropins/clblas.c)
target_link_libraries(example_clblas PRIVATE clBLAS OpenCL::OpenCL)
add_library(slow_clblas SHARED subjects/slow_clblas.c)
target_include_directories(slow_clblas PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(slow_clblas PRIVATE OpenCL::OpenCL)
set_target_properties(slow_clblas PROPERTIES OUTPUT_NAME clBLAS SOVERSION 2 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mocks)
add_dependencies(test_blas example_clblas slow_clblas)

find_library(TILEWRIGHT_CLBLAST clblast)
if(TILEWRIGHT_CLBLAST)
  add_executable(example_clblast ${PROJECT_SOURCE_DIR}/examples/dropins/clblast.c)
  target_link_libraries(example_clblast PRIVATE ${TILEWRIGHT_CLBLAST} OpenCL::OpenCL)
  add_dependencies(test_blas example_clblast)
  # Behind the drop-in, which has every routine that the tests call.
  target_link_libraries(test_blas PRIVATE -Wl,--no-as-needed ${TILEWRIGHT_CLBLAST})
  target_compile_definitions(test_blas PRIVATE TILEWRIGHT_WITH_CLBLAST)
endif()

# Debian keeps netlib's libraries and testers in its folders `blas` and `lapack`.
target_compile_definitions(test_blas PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
