add_subdirectory(${PROJECT_SOURCE_DIR}/examples/profile examples)

tw_test(profile LINKS tw_profile)
add_dependencies(test_profile tilewright_cli profile_examples)

profile_example(opencl_subject subjects/opencl_subject.cpp OpenCL::OpenCL Threads::Threads)
target_include_directories(opencl_subject PRIVATE ${PROJECT_SOURCE_DIR}/examples/profile)

add_executable(library_subject subjects/library_subject.cpp)
target_link_libraries(library_subject PRIVATE tw_runtime)
add_dependencies(test_profile library_subject)

find_package(OpenMP REQUIRED COMPONENTS CXX)
profile_example(host_subject subjects/host_subject.cpp OpenMP::OpenMP_CXX tw_cuda_headers ${CMAKE_DL_LIBS})

if(TARGET gemm_level_zero)
  set(headers ${TILEWRIGHT_LEVEL_ZERO_INCLUDE}/level_zero)
  list_functions(level_zero_tables.inc "^(ze[st]?Get[A-Za-z]+ProcAddrTable)" ${headers}/ze_ddi.h ${headers}/zes_ddi.h ${headers}/zet_ddi.h)
  add_library(mock_level_zero MODULE subjects/mock_level_zero.cpp subjects/mock_level_zero_defaults.c)
  target_include_directories(mock_level_zero SYSTEM PRIVATE ${TILEWRIGHT_LEVEL_ZERO_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(profile_examples mock_level_zero)
endif()
