// The routines that take their types as arguments.
#include "cublas/core/lt_translation.hpp"
#include "cublas/entry.hpp"

namespace tw::cublas {

TW_EXPORT cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                       cublasOperation_t trans_b, int m, int n, int k, const float* alpha,
                                       const void* a, cudaDataType a_type, int lda, const void* b,
                                       cudaDataType b_type, int ldb, const float* beta, void* c,
                                       cudaDataType c_type, int ldc) {
  Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}};
  if (a_type != CUDA_R_32F) gemm.compute = CUBLAS_COMPUTE_32F;
  if (a_type == CUDA_C_32F) gemm.compute = CUBLAS_COMPUTE_32F_PEDANTIC;  // invalid here: the scalars are real
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc);
}

TW_EXPORT cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                      cublasOperation_t trans_b, int m, int n, int k, const void* alpha,
                                      const void* a, cudaDataType a_type, int lda, const void* b,
                                      cudaDataType b_type, int ldb, const void* beta, void* c,
                                      cudaDataType c_type, int ldc, cublasComputeType_t compute,
                                      cublasGemmAlgo_t algorithm) {
  Gemm gemm{trans_a, trans_b, m, n, k, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc}};
  gemm.compute = compute;
  gemm.algorithm = algorithm;
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc, compute, algorithm);
}

TW_EXPORT cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long stride_a, const void* b,
    cudaDataType b_type, int ldb, long long stride_b, const void* beta, void* c, cudaDataType c_type, int ldc,
    long long stride_c, int batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const Operand first{a, a_type, lda, stride_a};
  const Operand second{b, b_type, ldb, stride_b};
  const Operand result{c, c_type, ldc, stride_c};
  const Gemm gemm{trans_a, trans_b, m,      n,     k,     alpha,   first,
                  second,  beta,    result, batch, false, compute, algorithm};
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb,
               stride_b, beta, c, c_type, ldc, stride_c, batch, compute, algorithm);
}

TW_EXPORT cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t trans_a,
                                             cublasOperation_t trans_b, int m, int n, int k,
                                             const void* alpha, const void* const* a, cudaDataType a_type,
                                             int lda, const void* const* b, cudaDataType b_type, int ldb,
                                             const void* beta, void* const* c, cudaDataType c_type, int ldc,
                                             int batch, cublasComputeType_t compute,
                                             cublasGemmAlgo_t algorithm) {
  const Operand first{a, a_type, lda};
  const Operand second{b, b_type, ldb};
  const Operand result{c, c_type, ldc};
  const Gemm gemm{trans_a, trans_b, m,      n,     k,    alpha,   first,
                  second,  beta,    result, batch, true, compute, algorithm};
  return serve(gemm, handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
               c_type, ldc, batch, compute, algorithm);
}

TW_EXPORT cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                        const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                                        const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                                        const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                                        cublasLtMatrixLayout_t d_layout,
                                        const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                                        std::size_t workspace_bytes, cudaStream_t stream) {
  const dropin::Target& target = dropin::current_target();
  const LtReaders readers{TW_SIBLING(target, cublasLtMatmulDescGetAttribute),
                          TW_SIBLING(target, cublasLtMatrixLayoutGetAttribute)};
  const LtMatmul matmul{operation, alpha, {a, a_layout}, {b, b_layout}, beta, {c, c_layout}, {d, d_layout}};
  const auto reading = [&] {
    const bool is_readable = handle != nullptr && readers.operation != nullptr && readers.layout != nullptr &&
                             operation != nullptr && a_layout != nullptr && b_layout != nullptr &&
                             c_layout != nullptr && d_layout != nullptr;
    return is_readable ? std::optional(readers) : std::nullopt;
  };
  const auto place = [&](const Problem& problem) {
    return Placement{stream, {workspace, workspace_bytes}, objection_to(matmul, readers, problem)};
  };
  return take_or_forward(target.as<decltype(::cublasLtMatmul)>(), matmul, reading, place, handle, operation,
                         alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout, algorithm,
                         workspace, workspace_bytes, stream);
}

}  // namespace tw::cublas
