# Copies of the libraries that the run time links. They come first on a link line, so the shared ones are not needed.
add_library(tw_private_copies OBJECT fmt.cpp opencl_loader.c)
tw_list_functions(opencl_functions.inc "^(cl[A-Z][A-Za-z0-9]+) *\\(" ${OpenCL_INCLUDE_DIR}/CL/cl.h)
target_include_directories(tw_private_copies PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Without inlining, fmt.cpp defines every template that the shared fmt would.
target_compile_options(tw_private_copies PRIVATE -fno-inline -ffunction-sections -fdata-sections)
target_link_libraries(tw_private_copies PRIVATE fmt::fmt)
set_target_properties(tw_private_copies PROPERTIES C_VISIBILITY_PRESET hidden)

find_library(TILEWRIGHT_STATIC_SQLITE libsqlite3.a REQUIRED)
find_library(TILEWRIGHT_STATIC_XXHASH libxxhash.a REQUIRED)
target_link_options(tw_private_copies INTERFACE
                    "SHELL:-Wl,--whole-archive ${TILEWRIGHT_STATIC_SQLITE} ${TILEWRIGHT_STATIC_XXHASH} -Wl,--no-whole-archive")
