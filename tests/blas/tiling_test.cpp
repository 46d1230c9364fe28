#include <dlfcn.h>
#include <cmath>

#include <random>

#include "blas/core/host_blas.hpp"
#include "blas/core/offloader.hpp"
#include "blas/core/thread_limit.hpp"
#include "problem/columns.hpp"
#include "problem/operation.hpp"
#include "support/support.hpp"

namespace tw::dropin {
namespace {

const Target kSystemLibrary(nullptr, dlopen("libblas.so.3", RTLD_LAZY) != nullptr ? "libblas.so.3" : nullptr);
const HostBlas kSystemBlas{Naming::plain, kSystemLibrary};

/// A random call in double precision. What it must not read holds NaN, and its outputs lie among guard
/// values.
class DrawnCall {
 public:
  DrawnCall(Op op, Index edge, std::mt19937& random) {
    const auto pick = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
    const auto size = [&] { return pick(edge - 1, 2 * edge, 2 * edge + 3); };
    const bool is_hermitian = op == Op::hemm || op == Op::herk || op == Op::her2k;
    const Operation& operation = operation_of(op);
    const Trans across = operation.has(Field::k) && operation.has(Field::uplo)
                             ? (is_hermitian ? Trans::c : Trans::t)
                             : pick(Trans::t, Trans::c);
    Problem p = normalized({.op = op,
                            .type = is_hermitian ? Type::c64 : pick(Type::f64, Type::c64),
                            .trans_a = pick(Trans::n, across),
                            .trans_b = pick(Trans::n, Trans::t, Trans::c),
                            .side = pick(Side::left, Side::right),
                            .uplo = pick(Uplo::lower, Uplo::upper),
                            .diag = pick(Diag::non_unit, Diag::unit),
                            .m = size(),
                            .n = size(),
                            .k = size()});
    p.gram = op == Op::gemm && p.m == p.n && (p.trans_a == Trans::n) != (p.trans_b == Trans::n);
    p.reads_c = p.gram;
    for (const Slot slot : kMatrixSlots) p.layout(slot).ld += 2;
    const auto scalar = [&](Type type, double real) {
      return std::complex(real, is_complex(type) ? real / 2 : 0);
    };
    call_ = {normalized(p),
             {},
             scalar(alpha_type(p), pick(0.0, 1.0, 0.7, -1.5)),
             scalar(beta_type(p), pick(0.0, 1.3))};
    for (const Slot slot : {Slot::a, Slot::b, Slot::c}) fill(slot, random);
  }

  HostCall call() {
    for (std::size_t i = 0; i < values_.size(); ++i)
      call_.matrices[i] = reinterpret_cast<std::byte*>(values_[i].data());
    if (call_.problem.gram) call_.matrices[1] = call_.matrices[0];
    return call_;
  }

  void expect_same_as(const DrawnCall& reference) const {
    for (std::size_t matrix = 0; matrix < values_.size(); ++matrix) {
      for (std::size_t i = 0; i < values_[matrix].size(); ++i) {
        const double found = values_[matrix][i];
        const double expected = reference.values_[matrix][i];
        if (std::abs(found - expected) <= 1e-11 || (std::isnan(found) && std::isnan(expected))) continue;
        FAIL() << to_key(call_.problem) << " alpha " << call_.alpha << " beta " << call_.beta << ": word "
               << i << " of matrix " << matrix << " is " << found << ", not " << expected;
      }
    }
  }

 private:
  void fill(Slot slot, std::mt19937& random) {
    constexpr double kGuard = -99;
    const Problem& p = call_.problem;
    const Operation& operation = operation_of(p.op);
    const auto [rows, columns] = extent_of(p, slot);
    const Index parts = is_complex(p.type) ? 2 : 1;
    const bool is_triangle =
        operation.has(Field::uplo) && slot == (operation.has(Field::k) ? Slot::c : Slot::a);
    const bool is_read = (slot == Slot::c ? call_.beta : call_.alpha) != 0.0;
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<double>& values = values_[static_cast<int>(slot)];
    values.assign(call_.ld(slot) * columns * parts, kGuard);
    for (Index column = 0; column < columns; ++column) {
      for (Index word = 0; word < rows * parts; ++word) {
        const Index row = word / parts;
        double& value = values[column * call_.ld(slot) * parts + word];
        value = is_read ? uniform(random) : NAN;
        if (is_triangle && operation.has(Field::diag))
          value = row == column ? value + 2 : value / rows;  // well conditioned
        if (is_triangle && (p.uplo == Uplo::lower ? row < column : row > column))
          value = slot == Slot::c ? kGuard : NAN;
      }
    }
  }

