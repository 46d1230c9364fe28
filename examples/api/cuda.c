/* A row-major linear layer, Y = relu(X W' + bias), in one call on a CUDA stream.
 *
 *     nvcc cuda.c -ltilewright */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilewright/tilewright.h>

enum { TOKENS = 40, INPUTS = 64, OUTPUTS = 150 };

static void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  exit(1);
}

static void check(tw_status status) {
  if (status == TW_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", tw_status_name(status), tw_last_error());
  exit(1);
}

static void* on_device(const void* values, size_t bytes, cudaStream_t stream) {
  void* pointer = NULL;
  check_cuda(cudaMalloc(&pointer, bytes));
  check_cuda(cudaMemcpyAsync(pointer, values, bytes, cudaMemcpyHostToDevice, stream));
  return pointer;
}

int main(void) {
  static float x[TOKENS][INPUTS], w[OUTPUTS][INPUTS], bias[OUTPUTS], y[TOKENS][OUTPUTS];
  for (int p = 0; p < INPUTS; ++p) {
    for (int i = 0; i < TOKENS; ++i) x[i][p] = (float)i;
    for (int j = 0; j < OUTPUTS; ++j) w[j][p] = 1;
  }
  for (int j = 0; j < OUTPUTS; ++j) bias[j] = (float)-j;

  cudaStream_t stream = NULL;
  check_cuda(cudaStreamCreate(&stream));
  tw_handle handle = NULL;
  check(tw_create_cuda(&handle, NULL));

  tw_call call = TW_CALL_INIT;
  call.type = TW_F32;
  call.layout = TW_ROW_MAJOR;
  call.trans_b = TW_TRANS;
  call.activation = TW_RELU;
  call.m = TOKENS;
  call.n = OUTPUTS;
  call.k = INPUTS;
  call.a = (tw_matrix){.data = on_device(x, sizeof x, stream), .ld = INPUTS};
  call.b = (tw_matrix){.data = on_device(w, sizeof w, stream), .ld = INPUTS};
  call.d = (tw_matrix){.data = on_device(y, sizeof y, stream), .ld = OUTPUTS};
  call.bias.data = on_device(bias, sizeof bias, stream);
  call.stream = stream;
  check(tw_execute(handle, &call));
  check_cuda(cudaMemcpyAsync(y, call.d.data, sizeof y, cudaMemcpyDeviceToHost, stream));
  check_cuda(cudaStreamSynchronize(stream));

  int wrong = 0;
  for (int i = 0; i < TOKENS; ++i) {
    for (int j = 0; j < OUTPUTS; ++j) wrong += y[i][j] != (float)(i * INPUTS > j ? i * INPUTS - j : 0);
  }
  printf("%d of %d results are right\n", TOKENS * OUTPUTS - wrong, TOKENS * OUTPUTS);

  tw_destroy(handle);
  cudaFree(call.a.data);
  cudaFree(call.b.data);
  cudaFree(call.d.data);
  cudaFree(call.bias.data);
  cudaStreamDestroy(stream);
  return wrong != 0;
}
