tw_test(api LINKS tilewright)

# The same program twice: one has the library from its start, and the other loads it.
add_library(one_call OBJECT programs/one_call.cpp)
target_link_libraries(one_call PUBLIC tw_device)
add_executable(api_one_call_linked)
target_link_libraries(api_one_call_linked PRIVATE one_call -Wl,--no-as-needed tilewright)
add_executable(api_one_call_loaded)
target_link_libraries(api_one_call_loaded PRIVATE one_call)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/api examples)
add_dependencies(test_api api_one_call_linked api_one_call_loaded example_opencl)
if(TARGET example_cuda)
  add_dependencies(test_api example_cuda)
endif()
