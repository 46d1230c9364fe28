// Stands for an installed clBLAS, with the two routines of our example in their plainest form. It is slow.
#define CL_TARGET_OPENCL_VERSION 120
#include <clBLAS.h>
#include <unistd.h>

static float* map(cl_command_queue queue, cl_mem buffer, size_t offset, size_t count) {
  return clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, offset * sizeof(float),
                            count * sizeof(float), 0, NULL, NULL, NULL);
}

clblasStatus clblasSetup(void) { return clblasSuccess; }

void clblasTeardown(void) {}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

clblasStatus clblasSgemm(clblasOrder order, clblasTranspose trans_a, clblasTranspose trans_b, size_t m,
                         size_t n, size_t k, cl_float alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem b,
                         size_t b_offset, size_t ldb, cl_float beta, cl_mem c, size_t c_offset, size_t ldc,
                         cl_uint count, cl_command_queue* queues, cl_uint waits, const cl_event* wait_list,
                         cl_event* events) {
  if (order != clblasColumnMajor || trans_a != clblasNoTrans || trans_b != clblasNoTrans || count != 1)
    return clblasNotImplemented;
  usleep(20000);
  float* const x = map(*queues, a, a_offset, lda * k);
  float* const y = map(*queues, b, b_offset, ldb * n);
  float* const z = map(*queues, c, c_offset, ldc * n);
  for (size_t i = 0; i < m * n; ++i) {
    float sum = 0;
    for (size_t p = 0; p < k; ++p) sum += x[i % m + p * lda] * y[p + i / m * ldb];
    z[i % m + i / m * ldc] = alpha * sum;
  }
  clEnqueueUnmapMemObject(*queues, a, x, 0, NULL, NULL);
  clEnqueueUnmapMemObject(*queues, b, y, 0, NULL, NULL);
  return clEnqueueUnmapMemObject(*queues, c, z, 0, NULL, NULL);
}

clblasStatus clblasStrsm(clblasOrder order, clblasSide side, clblasUplo uplo, clblasTranspose trans,
                         clblasDiag diag, size_t m, size_t n, cl_float alpha, cl_mem a, size_t a_offset,
                         size_t lda, cl_mem b, size_t b_offset, size_t ldb, cl_uint count,
                         cl_command_queue* queues, cl_uint waits, const cl_event* wait_list,
                         cl_event* events) {
  if (side != clblasLeft || uplo != clblasLower || trans != clblasNoTrans || diag != clblasNonUnit)
    return clblasNotImplemented;
  usleep(20000);
  float* const l = map(*queues, a, a_offset, lda * m);
  float* const x = map(*queues, b, b_offset, ldb * n);
  for (float* column = x; column < x + ldb * n; column += ldb) {
    for (size_t i = 0; i < m; ++i) {
      column[i] *= alpha;
      for (size_t p = 0; p < i; ++p) column[i] -= l[i + p * lda] * column[p];
      column[i] /= l[i + i * lda];
    }
  }
  clEnqueueUnmapMemObject(*queues, a, l, 0, NULL, NULL);
  return clEnqueueUnmapMemObject(*queues, b, x, 0, NULL, NULL);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)
