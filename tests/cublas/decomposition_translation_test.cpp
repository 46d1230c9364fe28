// From the arguments of QR, eigenvalues and the SVD to a Call.
#include <gtest/gtest.h>

#include "requests.hpp"

namespace tw::cublas {
namespace {

alignas(256) std::array<double, 512> doubles;
int info_word = 0;

Spectral complex_svd() {
  return {.op = Op::gesvd,
          .jobs = {'S', 'S'},
          .m = 6,
          .n = 4,
          .a = {&doubles[0], CUDA_C_64F, 7},
          .values = {&doubles[128], CUDA_R_64F},
          .u = {&doubles[256], CUDA_C_64F, 8},
          .v = {&doubles[384], CUDA_C_64F, 9},
          .info = &info_word};
}

Lapack product_with_q() {
  return {.op = Op::ormqr,
          .m = 6,
          .n = 4,
          .k = 3,
          .a = {&doubles[0], CUDA_R_64F, 6},
          .b = {&doubles[18], CUDA_R_64F, 6},
          .tau = {&doubles[128], CUDA_R_64F},
          .info = &info_word};
}

/// The refusal, for a request that `change` has altered. A valid change must also show in the sketch.
template <class Request>
std::string refusal_after(Request request,
                          const std::type_identity_t<std::function<void(Request&)>>& change) {
  const Sketch before = sketch_of(request, SolverModes{});
  change(request);
  const std::optional<Translation> translation = translate(request, SolverModes{});
  if (!translation) return "invalid";
  EXPECT_NE(sketch_of(request, SolverModes{}), before);
  return std::string(translation->refusal);
}

TEST(SvdTranslation, EachOperandGoesToItsSlot) {
  const Translation translation = translate(complex_svd(), {}).value();
  EXPECT_EQ(outcome_of(translation), "gesvd c64 N 6x4 lda=7 ldb=8 ldd=9");
  EXPECT_EQ(translation.a_to_copy, nullptr);
  for (const auto& [slot, start] : {std::pair{Slot::a, 0}, {Slot::x, 128}, {Slot::b, 256}, {Slot::d, 384}})
    EXPECT_EQ(translation.call.arguments[slot].base, &doubles[start]);
  EXPECT_EQ(translation.call.arguments[Slot::info].base, &info_word);
}

// CuPy asks for every SVD in one of these two ways, with a null pointer for what replaces A.
TEST(SvdTranslation, VectorsReplaceAWithItsLeadingDimension) {
  Spectral svd = complex_svd();
  svd.jobs = {'O', 'S'};
  svd.u.data = nullptr;
  const Translation left = translate(svd, {}).value();
  EXPECT_EQ(outcome_of(left), "gesvd c64 N 6x4 lda=7 ldb=7 ldd=9");
  EXPECT_EQ(left.call.arguments[Slot::b].base, doubles.data());
  EXPECT_EQ(left.a_to_copy, doubles.data());

  svd = complex_svd();
  svd.jobs = {'A', 'O'};
  svd.v.data = nullptr;
  const Translation right = translate(svd, {}).value();
  EXPECT_EQ(outcome_of(right), "gesvd c64 N 6x4 lda=7 ldb=8 ldd=7 vectors=full");
  EXPECT_EQ(right.call.arguments[Slot::d].base, doubles.data());
  EXPECT_EQ(right.a_to_copy, doubles.data());
}

TEST(SvdTranslation, JacobisBatchHasSquareUAndV) {
  Spectral svd = complex_svd();
  svd.driver = Driver::jacobi_batched;
  svd.jobs = jobs_from(1, 0);
  svd.batch = 5;
  const Problem p = translate(svd, {}).value().call.problem;
  EXPECT_EQ(p.trans_b, Trans::c);
  EXPECT_EQ((std::array{p.a.stride, p.x.stride, p.b.stride, p.d.stride}),
            (std::array<Index, 4>{7 * 4, 4, 8 * 6, 9 * 4}));
  svd.n = svd.v.ld = 33;
  EXPECT_FALSE(translate(svd, {}));
}

TEST(SvdTranslation, ValuesAloneAreOneProblemForEveryRoutine) {
  Spectral svd = complex_svd();
  svd.u.data = svd.v.data = nullptr;
  svd.jobs = {'N', 'N'};
  const Problem standard = translate(svd, {}).value().call.problem;
  EXPECT_EQ(standard.vectors, tw::Vectors::none);
  svd.driver = Driver::jacobi;
  svd.jobs = jobs_from(0, 0);
  EXPECT_EQ(translate(svd, {}).value().call.problem, standard);
}

TEST(SvdTranslation, LeavesBadArgumentsAndWhatWeLackToTheLibrary) {
  const auto after = [](const std::function<void(Spectral&)>& change) {
    return refusal_after(complex_svd(), change);
  };
  EXPECT_EQ(after([](auto& svd) { svd.m = 3; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.m = 3, svd.driver = Driver::jacobi; }), "");
  EXPECT_EQ(after([](auto& svd) { svd.jobs = {'O', 'O'}; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.jobs.left = 'X'; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.jobs = jobs_from(2); }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.jobs = {'N', 'N'}, svd.u.ld = 1; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.jobs.left = 'O', svd.a.data = nullptr; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.a.ld = 5; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.v.data = nullptr; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.values.data = nullptr; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.info = nullptr; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.a.type = CUDA_R_8U; }), "invalid");
  EXPECT_EQ(after([](auto& svd) { svd.n = 0; }), kNothingToCompute);
  EXPECT_EQ(after([](auto& svd) { svd.jobs = {'O', 'N'}; }), "singular vectors of one side only");
  EXPECT_EQ(after([](auto& svd) { svd.values.type = CUDA_R_32F; }), kMixedTypes);
  EXPECT_EQ(after([](auto& svd) { svd.compute = CUDA_C_32F; }), kMixedTypes);
  EXPECT_EQ(after([](auto& svd) { svd.u.data = svd.a.data; }), kOverlap);
  EXPECT_EQ(after([](auto& svd) { svd.v.data = svd.a.data; }), kOverlap);
}

TEST(QrTranslation, QAppliesFromTheLeftToColumnsThatFollowItsReflectors) {
  const Translation translation = translate(product_with_q(), SolverModes{}).value();
  EXPECT_EQ(translation.refusal, "");
  EXPECT_EQ(translation.call.arguments[Slot::x].base, &doubles[128]);
  EXPECT_EQ(translation.device_info, &info_word);

  const auto after = [](const std::function<void(Lapack&)>& change) {
    return refusal_after(product_with_q(), change);
  };
  EXPECT_EQ(after([](auto& ormqr) { ormqr.b.data = &doubles[17]; }), kOverlap);
  EXPECT_EQ(after([](auto& ormqr) { ormqr.side = CUBLAS_SIDE_RIGHT; }), "Q on the right");
  EXPECT_EQ(after([](auto& ormqr) { ormqr.tau.type = CUDA_R_32F; }), kMixedTypes);
  EXPECT_EQ(after([](auto& ormqr) { ormqr.trans = CUBLAS_OP_C; }), "invalid");
  EXPECT_EQ(after([](auto& ormqr) { ormqr.k = 7; }), "invalid");
  EXPECT_EQ(after([](auto& ormqr) { ormqr.tau.data = nullptr; }), "invalid");
}

}  // namespace
}  // namespace tw::cublas
