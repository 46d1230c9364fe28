add_executable(example_cholesky cholesky.cpp)
target_link_libraries(example_cholesky PRIVATE Tilewright::tilewright OpenCL::OpenCL)
