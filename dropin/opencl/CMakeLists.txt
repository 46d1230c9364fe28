# libclBLAS.so.2 replaces clBLAS. libtilewright_opencl.so is preloaded in front of clBLAS and CLBlast, and under its
# own name it leaves them loaded, for the routines that it lacks.
tw_entry_points(opencl)
tw_front(tilewright_opencl opencl)
tw_front(clBLAS opencl PREFIX clblas)
set_target_properties(clBLAS PROPERTIES VERSION 2.12.0 SOVERSION 2)
target_include_directories(clBLAS INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/clBLAS*.h)
install(FILES ${headers} TYPE INCLUDE)
