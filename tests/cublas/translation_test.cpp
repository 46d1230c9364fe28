#include <random>

#include "common/wins.hpp"
#include "cublas/core/lt_algorithms.hpp"
#include "cublas/requests.hpp"
#include "device/cuda/toolkit.hpp"
#include "problem/columns.hpp"
#include "support/support.hpp"

namespace tw::cublas {
namespace {

TEST(CublasTranslation, ReadsVectorRoutinesUnderEitherPointerMode) {
  Vectors gemv{.trans = CUBLAS_OP_C,
               .m = 24,
               .n = 8,
               .alpha = &kTwo,
               .beta = &kZero,
               .a = {&memory[0], CUDA_R_32F, 24},
               .x = {&memory[4], CUDA_R_32F, -2},
               .y = {&memory[512], CUDA_R_32F, 1}};
  EXPECT_EQ(outcome_of(translate(gemv, {})), "gemv f32 T 24x8 incx=-2 align_x=4");
  EXPECT_EQ(outcome_of(translate(gemv, {CUBLAS_POINTER_MODE_DEVICE})),
            "gemv f32 T 24x8 beta=1 incx=-2 align_x=4");
  EXPECT_EQ(outcome_of(translate(gemv, {.math = CUBLAS_PEDANTIC_MATH})), "refused");
  gemv.y.ld = 0;
  EXPECT_EQ(outcome_of(translate(gemv, {})), "not understood");

  Vectors nrm2{.op = Op::nrm2, .n = 9, .x = {&memory[0], CUDA_C_64F, 1}, .result = &memory[512]};
  EXPECT_EQ(outcome_of(translate(nrm2, {})), "nrm2 c64 9");
  for (const Index huge : {Index{1} << 62, std::numeric_limits<Index>::min()}) {  // from the `_64` twins
    Vectors dot{.op = Op::dot, .n = 9, .x = {&memory[0], CUDA_R_32F, huge}, .result = &memory[512]};
    dot.y = {&memory[16], CUDA_R_32F, 1};
    EXPECT_EQ(outcome_of(translate(dot, {})), "not understood");
    std::swap(dot.n, dot.x.ld);
    EXPECT_EQ(outcome_of(translate(dot, {})), "not understood");
  }
  nrm2.x.ld = -1;
  EXPECT_EQ(outcome_of(translate(nrm2, {})), "refused");
}

TEST(CublasTranslation, TakesItsPrecisionFromTheMathModeAndComputeType) {
  Gemm gemm = gemm_of(CUDA_R_32F);
  EXPECT_EQ(outcome_of(translate(gemm, {})), "gemm f32 TN 24x8x40");
  EXPECT_EQ(outcome_of(translate(gemm, {.math = CUBLAS_TF32_TENSOR_OP_MATH})), "gemm tf32 TN 24x8x40");
  EXPECT_EQ(outcome_of(translate(gemm, {.math = CUBLAS_PEDANTIC_MATH})), "refused");
  gemm.compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "gemm tf32 TN 24x8x40");
  gemm.compute = CUBLAS_COMPUTE_32F;
  gemm.algorithm = CUBLAS_GEMM_DEFAULT_TENSOR_OP;  // as CuPy has it
  EXPECT_EQ(outcome_of(translate(gemm, {})), "gemm f32 TN 24x8x40");
  gemm.algorithm = CUBLAS_GEMM_ALGO3;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "refused");

  gemm = gemm_of(CUDA_R_16F);
  gemm.compute = CUBLAS_COMPUTE_32F;
  EXPECT_EQ(outcome_of(translate(gemm, {.math = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION})),
            "gemm f16 TN 24x8x40");
  gemm.compute = CUBLAS_COMPUTE_16F;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "refused");
  gemm.b.type = CUDA_R_16BF;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "not understood");
}

TEST(CublasTranslation, ReadsScalarsOnlyInHostPointerMode) {
  const Gemm gemm = gemm_of(CUDA_R_32F);
  EXPECT_EQ(translate(gemm, {}).value().call.arguments.alpha.value, 2.0);
  const Arguments arguments =
      translate(gemm, {.pointers = CUBLAS_POINTER_MODE_DEVICE}).value().call.arguments;
  EXPECT_EQ(arguments.alpha.device.base, &kTwo);
  EXPECT_FALSE(arguments.beta.is_zero());
}

TEST(CublasTranslation, LeavesInvalidAndEmptyCalls) {
  Gemm gemm = gemm_of(CUDA_R_32F);
  gemm.a.ld = 39;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "not understood");
  gemm.k = 0;
  EXPECT_EQ(outcome_of(translate(gemm, {})), "refused");
}

