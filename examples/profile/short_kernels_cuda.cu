#include "short_kernels.hpp"

__global__ void spin(float* result, int steps) {
  float x = 0;
  for (int i = 0; i < steps; ++i) x = x * 0.5f + 1;
  *result = x;
}

int main(int argc, char** argv) {
  float* result;
  CHECK(cudaMalloc(&result, sizeof(float)));
  return time_short_kernels(
      argc, argv, [&](int steps) { spin<<<1, 1>>>(result, steps); }, [] { CHECK(cudaDeviceSynchronize()); });
}
