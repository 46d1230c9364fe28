/* What the two examples share: a queue on the first OpenCL device, and a system whose solution is known. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 40, N = 30 };

/* Column-major. L is M by M, with ones in its lower triangle. X is M by N, with X(i, j) = i + j. B is M by N.
 */
struct setup {
  cl_context context;
  cl_command_queue queue;
  cl_mem l, x, b;
};

static void check(int status, const char* doing) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with status %d\n", doing, status);
  exit(1);
}

static cl_mem buffer_of(cl_context context, float* values, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

static struct setup set_up(void) {
  static float l[M][M], x[N][M], b[N][M];
  for (int i = 0; i < M; ++i) {
    for (int j = 0; j <= i; ++j) l[j][i] = 1;
    for (int j = 0; j < N; ++j) x[j][i] = (float)(i + j);
  }
  struct setup made;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_int status = CL_SUCCESS;
  check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
  made.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  made.queue = clCreateCommandQueue(made.context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  made.l = buffer_of(made.context, *l, sizeof l);
  made.x = buffer_of(made.context, *x, sizeof x);
  made.b = buffer_of(made.context, *b, sizeof b);
  return made;
}

/* Checks that B equals X, releases everything and returns the exit status. */
static int finish(struct setup used) {
  static float b[N][M];
  check(clEnqueueReadBuffer(used.queue, used.b, CL_TRUE, 0, sizeof b, b, 0, NULL, NULL),
        "clEnqueueReadBuffer");
  int right = 0;
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < M; ++i) right += b[j][i] == (float)(i + j);
  }
  printf("%d of %d results are right\n", right, M * N);
  clReleaseMemObject(used.l);
  clReleaseMemObject(used.x);
  clReleaseMemObject(used.b);
  clReleaseCommandQueue(used.queue);
  clReleaseContext(used.context);
  return right != M * N;
}
