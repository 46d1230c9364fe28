tw_test(clblas LINKS clBLAS OpenCL::OpenCL GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(test_clblas PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")

add_library(netlib_adapter MODULE netlib/adapter.cpp)
target_link_libraries(netlib_adapter PRIVATE clBLAS OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(netlib_adapter PRIVATE CL_TARGET_OPENCL_VERSION=120)
add_dependencies(test_clblas netlib_adapter)
