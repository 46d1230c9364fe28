add_subdirectory(${PROJECT_SOURCE_DIR}/examples/profile examples)

tw_test(profile LINKS tw_profile)
add_dependencies(test_profile tilewright_cli tilewright_blas profile_examples)

# CUPTI knows each chip's counters without a GPU.
get_target_property(definitions tilewright_profile COMPILE_DEFINITIONS)
if(TILEWRIGHT_WITH_CUPTI_COUNTERS IN_LIST definitions)
  set(collector ${PROJECT_SOURCE_DIR}/src/profile/collect/cuda)
  target_sources(test_profile PRIVATE cupti/metric_set_test.cpp ${collector}/cupti.cpp ${collector}/metric_set.cpp)
  target_include_directories(test_profile SYSTEM PRIVATE ${TILEWRIGHT_CUPTI_INCLUDE})
  list(FILTER definitions INCLUDE REGEX ^TILEWRIGHT_CUDA_ROOT=)
  target_compile_definitions(test_profile PRIVATE ${definitions})
  target_link_libraries(test_profile PRIVATE tw_cuda_headers)
endif()

profile_example(opencl_subject subjects/opencl_subject.cpp OpenCL::OpenCL Threads::Threads)
target_include_directories(opencl_subject PRIVATE ${PROJECT_SOURCE_DIR}/examples/profile)

add_executable(library_subject subjects/library_subject.cpp)
target_link_libraries(library_subject PRIVATE tw_runtime)
add_dependencies(test_profile library_subject)

find_package(OpenMP REQUIRED COMPONENTS CXX)
profile_example(host_subject subjects/host_subject.cpp OpenMP::OpenMP_CXX tw_cuda_headers ${CMAKE_DL_LIBS})
target_compile_options(host_subject PRIVATE -O2) # a test needs its regions inlined

if(TARGET gemm_level_zero)
  set(headers ${TILEWRIGHT_LEVEL_ZERO_INCLUDE}/level_zero)
  tw_list_functions(level_zero_tables.inc "^(ze[st]?Get[A-Za-z]+ProcAddrTable)" ${headers}/ze_ddi.h ${headers}/zes_ddi.h ${headers}/zet_ddi.h)
  add_library(mock_level_zero MODULE subjects/mock_level_zero.cpp subjects/mock_level_zero_defaults.c)
  target_include_directories(mock_level_zero SYSTEM PRIVATE ${TILEWRIGHT_LEVEL_ZERO_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(profile_examples mock_level_zero)
endif()
