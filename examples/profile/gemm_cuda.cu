// Runs its kernel directly and then from a graph, each inside an NVTX range.
#include <nvtx3/nvToolsExt.h>

#include "matrices.hpp"

__global__ void gemm(const float* a, const float* b, float* c, int n) {
  const int row = threadIdx.x, column = blockIdx.x;
  float sum = 0;
  for (int p = 0; p < n; ++p) sum += a[row + p * n] * b[p + column * n];
  c[row + column * n] = sum;
}

int main() {
  Matrices host;
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) CHECK(cudaMalloc(matrix, kBytes));
  CHECK(cudaMemcpy(a, host.a.data(), kBytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(b, host.b.data(), kBytes, cudaMemcpyHostToDevice));
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));

  nvtxRangePushA("direct");
  for (int i = 0; i < kRepeats; ++i) gemm<<<kSize, kSize, 0, stream>>>(a, b, c, kSize);
  CHECK(cudaStreamSynchronize(stream));
  nvtxRangePop();

  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(c, 0, kBytes, stream));
  gemm<<<kSize, kSize, 0, stream>>>(a, b, c, kSize);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  nvtxRangePushA("graph");
  for (int i = 0; i < kRepeats; ++i) CHECK(cudaGraphLaunch(replay, stream));
  CHECK(cudaStreamSynchronize(stream));
  nvtxRangePop();

  CHECK(cudaMemcpy(host.c.data(), c, kBytes, cudaMemcpyDeviceToHost));
  return host.check();
}
