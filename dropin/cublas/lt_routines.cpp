// cublasLtMatmul, and the routines that show how a program comes by its algorithms.
#include "cublas/core/lt_algorithms.hpp"
#include "cublas/entry.hpp"

namespace tw::cublas {
namespace {

LtAlgorithms& lt_algorithms() {
  static auto* const algorithms = new LtAlgorithms;
  return *algorithms;
}

LtReaders readers_of(const dropin::Target& target) {
  return {TW_SIBLING(target, cublasLtMatmulDescGetAttribute),
          TW_SIBLING(target, cublasLtMatrixLayoutGetAttribute)};
}

bool allows_splitting(cublasLtMatmulPreference_t preference, const dropin::Target& target) {
  std::uint32_t schemes = 0;
  std::size_t written = 0;
  call(TW_SIBLING(target, cublasLtMatmulPreferenceGetAttribute), preference,
       CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &schemes, sizeof schemes, &written);
  return schemes != CUBLASLT_REDUCTION_SCHEME_NONE;
}

cublasStatus_t after_access(cublasStatus_t status, const cublasLtMatmulAlgo_t* algorithm,
                            cublasLtMatmulAlgoConfigAttributes_t attribute) {
  const bool is_about_splitting =
      attribute == CUBLASLT_ALGO_CONFIG_SPLITK_NUM || attribute == CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME;
  if (status == CUBLAS_STATUS_SUCCESS && is_about_splitting && !is_forwarding)
    lt_algorithms().note_chosen(*algorithm);
  return status;
}

}  // namespace

TW_EXPORT cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t* results, int* count) {
  const dropin::Target& target = dropin::current_target();
  if (is_forwarding) return pass_on(handle, operation, a, b, c, d, preference, wanted, results, count);
  is_forwarding = true;
  const cublasStatus_t status = pass_on(handle, operation, a, b, c, d, preference, wanted, results, count);
  is_forwarding = false;
  const LtReaders readers = readers_of(target);
  if (status != CUBLAS_STATUS_SUCCESS || readers.layout == nullptr) return status;
  if (!allows_splitting(preference, target)) {
    for (int i = 0; i < *count; ++i) lt_algorithms().note_chosen(results[i].algo);
  } else {
    lt_algorithms().note_suggested({results, results + *count}, LtAlgorithms::sizes_of(a, d, readers));
  }
  return status;
}

TW_EXPORT cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                              cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                              void* value, std::size_t bytes,
                                                              std::size_t* written) {
  return after_access(pass_on(algorithm, attribute, value, bytes, written), algorithm, attribute);
}

TW_EXPORT cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algorithm,
                                                              cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                              const void* value, std::size_t bytes) {
  return after_access(pass_on(algorithm, attribute, value, bytes), algorithm, attribute);
}

TW_EXPORT cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                        const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                                        const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                                        const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                                        cublasLtMatrixLayout_t d_layout,
                                        const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                                        std::size_t workspace_bytes, cudaStream_t stream) {
  const dropin::Target& target = dropin::current_target();
  const LtReaders readers = readers_of(target);
  const LtMatmul matmul{operation, alpha, {a, a_layout}, {b, b_layout}, beta, {c, c_layout}, {d, d_layout}};
  const auto reading = [&] {
    const bool is_readable = handle != nullptr && readers.operation != nullptr && readers.layout != nullptr &&
                             operation != nullptr && a_layout != nullptr && b_layout != nullptr &&
                             c_layout != nullptr && d_layout != nullptr;
    return is_readable ? std::optional(readers) : std::nullopt;
  };
  const auto place = [&](const Problem& problem) {
    if (algorithm != nullptr && !problem.batch_invariant &&
        !lt_algorithms().leaves_choice(*algorithm, LtAlgorithms::sizes_of(a_layout, d_layout, readers),
                                       problem, stream))
      return Placement{.stream = stream, .refusal = kChosenAlgorithm};
    return Placement{stream, {workspace, workspace_bytes}, objection_to(matmul, readers, problem)};
  };
  return take_or_forward(target.as<decltype(::cublasLtMatmul)>(), matmul, reading, place, handle, operation,
                         alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout, algorithm,
                         workspace, workspace_bytes, stream);
}

}  // namespace tw::cublas
