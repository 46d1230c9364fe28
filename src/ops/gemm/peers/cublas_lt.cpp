#include "ops/gemm/peers/cublas.hpp"

#if defined(TILEWRIGHT_WITH_CUDA) && __has_include(<cublasLt.h>)

#include <cublasLt.h>

namespace tw::gemm {
namespace {

using namespace peers;

cudaDataType lt_type(Type type) { return static_cast<cudaDataType>(cuda_type(type)); }

struct LtApi {
  SharedLibrary library;

  TW_IMPORT(cublasLtCreate);
  TW_IMPORT(cublasLtDestroy);
  TW_IMPORT(cublasLtMatmul);
  TW_IMPORT(cublasLtMatmulAlgoGetHeuristic);
  TW_IMPORT(cublasLtMatmulDescCreate);
  TW_IMPORT(cublasLtMatmulDescDestroy);
  TW_IMPORT(cublasLtMatmulDescSetAttribute);
  TW_IMPORT(cublasLtMatrixLayoutCreate);
  TW_IMPORT(cublasLtMatrixLayoutDestroy);
  TW_IMPORT(cublasLtMatrixLayoutSetAttribute);
  TW_IMPORT(cublasLtMatmulPreferenceCreate);
  TW_IMPORT(cublasLtMatmulPreferenceDestroy);
  TW_IMPORT(cublasLtMatmulPreferenceSetAttribute);
};

const LtApi& lt() {
  static const auto* const api = new LtApi{open_cublas_library("libcublasLt")};
  return *api;
}

template <class Opaque, class... Parameters, class... Args>
std::shared_ptr<Opaque> lt_create(cublasStatus_t (*create)(Opaque**, Parameters...),
                                  cublasStatus_t (*destroy)(Opaque*), Args... args) {
  Opaque* made = nullptr;
  check_cublas(create(&made, args...));
  return {made, destroy};
}

cublasLtEpilogue_t lt_epilogue(const Problem& p) {
  if (p.activation == Activation::relu) return p.bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  if (p.activation == Activation::gelu) return p.bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  return p.bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

/// One GEMM, described to cuBLASLt.
class LtMatmul {
 public:
  LtMatmul(std::shared_ptr<cublasLtContext> handle, Buffer workspace, const Problem& p)
      : handle_(std::move(handle)),
        workspace_(std::move(workspace)),
        problem_(p),
        operation_(lt_create(lt().cublasLtMatmulDescCreate, lt().cublasLtMatmulDescDestroy,
                             static_cast<cublasComputeType_t>(compute_type(p.type)),
                             lt_type(accumulator_of(p.type)))) {
    set(CUBLASLT_MATMUL_DESC_TRANSA, static_cast<cublasOperation_t>(p.trans_a));
    set(CUBLASLT_MATMUL_DESC_TRANSB, static_cast<cublasOperation_t>(p.trans_b));
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, lt_epilogue(p));
    // Its suggestions depend on whether these are there, so they point somewhere until a call sets them.
    Arguments placeholders;
    placeholders.slots.fill({workspace_.get()});
    point_at(placeholders);
    for (const Slot slot : kMatrixSlots) layouts_[static_cast<std::size_t>(slot)] = describe(slot);
  }

  std::vector<cublasLtMatmulAlgo_t> suggestions() const {
    const auto preference =
        lt_create(lt().cublasLtMatmulPreferenceCreate, lt().cublasLtMatmulPreferenceDestroy);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check_cublas(
          lt().cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof value));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{kCublasWorkspaceBytes});
    constexpr std::array kAlignments = {
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES};
    for (const Slot slot : kMatrixSlots) {
      const int alignment = problem_.layout(slot).alignment;
      if (alignment < kMaxAlignment)
        prefer(kAlignments[static_cast<std::size_t>(slot)], std::uint32_t(alignment));
    }

    std::array<cublasLtMatmulHeuristicResult_t, 16> results{};
    int count = 0;
    const cublasStatus_t status = lt().cublasLtMatmulAlgoGetHeuristic(
        handle_.get(), operation_.get(), layout(Slot::a), layout(Slot::b), layout(Slot::c), layout(Slot::d),
        preference.get(), results.size(), results.data(), &count);
    std::vector<cublasLtMatmulAlgo_t> algorithms;
    for (int i = 0; i < count && status == CUBLAS_STATUS_SUCCESS; ++i) {
      if (results[i].state == CUBLAS_STATUS_SUCCESS) algorithms.push_back(results[i].algo);
    }
    return algorithms;
  }

  void run(const cublasLtMatmulAlgo_t& algorithm, const Arguments& arguments,
           const Submission& submission) const {
    point_at(arguments);
    const HostScalars scalars(problem_, arguments);
    const auto at = [&](Slot slot) { return pointer_at(problem_, arguments, slot); };
    check_cublas(lt().cublasLtMatmul(
        handle_.get(), operation_.get(), &scalars.alpha, at(Slot::a), layout(Slot::a), at(Slot::b),
        layout(Slot::b), &scalars.beta, at(Slot::c), layout(Slot::c), at(Slot::d), layout(Slot::d),
        &algorithm, workspace_.get(), kCublasWorkspaceBytes, static_cast<cudaStream_t>(submission.stream)));
  }

 private:
  using LtLayout = std::shared_ptr<cublasLtMatrixLayoutOpaque_t>;

  template <class Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) const {
    check_cublas(lt().cublasLtMatmulDescSetAttribute(operation_.get(), attribute, &value, sizeof value));
  }

  void point_at(const Arguments& arguments) const {
    if (problem_.bias) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, pointer_at(problem_, arguments, Slot::bias));
    if (problem_.type != Type::e4m3) return;
    set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, pointer_at(problem_, arguments, Slot::scale_a));
    set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, pointer_at(problem_, arguments, Slot::scale_b));
  }

  LtLayout describe(Slot slot) const {
    const Extent extent = extent_of(problem_, slot);
    LtLayout made =
        lt_create(lt().cublasLtMatrixLayoutCreate, lt().cublasLtMatrixLayoutDestroy,
                  lt_type(type_of(problem_, slot)), extent.rows, extent.columns, problem_.layout(slot).ld);
    if (problem_.batch == 1) return made;
    const auto set_layout = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
      check_cublas(lt().cublasLtMatrixLayoutSetAttribute(made.get(), attribute, &value, sizeof value));
    };
    set_layout(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<std::int32_t>(problem_.batch));
    set_layout(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, problem_.layout(slot).stride);
    return made;
  }

  cublasLtMatrixLayout_t layout(Slot slot) const { return layouts_[static_cast<std::size_t>(slot)].get(); }

  std::shared_ptr<cublasLtContext> handle_;
  Buffer workspace_;
  Problem problem_;
  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation_;
  std::array<LtLayout, kMatrixSlots.size()> layouts_;
};

}  // namespace

std::vector<Contestant> cublas_lt_routes(const Buffer& workspace, const Problem& problem) {
  const auto handle = lt_create(lt().cublasLtCreate, lt().cublasLtDestroy);
  const auto matmul = std::make_shared<const LtMatmul>(handle, workspace, problem);
  std::vector<Contestant> routes;
  for (const cublasLtMatmulAlgo_t& algorithm : matmul->suggestions()) {
    routes.push_back({[matmul, algorithm](const Arguments& arguments, const Submission& submission) {
      matmul->run(algorithm, arguments, submission);
    }});
  }
  return routes;
}

}  // namespace tw::gemm

#else

std::vector<tw::Contestant> tw::gemm::cublas_lt_routes(const Buffer& /*workspace*/,
                                                       const Problem& /*problem*/) {
  return {};
}

#endif
