#include "opencl.hpp"
#include "short_kernels.hpp"

constexpr const char* kSource = R"(
kernel void spin(global float* result, int steps) {
  float x = 0;
  for (int i = 0; i < steps; ++i) x = x * 0.5f + 1;
  *result = x;
})";

int main(int argc, char** argv) {
  const OpenCl cl(kSource, "spin");
  cl_command_queue queue = cl.new_queue();
  cl.new_argument(0, sizeof(float));
  const auto launch = [&](int steps) {
    const std::size_t one = 1;
    CHECK(clSetKernelArg(cl.kernel, 1, sizeof steps, &steps));
    CHECK(clEnqueueNDRangeKernel(queue, cl.kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
  };
  return time_short_kernels(argc, argv, launch, [&] { CHECK(clFinish(queue)); });
}
