// Translating the 3M, triangular, symmetric and Hermitian routines.

#include "common/wins.hpp"
#include "cublas/requests.hpp"
#include "support/support.hpp"

namespace tw::cublas {
namespace {

TEST(CublasTranslation, KeepsA3mProductApartFromThePlainOne) {
  const std::complex<float> scalar = 2;
  Gemm plain = gemm_of(CUDA_C_32F);
  plain.alpha = plain.beta = &scalar;
  Gemm three_m = plain;
  three_m.math = Math::three_m;
  EXPECT_NE(sketch_of(plain, {}), sketch_of(three_m, {}));
  const Problem problem = translate(three_m, {}).value().call.problem;
  const dropin::Wins wins("gpu",
                          {{"gpu", to_key(translate(plain, {}).value().call.problem), "", "", 10, 10, 100}});
  EXPECT_EQ(wins.judge(translate(plain, {}).value().call.problem).verdict, dropin::Verdict::taken);
  EXPECT_EQ(wins.judge(problem).verdict, dropin::Verdict::not_tuned);
}

TEST(CublasTranslation, ReadsOnlyTheRealScalarsOfHermitianUpdates) {
  const std::complex<float> scalar(2, 3);
  const Operand matrix{memory.data(), CUDA_C_32F, 8};
  Structured update{.op = Op::her2k,
                    .n = 5,
                    .k = 4,
                    .alpha = &scalar,
                    .a = matrix,
                    .b = matrix,
                    .beta = &scalar,
                    .c = matrix};
  const Arguments her2k = translate(update, {}).value().call.arguments;
  EXPECT_EQ(her2k.alpha.value, std::complex(2.0, 3.0));
  EXPECT_EQ(her2k.beta.value, 2.0);
  update.op = Op::herk;
  EXPECT_EQ(translate(update, {}).value().call.arguments.alpha.value, 2.0);
  update.trans = CUBLAS_OP_T;
  EXPECT_EQ(outcome_of(translate(update, {})), "not understood");
  update.trans = CUBLAS_OP_C;
  update.k = 0;
  EXPECT_EQ(outcome_of(translate(update, {})), "refused");
}

TEST(CublasTranslation, TakesATrmmOnlyInPlaceAndNoSizePast32Bits) {
  const Operand b{&memory[256], CUDA_R_32F, 8};
  Structured trmm{
      .op = Op::trmm, .m = 5, .n = 4, .alpha = &kTwo, .a = {memory.data(), CUDA_R_32F, 8}, .b = b, .c = b};
  EXPECT_EQ(translate(trmm, {}).value().refusal, "");
  trmm.c.data = &memory[512];
  EXPECT_EQ(outcome_of(translate(trmm, {})), "refused");
  trmm.c = b;
  trmm.n = (Index{1} << 32) + 4;
  EXPECT_EQ(outcome_of(translate(trmm, {})), "not understood");
}

TEST(CublasTranslation, KeepsTheOptionsAndTablesOfABatchedSolve) {
  const Structured trsm{.op = Op::trsm,
                        .side = CUBLAS_SIDE_RIGHT,
                        .uplo = CUBLAS_FILL_MODE_UPPER,
                        .trans = CUBLAS_OP_T,
                        .diag = CUBLAS_DIAG_UNIT,
                        .m = 5,
                        .n = 9,
                        .alpha = &kTwo,
                        .a = {&memory[0], CUDA_R_32F, 9},
                        .b = {&memory[256], CUDA_R_32F, 5},
                        .batch = 100,
                        .tables = true};
  const Call call = translate(trsm, {}).value().call;
  const Problem& p = call.problem;
  EXPECT_EQ(std::tuple(p.side, p.uplo, p.trans_a, p.diag, p.m, p.n, p.batch, p.indirect),
            std::tuple(Side::right, Uplo::upper, Trans::t, Diag::unit, 5, 9, 100, true));
  EXPECT_EQ(call.arguments[Slot::b].table, &memory[256]);
}

}  // namespace
}  // namespace tw::cublas
