// A cuSOLVER, and cuBLAS's batched LU, that compute nothing and print the calls that reach them.
#include "solver.hpp"

struct cusolverDnContext {
  cudaStream_t stream = nullptr;
  cublasHandle_t cublas = nullptr;
};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, misc-unused-parameters)
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  *handle = new cusolverDnContext;
  cublasCreate(&(*handle)->cublas);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnGetStream(cusolverDnHandle_t handle, cudaStream_t* stream) {
  *stream = handle->stream;
  return CUSOLVER_STATUS_SUCCESS;
}

// Under another C name, since only newer headers declare it.
extern "C" int get_math_mode(cusolverDnHandle_t, int* mode) __asm__("cusolverDnGetMathMode");
int get_math_mode(cusolverDnHandle_t, int* mode) {
  *mode = std::getenv("MOCK_EMULATES") != nullptr ? 2 : 1;
  return 0;
}

cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t, cusolverDnFunction_t, cusolverAlgMode_t) {
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t) { return CUSOLVER_STATUS_SUCCESS; }

cusolverStatus_t cusolverDnDpotrf_bufferSize(cusolverDnHandle_t, cublasFillMode_t, int, double*, int,
                                             int* size) {
  return ask_for_workspace(size, 8);
}

cusolverStatus_t cusolverDnDgetrf_bufferSize(cusolverDnHandle_t, int, int, double*, int, int* size) {
  return ask_for_workspace(size, 8);
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cublasFillMode_t,
                                             int64_t, cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* on_device, size_t* on_host) {
  *on_host = 0;
  return ask_for_workspace(on_device, size_t{1});
}

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, int64_t, int64_t,
                                             cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* on_device, size_t* on_host) {
  *on_host = 0;
  return ask_for_workspace(on_device, size_t{1});
}

cusolverStatus_t cusolverDnDpotrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, double* a, int lda,
                                  double* work, int lwork, int* info) {
  if (std::getenv("MOCK_USES_CUBLAS") != nullptr) {
    const float one = 1;
    auto* const x = reinterpret_cast<float*>(a);
    cublasSgemm(handle->cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, x, n, x, n, &one, x, n);
  }
  return print("potrf", n, uplo, a, lda, work, lwork, info);
}

cusolverStatus_t cusolverDnDpotrs(cusolverDnHandle_t, cublasFillMode_t uplo, int n, int nrhs, const double* a,
                                  int lda, double* b, int ldb, int* info) {
  return print("potrs", n, uplo, nrhs, a, lda, b, ldb, info);
}

cusolverStatus_t cusolverDnDpotrfBatched(cusolverDnHandle_t, cublasFillMode_t uplo, int n, double** a,
                                         int lda, int* info, int batch) {
  return print("potrfBatched", n, uplo, a, lda, info, batch);
}

cusolverStatus_t cusolverDnDpotrsBatched(cusolverDnHandle_t, cublasFillMode_t uplo, int n, int nrhs,
                                         double** a, int lda, double** b, int ldb, int* info, int batch) {
  return print("potrsBatched", n, uplo, nrhs, a, lda, b, ldb, info, batch);
}

cusolverStatus_t cusolverDnDgetrf(cusolverDnHandle_t, int m, int n, double* a, int lda, double* work,
                                  int* pivots, int* info) {
  return print("getrf", m, n, a, lda, work, pivots, info);
}

cusolverStatus_t cusolverDnDgetrs(cusolverDnHandle_t, cublasOperation_t trans, int n, int nrhs,
                                  const double* a, int lda, const int* pivots, double* b, int ldb,
                                  int* info) {
  return print("getrs", n, trans, nrhs, a, lda, pivots, b, ldb, info);
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t, cusolverDnParams_t params, cublasFillMode_t uplo,
                                  int64_t n, cudaDataType type, void* a, int64_t lda, cudaDataType compute,
                                  void* work, size_t bytes, void* host_work, size_t host_bytes, int* info) {
  return print("Xpotrf", n, params, uplo, type, a, lda, compute, work, bytes, host_work, host_bytes, info);
}

cusolverStatus_t cusolverDnXpotrs(cusolverDnHandle_t, cusolverDnParams_t params, cublasFillMode_t uplo,
                                  int64_t n, int64_t nrhs, cudaDataType a_type, const void* a, int64_t lda,
                                  cudaDataType b_type, void* b, int64_t ldb, int* info) {
  return print("Xpotrs", n, params, uplo, nrhs, a_type, a, lda, b_type, b, ldb, info);
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t, cusolverDnParams_t params, int64_t m, int64_t n,
                                  cudaDataType type, void* a, int64_t lda, int64_t* pivots,
                                  cudaDataType compute, void* work, size_t bytes, void* host_work,
                                  size_t host_bytes, int* info) {
  return print("Xgetrf", m, params, n, type, a, lda, pivots, compute, work, bytes, host_work, host_bytes,
               info);
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t, cusolverDnParams_t params, cublasOperation_t trans,
                                  int64_t n, int64_t nrhs, cudaDataType a_type, const void* a, int64_t lda,
                                  const int64_t* pivots, cudaDataType b_type, void* b, int64_t ldb,
                                  int* info) {
  return print("Xgetrs", n, params, trans, nrhs, a_type, a, lda, pivots, b_type, b, ldb, info);
}

cublasStatus_t cublasDgetrfBatched(cublasHandle_t, int n, double* const* a, int lda, int* pivots, int* info,
                                   int batch) {
  return print<cublasStatus_t>("getrfBatched", n, a, lda, pivots, info, batch);
}

cublasStatus_t cublasDgetrsBatched(cublasHandle_t, cublasOperation_t trans, int n, int nrhs,
                                   const double* const* a, int lda, const int* pivots, double* const* b,
                                   int ldb, int* info, int batch) {
  return print<cublasStatus_t>("getrsBatched", n, trans, nrhs, a, lda, pivots, b, ldb, *info, batch);
}

cublasStatus_t cublasDgetriBatched(cublasHandle_t, int n, const double* const* a, int lda, const int* pivots,
                                   double* const* c, int ldc, int* info, int batch) {
  return print<cublasStatus_t>("getriBatched", n, a, lda, pivots, c, ldc, info, batch);
}

cublasStatus_t cublasDmatinvBatched(cublasHandle_t, int n, const double* const* a, int lda, double* const* c,
                                    int ldc, int* info, int batch) {
  return print<cublasStatus_t>("matinvBatched", n, a, lda, c, ldc, info, batch);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, misc-unused-parameters)
