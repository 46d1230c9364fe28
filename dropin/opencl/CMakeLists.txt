# libclBLAS.so.2 replaces clBLAS. libtilewright_opencl.so is preloaded in front of clBLAS and CLBlast, and under its
# own name it leaves them loaded, for the routines that it lacks.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tw_dropin_opencl OBJECT ${sources})
target_link_libraries(tw_dropin_opencl PUBLIC tw_dropin_common)

tw_dropin(tilewright_opencl EXPORTS preloaded.map OBJECTS tw_dropin_opencl)
tw_dropin(clBLAS EXPORTS clblas.map OBJECTS tw_dropin_opencl)
set_target_properties(clBLAS PROPERTIES VERSION 2.12.0 SOVERSION 2)
target_include_directories(clBLAS INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
install(FILES ${PROJECT_SOURCE_DIR}/include/clBLAS.h TYPE INCLUDE)