/// Calls that differ in any way that matters must not be mistaken for each other.
class SketchedCalls {
 public:
  void add(const Sketch& sketch, const std::optional<Translation>& translation) {
    if (!translation) return;
    Problem problem = translation->call.problem;
    if (!translation->refusal.empty()) {  // beta may not have been read
      problem.c = problem.d;
      problem.reads_c = false;
    }
    const std::string meaning = to_key(problem) + std::string(translation->refusal);
    EXPECT_EQ(meanings_.try_emplace(sketch, meaning).first->second, meaning);
  }
  std::size_t count() const { return meanings_.size(); }

 private:
  std::map<Sketch, std::string> meanings_;
};

/// Each field mostly keeps its first choice, so that many pairs of calls differ in one field alone.
class Choices {
 public:
  template <class Value>
  Value operator()(Value usual, std::type_identity_t<Value> other) {
    return random_() % 8 != 0 ? usual : other;
  }
  Operand operand(cudaDataType type) {
    auto& pick = *this;
    return {&memory[pick(0, 8)], type, pick(64, 65), pick(8192, 8200)};
  }

 private:
  std::mt19937 random_{1};
};

TEST(CublasSketch, TellsProblemsAndRefusalsApart) {
  Choices pick;
  SketchedCalls calls;
  for (int i = 0; i < 2000; ++i) {
    const cudaDataType type = pick(CUDA_R_32F, CUDA_R_16F);
    const Modes modes{.math = pick(CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH)};
    const Gemm gemm{pick(CUBLAS_OP_N, CUBLAS_OP_T),
                    pick(CUBLAS_OP_N, CUBLAS_OP_T),
                    pick(8, 9),
                    pick(8, 9),
                    pick(8, 9),
                    &kTwo,
                    pick.operand(type),
                    pick.operand(type),
                    pick(&kZero, &kTwo),
                    pick.operand(pick(CUDA_R_32F, type)),
                    pick(2, 3),
                    pick(false, true),
                    pick(std::optional<cublasComputeType_t>(), CUBLAS_COMPUTE_32F_PEDANTIC),
                    pick(CUBLAS_GEMM_DEFAULT, CUBLAS_GEMM_ALGO3)};
    calls.add(sketch_of(gemm, modes), translate(gemm, modes));

    const cudaDataType solved = pick(CUDA_R_32F, CUDA_R_64F);
    const double alpha = 1.1;  // not 0 as a float either
    const double zero = 0;
    const Op op = std::array{Op::trsm, Op::trmm, Op::symm, Op::syrk, Op::syr2k}[i % 5];
    const Structured call{op,
                          pick(CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT),
                          pick(CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER),
                          pick(CUBLAS_OP_N, CUBLAS_OP_T),
                          pick(CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT),
                          pick(8, 9),
                          pick(8, 9),
                          pick(8, 9),
                          &alpha,
                          pick.operand(solved),
                          pick.operand(solved),
                          pick(&alpha, &zero),
                          pick.operand(solved),
                          op == Op::trsm ? pick(2, 3) : 1,
                          op == Op::trsm};
    calls.add(sketch_of(call, modes), translate(call, modes));
  }
  EXPECT_GT(calls.count(), 1000);
}

TEST(CublasSketch, ACrowdedTableKeepsWhatItHasForEachContext) {
  static ForwardedCalls table;
  for (Index size = 0; size < 20000; ++size)
    table.remember({.sketch = {size}, .context = 1, .problem = {.m = size}});
  for (Index size = 0; size < 200; ++size) {
    const ForwardedCall* const found = table.find({size}, 1);
    ASSERT_NE(found, nullptr);
    EXPECT_EQ(found->problem.m, size);
    EXPECT_EQ(table.find({size}, 2), nullptr);
  }
}

/// On the real library's descriptors, which need no GPU.
class CublasLtTranslation : public testing::Test {
 protected:
  void SetUp() override {
    library_ = cuda::open_toolkit_library(fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR));
    if (!library_) GTEST_SKIP() << "no cuBLASLt";
    readers_ = {
        library_->get<decltype(cublasLtMatmulDescGetAttribute)>("cublasLtMatmulDescGetAttribute"),
        library_->get<decltype(cublasLtMatrixLayoutGetAttribute)>("cublasLtMatrixLayoutGetAttribute")};
    call("cublasLtMatmulDescInit_internal", &operation_, sizeof operation_, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    for (const auto& [layout, rows, columns] : {std::tuple(&a_, 40L, 24L), {&b_, 40L, 8L}, {&d_, 24L, 8L}})
      call("cublasLtMatrixLayoutInit_internal", layout, sizeof a_, CUDA_R_16BF, rows, columns, rows);
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  }

