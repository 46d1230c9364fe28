/* C = A B on the first OpenCL device, through the one-line form.
 *
 *     cc opencl.c -ltilewright -lOpenCL */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilewright/tilewright.h>

enum { M = 100, N = 60, K = 30 };

static void check_opencl(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", status);
  exit(1);
}

static void check(tw_status status) {
  if (status == TW_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", tw_status_name(status), tw_last_error());
  exit(1);
}

static cl_mem buffer_of(cl_context context, float* values, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &status);
  check_opencl(status);
  return buffer;
}

int main(void) {
  static float a[K][M], b[N][K], c[N][M]; /* column-major: [column][row] */
  for (int p = 0; p < K; ++p) {
    for (int i = 0; i < M; ++i) a[p][i] = (float)i;
    for (int j = 0; j < N; ++j) b[j][p] = (float)j;
  }

  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_int status = CL_SUCCESS;
  check_opencl(clGetPlatformIDs(1, &platform, NULL));
  check_opencl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check_opencl(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check_opencl(status);
  cl_mem device_a = buffer_of(context, *a, sizeof a);
  cl_mem device_b = buffer_of(context, *b, sizeof b);
  cl_mem device_c = buffer_of(context, *c, sizeof c);

  tw_handle handle = NULL;
  check(tw_create_opencl(&handle, context, device, NULL));
  check(tw_gemm(handle, TW_F32, TW_COLUMN_MAJOR, TW_NO_TRANS, TW_NO_TRANS, M, N, K, 1.0, device_a, M,
                device_b, K, 0.0, device_c, M, queue));
  check_opencl(clEnqueueReadBuffer(queue, device_c, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL));

  int wrong = 0;
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < M; ++i) wrong += c[j][i] != (float)(i * j * K);
  }
  printf("%d of %d results are right\n", M * N - wrong, M * N);

  tw_destroy(handle);
  clReleaseMemObject(device_a);
  clReleaseMemObject(device_b);
  clReleaseMemObject(device_c);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return wrong != 0;
}
