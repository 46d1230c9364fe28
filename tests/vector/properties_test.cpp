// Every routine of levels 1 and 2 on random problems, by the tuner's check.

#include <random>

#include "measure/peers.hpp"
#include "ops/vector/operation.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

std::vector<Op> vector_operations() {
  std::vector<Op> list;
  for (std::size_t i = 0; i < names<Op>().size(); ++i) {
    if (folder_of(static_cast<Op>(i)) == folder_of(Op::gemv)) list.push_back(static_cast<Op>(i));
  }
  return list;
}

class VectorProperties : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!device_) return;
    handle_ = std::make_unique<Handle>(device_, std::make_shared<Catalog>());
    selector_.emplace(device_->info(), std::make_shared<Catalog>());
  }

  template <class Value>
  Value any_of(std::initializer_list<Value> values) {
    return values.begin()[random_() % values.size()];
  }

  /// Half have the layouts that programs mostly use, which the fastest kernels ask for.
  Problem draw_problem(Op op, Type type) {
    const auto size = [&] { return any_of<Index>({1, 2, 7, 16, 20, 33, 64, 131, 256, 300, 1028}); };
    for (;;) {
      Problem p{.op = op,
                .type = type,
                .trans_a = any_of({Trans::n, Trans::n, Trans::t, Trans::c}),
                .uplo = any_of({Uplo::lower, Uplo::upper}),
                .diag = any_of({Diag::unit, Diag::non_unit}),
                .m = size(),
                .n = size(),
                .k = any_of<Index>({0, 1, 5, 70}),
                .batch = any_of<Index>({1, 1, 3, 50}),
                .kl = any_of<Index>({0, 2, 40}),
                .ku = any_of<Index>({0, 1, 19})};
      if (random_() % 3 == 0) (random_() % 2 == 0 ? p.m : p.n) = any_of<Index>({9000, 40001});
      if (random_() % 2 == 0) {
        p.conjugated = random_() % 2 == 0;
        p.indirect = random_() % 4 == 0;
        p.a = {extent_of(p, Slot::a).rows + any_of({0, 1, 4}),
               any_of<Index>({Layout::kDense, Layout::kDense, 0}), any_of({size_of(type), kMaxAlignment})};
        for (const Slot slot : kVectorSlots)
          p.vector(slot) = {any_of({1, 1, 3, -1, -2, 0}), Layout::kDense,
                            any_of({size_of(type), kMaxAlignment})};
      }
      try {
        p = normalized(p);
      } catch (const Error&) {
        continue;
      }
      if (!is_empty(p) && flops_of(p) <= (device_->info().is_cpu ? 4e5 : 6e6)) return p;
    }
  }

  /// A family that serves the problem, and then one of its settings.
  Candidate draw_candidate(const Problem& p) {
    const std::vector<Estimate> ranking = selector_->rank(p, kDefaultScratchLimit);
    std::map<std::string_view, std::vector<Candidate>> by_family;
    for (const Estimate& one : ranking) by_family[one.candidate.family->name()].push_back(one.candidate);
    if (device_->info().is_cpu) by_family.erase("one_column");  // level 3 is slow to compile there
    const auto& settings =
        std::next(by_family.begin(), static_cast<Index>(random_() % by_family.size()))->second;
    return settings[random_() % settings.size()];
  }

  void expect_right(Type type, int cases, const std::vector<Op>& operations = vector_operations()) {
    for (const Op op : operations) {
      for (int i = 0; operation_of(op).types.contains(type) && i < (op == Op::gemv ? 4 : 1) * cases; ++i) {
        const Problem p = draw_problem(op, type);
        const Candidate candidate = draw_candidate(p);
        const Schedule schedule = selector_->schedule(p, candidate, kDefaultScratchLimit);
        EXPECT_EQ(Trial(*handle_, p).check(contestant_of(handle_->load(schedule))), std::nullopt)
            << to_key(p) << " with " << candidate.text();
      }
    }
  }

  std::mt19937 random_{
      static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle))};
  std::unique_ptr<Handle> handle_;
  std::optional<Selector> selector_;
};