  template <class... Args>
  void call(const char* function, Args... arguments) {
    ASSERT_EQ(library_.value().get<cublasStatus_t(Args...)>(function)(arguments...), CUBLAS_STATUS_SUCCESS)
        << function;
  }
  template <class Value>
  void set(cublasLtMatmulDescAttributes_t name, Value value) {
    call("cublasLtMatmulDescSetAttribute", &operation_, name, &value, sizeof(Value));
  }
  template <class Value>
  void set(cublasLtMatrixLayoutOpaque_t& layout, cublasLtMatrixLayoutAttribute_t name, Value value) {
    call("cublasLtMatrixLayoutSetAttribute", &layout, name, &value, sizeof(Value));
  }

  std::string outcome(const float& beta = kZero, std::size_t c = 512) {
    const LtMatmul matmul{&operation_,         &kTwo, {&memory[0], &a_},
                          {&memory[256], &b_}, &beta, {&memory[c], &d_},
                          {&memory[512], &d_}};
    std::optional<Translation> translation = translate(matmul, readers_);
    calls_.add(sketch_of(matmul, readers_), translation);
    if (translation && translation->refusal.empty())
      translation->refusal = objection_to(matmul, readers_, translation->call.problem);
    return outcome_of(translation);
  }

  std::optional<SharedLibrary> library_;
  LtReaders readers_;
  SketchedCalls calls_;
  cublasLtMatmulDescOpaque_t operation_{};
  cublasLtMatrixLayoutOpaque_t a_{}, b_{}, d_{};
};

TEST_F(CublasLtTranslation, ReadsSizesBatchesAndEpilogues) {
  EXPECT_EQ(outcome(), "gemm bf16 TN 24x8x40");
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_BIAS);
  set<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &memory[768]);
  EXPECT_EQ(outcome(), "gemm bf16 TN 24x8x40 bias=1 activation=gelu");
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
  EXPECT_EQ(outcome(), "refused");

  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT);
  for (auto* layout : {&a_, &b_, &d_}) set(*layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 3);
  set(a_, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 960L);
  set(d_, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 192L);
  EXPECT_EQ(outcome(), "gemm bf16 TN 24x8x40 batch=3 stride_b=0");
  set(b_, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL32);
  EXPECT_EQ(outcome(), "not understood");
}

TEST_F(CublasLtTranslation, ReadsRowMajorMatricesAsTransposes) {
  const auto lay_out_by_rows = [this](auto& layout, Index ld) {
    set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
    set(layout, CUBLASLT_MATRIX_LAYOUT_LD, ld);
  };
  lay_out_by_rows(b_, 8);
  EXPECT_EQ(outcome(), "gemm bf16 TT 24x8x40");
  lay_out_by_rows(a_, 32);
  EXPECT_EQ(outcome(), "gemm bf16 NT 24x8x40 lda=32");
  lay_out_by_rows(d_, 8);
  EXPECT_EQ(outcome(), "gemm bf16 NT 8x24x40 ldb=32");
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  set<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &memory[768]);
  EXPECT_EQ(outcome(), "not understood");
}

TEST_F(CublasLtTranslation, SketchesTellProblemsAndRefusalsApart) {
  Choices pick;
  set<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &memory[768]);
  for (int i = 0; i < 2000; ++i) {
    const Index m = pick(8, 9);
    const Index n = pick(8, 9);
    const Index k = pick(8, 9);
    const int batch = pick(2, 3);
    const auto lay_out = [&](auto& layout, cudaDataType type, bool transposed, Index rows, Index columns) {
      if (transposed) std::swap(rows, columns);
      call("cublasLtMatrixLayoutInit_internal", &layout, sizeof layout, type, rows, columns, pick(64L, 65));
      set(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
      set(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, pick(CUBLASLT_ORDER_COL, CUBLASLT_ORDER_ROW));
      set(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, pick(8192L, 8200));
    };
    const cudaDataType type = pick(CUDA_R_16BF, CUDA_R_16F);
    const cublasOperation_t trans_a = pick(CUBLAS_OP_N, CUBLAS_OP_T);
    const cublasOperation_t trans_b = pick(CUBLAS_OP_N, CUBLAS_OP_T);
    lay_out(a_, type, trans_a == CUBLAS_OP_T, m, k);
    lay_out(b_, type, trans_b == CUBLAS_OP_T, k, n);
    lay_out(d_, pick(CUDA_R_32F, type), false, m, n);
    set(CUBLASLT_MATMUL_DESC_TRANSA, trans_a);
    set(CUBLASLT_MATMUL_DESC_TRANSB, trans_b);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, pick(CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_GELU_AUX_BIAS));
    set(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, pick(CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC));
    outcome(pick(true, false) ? kTwo : kZero, pick(520, 512));
  }
  EXPECT_GT(calls_.count(), 300);
}