  HostCall call_;
  std::array<std::vector<double>, 3> values_;
};

/// The reference is the system's BLAS on the whole call.
template <class Compute>
void expect_agreement(Op op, Index edge, int draws, const Compute& compute) {
  std::mt19937 random(static_cast<unsigned>(op));
  for (int draw = 0; draw < draws; ++draw) {
    DrawnCall drawn(op, edge, random);
    DrawnCall reference = drawn;
    kSystemBlas.run(reference.call());
    compute(drawn.call());
    drawn.expect_same_as(reference);
  }
}

const auto kHostOps = testing::Values(Op::gemm, Op::symm, Op::hemm, Op::syrk, Op::herk, Op::syr2k, Op::her2k,
                                      Op::trmm, Op::trsm);

class TilesOnTheHost : public testing::TestWithParam<Op> {};

TEST_P(TilesOnTheHost, AddUpToTheWholeCall) {
  constexpr Index kEdge = 5;
  expect_agreement(GetParam(), kEdge, 200, [](const HostCall& call) {
    const Tiling tiling(call.problem, call.alpha, call.beta, kEdge);
    for (Index strip = 0; strip < tiling.strip_count(); ++strip) {
      for (const Tile& tile : tiling.strip(strip)) {
        for (const Piece& piece : tile.pieces)
          EXPECT_EQ(piece.problem.reads_c, has_argument(piece.problem.op, Argument::c) && piece.beta != 0.0);
      }
    }
    kSystemBlas.finish(call, tiling, std::vector<Index>(tiling.strip_count()));
  });
}

INSTANTIATE_TEST_SUITE_P(, TilesOnTheHost, kHostOps,
                         [](const auto& test) { return std::string(name(test.param)); });

class TilesOnADevice : public testing::TestWithParam<std::tuple<Op, std::string>> {};

// So little memory that inputs are dropped and uploaded again. A GPU compiles for most draws, so it gets few.
TEST_P(TilesOnADevice, AddUpToTheWholeCall) {
  const auto& [op, kind] = GetParam();
  const std::string id = test::find_device(kind);
  if (id.empty()) GTEST_SKIP() << "this machine has no " << kind << " device";
  const DeviceInfo device = resolve_device(id).info;
  if (device.f64_rate == 0) GTEST_SKIP() << "the device has no double precision";
  const Index edge = device.is_cpu ? 8 : 128;
  const int threads = machine_threads();
  Offloader offloader({test::build_folder() / "lib", threads, id, ""}, 16 * edge * edge * size_of(Type::c64));
  expect_agreement(op, edge, device.is_cpu ? 40 : 2, [&](const HostCall& call) {
    const Offloaded done = offloader.run(call, threads, NonFinite::held_back);
    EXPECT_TRUE(done.is_finite);
    if (done.failure) std::rethrow_exception(done.failure);
  });
}

INSTANTIATE_TEST_SUITE_P(, TilesOnADevice,
                         testing::Combine(kHostOps, testing::Values("opencl_cpu", "opencl_gpu", "cuda")),
                         [](const auto& test) {
                           return std::string(name(std::get<0>(test.param))) + "_on_" +
                                  std::get<1>(test.param);
                         });

TEST(Tiling, TellsTheTunerWhatAGpuWillSee) {
  const Problem call =
      normalized({.type = Type::f64, .m = 8192, .n = 8192, .k = 8192 + 100, .a = {.ld = 9000}});
  const auto problems = device_problems(call, described_device("sm_90a"));
  EXPECT_EQ(problems.size(), 3);
  EXPECT_EQ(problems.at(from_key("type=f64 m=2048 n=2048 k=2048")), 16);
  EXPECT_EQ(problems.at(from_key("type=f64 m=2048 n=2048 k=2048 beta=1")), 48);
  EXPECT_EQ(problems.at(from_key("type=f64 m=2048 n=2048 k=100 beta=1")), 16);
}

}  // namespace
}  // namespace tw::dropin
