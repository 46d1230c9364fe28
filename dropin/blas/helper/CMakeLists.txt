# The process that holds the driver and the compiler for a program's host calls. It lies beside the libraries.
add_executable(tilewright_helper main.cpp server.cpp warnings.cpp)
target_link_libraries(tilewright_helper PRIVATE tw_blas_core tw_runtime)
set_target_properties(tilewright_helper PROPERTIES OUTPUT_NAME tilewright-helper
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS tilewright_helper DESTINATION ${CMAKE_INSTALL_LIBDIR})
