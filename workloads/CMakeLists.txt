# `bench --workloads` finds the manifests, kernels and scripts, and the program with the C++ versions, here.
set(destination ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilewright/workloads)

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.yaml *.cl *.py *.sh *.sycl)
foreach(file IN LISTS files)
  configure_file(${file} ${destination}/${file} COPYONLY)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilewright_workloads ${sources})
set_target_properties(tilewright_workloads PROPERTIES OUTPUT_NAME native RUNTIME_OUTPUT_DIRECTORY ${destination}/common)
target_include_directories(tilewright_workloads PRIVATE .)
target_link_libraries(tilewright_workloads PRIVATE tw_runtime)
target_compile_options(tilewright_workloads PRIVATE -fno-math-errno $<$<NOT:$<CONFIG:Debug>>:-O3>)

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(tilewright_workloads PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(tilewright_workloads PRIVATE -Wno-unknown-pragmas)
endif()