TEST_P(VectorProperties, SlowHoldInF32) { expect_right(Type::f32, 4); }
TEST_P(VectorProperties, ThoroughHoldInC32) { expect_right(Type::c32, 4); }
TEST_P(VectorProperties, ThoroughHoldInF64) { expect_right(Type::f64, 8); }
TEST_P(VectorProperties, ThoroughHoldInC64) { expect_right(Type::c64, 8); }

TEST_P(VectorProperties, ThoroughKernelsForGpusHoldOnACpu) {
  if (!device_->info().is_cpu) GTEST_SKIP() << "the other tests run them on this device";
  selector_.emplace(described_device("gfx90a"), std::make_shared<Catalog>());
  expect_right(Type::f32, 4,
               {Op::gemv, Op::symv, Op::spmv, Op::rot, Op::iamax, Op::tbsv, Op::tpmv, Op::syr2});
  expect_right(Type::c32, 4, {Op::gemv, Op::hemv, Op::hpmv, Op::dotc, Op::trsv, Op::gerc});
}

// The check's reference agrees with a BLAS that shares nothing with it, and the peers' routes are called
// rightly.
TEST_P(VectorProperties, ThoroughVendorPassesTheSameCheck) {
  const std::unique_ptr<Peer> vendor = open_vendor(*device_);
  if (!vendor) GTEST_SKIP() << "the vendor's library is not installed";
  int checked = 0;
  for (const Op op : vector_operations()) {
    for (const Type type : {Type::f32, Type::c64}) {
      if (!operation_of(op).types.contains(type)) continue;
      const Problem p = normalized({.op = op,
                                    .type = type,
                                    .trans_a = Trans::c,
                                    .m = 37,
                                    .n = 21,
                                    .k = 3,
                                    .kl = 2,
                                    .ku = 5,
                                    .x = {2},
                                    .y = {3}});
      Trial trial(*handle_, p);
      const std::optional<Contestant> theirs = vendor->best(p, trial);
      if (!theirs) continue;
      EXPECT_EQ(trial.check(*theirs), std::nullopt) << to_key(p);
      ++checked;
    }
  }
  EXPECT_GT(checked, 30);
}

TEST_P(VectorProperties, SlowCheckSeesAWrongProblemsResult) {
  const auto verdict = [&](const char* checked, const char* computed) {
    const Problem other = from_key(computed);
    return Trial(*handle_, from_key(checked))
        .check(contestant_of(handle_->load(handle_->schedule(other, handle_->select(other).candidate))))
        .value_or("right");
  };
  EXPECT_TRUE(verdict("op=gemv m=40 n=30", "op=gemv m=40 n=29").starts_with("y(0, 0) of entry 0 is"));
  for (const char* trans : {"N", "T"}) {  // these are checked on the device
    const auto large = [&](int m, int n) {
      return fmt::format("op=gemv trans_a={} m={} n={} lda=40000 incy=2", trans, m, n);
    };
    EXPECT_EQ(verdict(large(39999, 30).c_str(), large(39999, 30).c_str()), "right");
    EXPECT_TRUE(verdict(large(39999, 30).c_str(), large(39998, 30).c_str()).starts_with("y(0, "));
    EXPECT_TRUE(verdict(large(39999, 30).c_str(), large(39999, 29).c_str()).starts_with("y(0, "));
  }
  EXPECT_EQ(verdict("op=axpy n=40", "op=axpy n=41"),
            "a stray write beside y (integer data, alpha 1, beta 0)");
  EXPECT_NE(verdict("op=nrm2 n=900", "op=nrm2 n=899"), "right");
}

TW_ON_EVERY_DEVICE(VectorProperties);

}  // namespace
}  // namespace tw::test
