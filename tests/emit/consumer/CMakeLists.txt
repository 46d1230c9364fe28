# A user's project in C, against an installation: one program on the shared library, and one on a library of its own.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)
find_package(Tilewright 0.1 REQUIRED)
find_package(OpenCL REQUIRED)
set(program ../../../examples/api/opencl.c)

add_executable(installed ${program})
target_link_libraries(installed PRIVATE Tilewright::tilewright OpenCL::OpenCL)

tilewright_add_library(kernels STATIC SHAPES shapes.csv STORE ${STORE} DEVICE ${DEVICE} TRANSPOSES NN OPTIONS --print-selection)
add_executable(embedded ${program})
target_link_libraries(embedded PRIVATE kernels OpenCL::OpenCL)
