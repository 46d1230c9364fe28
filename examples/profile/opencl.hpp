#pragma once

#include <CL/cl.h>

#include "matrices.hpp"

/// One kernel on a GPU, or else on any device. These short programs leave their handles to the end of the
/// process.
struct OpenCl {
  OpenCl(const char* source, const char* name) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    for (const cl_device_type type :
         {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
      for (cl_uint i = 0; i < count && device == nullptr; ++i)
        clGetDeviceIDs(platforms[i], type, 1, &device, nullptr);
    }
    cl_int status = 0;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    CHECK(status);
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    CHECK(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    kernel = clCreateKernel(program, name, &status);
    CHECK(status);
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0) const {
    return clCreateCommandQueue(context, device, properties, nullptr);
  }

  /// Makes a buffer the kernel's argument number `index`.
  cl_mem new_argument(cl_uint index, std::size_t bytes) const {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    CHECK(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
    return buffer;
  }

  cl_device_id device = nullptr;
  cl_context context;
  cl_program program;
  cl_kernel kernel;
};