TEST_F(CublasLtTranslation, RefusesEachRareOption) {
  const auto expect_refused = [this](cublasLtMatmulDescAttributes_t name, auto value) {
    const cublasLtMatmulDescOpaque_t before = operation_;
    set(name, value);
    EXPECT_EQ(outcome(), "refused") << name;
    operation_ = before;
  };
  expect_refused(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  expect_refused(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 8);
  expect_refused(CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_LOWER);
  expect_refused(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, 24L);
  for (const auto name : {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
                          CUBLASLT_MATMUL_DESC_AMAX_D_POINTER})
    expect_refused(name, memory.data());
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  set<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &memory[768]);
  expect_refused(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_32F);
}

TEST(CublasLtAlgorithms, OnlyAnUnexaminedSuggestionForTheseSizesLeavesTheChoiceToUs) {
  LtAlgorithms algorithms;
  const std::array<cublasLtMatmulHeuristicResult_t, 1> one = {{{{{1}}}}};
  algorithms.note_suggested(one, {64, 8, 8, 512});
  EXPECT_TRUE(algorithms.leaves_choice(one[0].algo, {64, 8, 8, 512}, {}, nullptr));
  EXPECT_FALSE(algorithms.leaves_choice(one[0].algo, {64, 8, 8, 8}, {}, nullptr));
  EXPECT_FALSE(algorithms.leaves_choice({{2}}, {64, 8, 8, 512}, {}, nullptr));
  algorithms.note_chosen(one[0].algo);
  algorithms.note_suggested(one, {64, 8, 8, 512});
  EXPECT_FALSE(algorithms.leaves_choice(one[0].algo, {64, 8, 8, 512}, {}, nullptr));
}

TEST(CublasLtAlgorithms, ALaterSuggestionIsAChoiceUnlessTheProgramComesBackToItAfterAnother) {
  LtAlgorithms algorithms;
  const LtAlgorithms::Sizes sizes = {64, 8, 8, 512};
  std::array<cublasLtMatmulHeuristicResult_t, 8> suggestions{};
  for (std::size_t i = 0; i < suggestions.size(); ++i) suggestions[i].algo = {{i}};
  void* stream = nullptr;
  const auto takes = [&](std::initializer_list<std::size_t> calls, const Problem& problem = {}) {
    std::string taken;
    for (const std::size_t i : calls)
      taken += algorithms.leaves_choice(suggestions[i].algo, sizes, problem, stream) ? 'y' : 'n';
    return taken;
  };
  algorithms.note_suggested(suggestions, sizes);
  EXPECT_EQ(takes({1, 0, 1}), "nyn");
  EXPECT_EQ(takes({2, 0, 2}, {.bias = true}), "nyn");
  EXPECT_EQ(takes({2, 2, 3, 3, 2, 2}), "nnnnyy");
  EXPECT_EQ(takes({4, 4}), "nn");
  algorithms.note_suggested(suggestions, sizes);
  EXPECT_EQ(takes({4, 4, 5, 5}), "yynn");
  stream = &stream;  // as when XLA captures the last one that it timed
  EXPECT_EQ(takes({5}), "y");
}

TEST(CublasRouting, ANeighbourNeedsAWiderMarginAndTheSameAlignment) {
  using dropin::is_measured_win;
  const auto square = [](Index m) { return normalized({.m = m, .n = 1024, .k = 1024}); };
  const Winner narrow{square(1024), "", 100, 110};
  const Winner wide{square(1024), "", 100, 500};
  EXPECT_TRUE(is_measured_win(square(1024), narrow));
  EXPECT_FALSE(is_measured_win(square(1040), narrow));
  EXPECT_TRUE(is_measured_win(square(1040), wide));
  EXPECT_FALSE(is_measured_win(square(1041), wide));
  EXPECT_FALSE(is_measured_win(square(2560), wide));
}

}  // namespace
}  // namespace tw::cublas
