// Prints its kernels' time by its own events, to set beside the profiler's.
#include "opencl.hpp"

constexpr const char* kSource = R"(
kernel void gemm(global const float* a, global const float* b, global float* c, int n) {
  const int row = get_global_id(0), column = get_global_id(1);
  float sum = 0;
  for (int p = 0; p < n; ++p) sum += a[row + p * n] * b[p + column * n];
  c[row + column * n] = sum;
})";

int main() {
  static const OpenCl cl(kSource, "gemm");
  Matrices host;
  static cl_command_queue queue = cl.new_queue(CL_QUEUE_PROFILING_ENABLE);
  static cl_mem a = cl.new_argument(0, kBytes);
  static cl_mem b = cl.new_argument(1, kBytes);
  static cl_mem c = cl.new_argument(2, kBytes);
  CHECK(clSetKernelArg(cl.kernel, 3, sizeof kSize, &kSize));
  CHECK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, kBytes, host.a.data(), 0, nullptr, nullptr));
  CHECK(clEnqueueWriteBuffer(queue, b, CL_FALSE, 0, kBytes, host.b.data(), 0, nullptr, nullptr));

  cl_ulong nanoseconds = 0;
  for (int i = 0; i < kRepeats; ++i) {
    const std::size_t items[] = {kSize, kSize};
    cl_event event = nullptr;
    CHECK(clEnqueueNDRangeKernel(queue, cl.kernel, 2, nullptr, items, nullptr, 0, nullptr, &event));
    CHECK(clWaitForEvents(1, &event));
    cl_ulong start = 0;
    cl_ulong end = 0;
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
    CHECK(clReleaseEvent(event));
    nanoseconds += end - start;
  }
  CHECK(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, kBytes, host.c.data(), 0, nullptr, nullptr));
  std::printf("%.3f us in kernels\n", static_cast<double>(nanoseconds) / 1000);
  return host.check();
}
