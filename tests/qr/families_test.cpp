// Each family under the tuner's own check, with the settings of a GPU on a CPU too.
#include <algorithm>
#include <random>

#include "measure/preload.hpp"
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "support/oclgrind.hpp"

namespace tw::test {
namespace {

struct Case {
  std::string key;
  std::string candidate;
};

/// Ragged, and small enough for a simulator. Between them they launch every kernel.
std::vector<Case> small_cases(const std::string& type) {
  const std::string tile = "qr_tile:tile_m=16,tile_n=12,lanes=2,groups=4";
  const std::string tsqr = "qr_tsqr:tile_m=32,tile_n=8,lanes=8,groups=2";
  std::vector<Case> cases = {{"op=geqrf m=4 n=2 batch=33", "qr_thread:threads=32"},
                             {"op=orgqr m=4 n=2 k=1 batch=33 indirect=1", "qr_thread:threads=32"},
                             {"op=geqrf m=15 n=11 batch=9 lda=17 incx=2", tile},
                             {"op=geqrf m=5 n=12 batch=2 indirect=1", tile},
                             {"op=orgqr m=15 n=11 k=9 batch=2", tile},
                             {"op=ormqr trans_a=C m=15 n=14 k=7 batch=2 indirect=1", tile},
                             {"op=ormqr m=9 n=2 k=9", tile},
                             {"op=geqrf m=75 n=7 batch=2 indirect=1", tsqr},
                             {"op=orgqr m=45 n=7 k=5 lda=46", tsqr},
                             {"op=geqrf m=9 n=5 batch=2", "qr_unblocked:threads=4"},
                             {"op=orgqr m=9 n=5 k=3", "qr_unblocked:threads=4"},
                             {"op=ormqr m=9 n=3 k=4", "qr_unblocked:threads=4"},
                             {"op=orgqr m=13 n=11 k=7 incx=2", "qr_panels:block=4"},
                             {"op=ormqr trans_a=C m=13 n=3 k=7", "ormqr_products:block=4"}};
  for (Case& one : cases) one.key += " type=" + type;
  return cases;
}

/// PoCL takes minutes to compile a tile kernel with its phases unrolled.
void roll_up(Schedule& schedule) {
  for (Launch& launch : schedule.launches) {
    if (launch.kernel.constants.contains("UNROLLED")) launch.kernel.define("UNROLLED", 0);
  }
}

class QrFamilies : public DeviceTest {
 protected:
  /// Plans for `planned`, which may describe the device as other than it is.
  void expect_right(const std::vector<Case>& cases, const DeviceInfo& planned) const {
    Handle handle(device_, std::make_shared<Catalog>());
    Selector selector(planned, std::make_shared<Catalog>());
    std::vector<Schedule> schedules;
    schedules.reserve(cases.size());
    for (const auto& [key, candidate] : cases)
      schedules.push_back(
          selector.schedule(from_key(key), Candidate::parse(candidate), kDefaultScratchLimit));
    if (device_->info().is_cpu) std::ranges::for_each(schedules, roll_up);
    preload(handle, schedules);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Contestant contestant = contestant_of(handle.load(schedules[i]));
      EXPECT_EQ(Trial(handle, from_key(cases[i].key)).check(contestant), std::nullopt)
          << cases[i].key << " with " << cases[i].candidate;
    }
  }

  /// On a CPU, one with an H100's numbers, so that plans and kernels are a GPU's.
  DeviceInfo gpu() const {
    if (!device_->info().is_cpu) return device_->info();
    DeviceInfo info = described_device("sm_90a");
    info.backend = Backend::opencl;
    info.sm = 0;
    info.shared_bytes = 48 * kKiB;
    return info;
  }
};
TW_ON_EVERY_DEVICE(QrFamilies);

TEST_P(QrFamilies, SlowUnblockedKernelsAndPanelsPassTheCheck) {
  expect_right({{"op=geqrf type=f64 m=50 n=31 batch=9 indirect=1", "qr_unblocked"},
                {"op=geqrf type=f64 m=20 n=31 batch=9 lda=23 incx=2", "qr_unblocked"},
                {"op=geqrf type=f64 m=1 n=1 batch=9", "qr_unblocked"},
                {"op=orgqr type=f64 m=50 n=31 k=7 batch=3 indirect=1", "qr_unblocked"},
                {"op=orgqr type=f64 m=5 n=3 k=0", "qr_unblocked"},
                {"op=ormqr type=f64 trans_a=T m=50 n=31 k=20 batch=5", "qr_unblocked"},
                {"op=ormqr type=f64 m=50 n=3 k=50 batch=5 indirect=1", "qr_unblocked"},
                {"op=ormqr type=f64 m=50 n=3 k=0", "qr_unblocked"},
                {"op=geqrf type=f64 m=21 n=19 batch=3 incx=3", "qr_panels:block=8"},
                {"op=geqrf type=f64 m=11 n=19 batch=3 indirect=1", "qr_panels:block=8"}},
               device_->info());
}

TEST_P(QrFamilies, ThoroughSmallCasesPassTheCheckInEveryType) {
  for (const char* type : {"f32", "f64", "c32", "c64"}) expect_right(small_cases(type), device_->info());
}

// The bounds are tightest at the least orders, and a large batch holds the worst cases.
TEST_P(QrFamilies, ThoroughLargeBatchesOfTinyMatricesPassTheCheck) {
  const std::string tile = "qr_tile:tile_m=4,tile_n=4,lanes=2,groups=2";
  expect_right({{"op=geqrf type=c32 m=1 n=1 batch=50000", tile},
                {"op=geqrf type=c32 m=2 n=2 batch=50000", tile},
                {"op=geqrf type=c32 m=2 n=2 batch=50000", "qr_thread:threads=64"},
                {"op=geqrf m=3 n=3 batch=50000", tile}},
               device_->info());
}

TEST_P(QrFamilies, ThoroughPlansOfAGpuPassTheCheck) {
  Selector selector(gpu(), std::make_shared<Catalog>());
  std::vector<Case> cases;
  for (const char* key : {"op=geqrf m=8 n=8 batch=5000", "op=geqrf type=f64 m=32 n=32 batch=999",
                          "op=geqrf m=128 n=128 batch=140", "op=orgqr type=f64 m=61 n=61 k=61 batch=300",
                          "op=geqrf type=c64 m=250 n=270", "op=geqrf m=40000 n=32",
                          "op=orgqr type=c32 m=5001 n=70 k=70", "op=geqrf type=f64 m=5000 n=100"})
    cases.push_back({key, selector.select(from_key(key), kDefaultScratchLimit).candidate.text()});
  expect_right(cases, gpu());
}

TEST_P(QrFamilies, ThoroughRandomCandidatesPassTheCheck) {
  Selector selector(gpu(), std::make_shared<Catalog>());
  std::mt19937 random(1);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
  std::vector<Case> cases;
  for (int round = 0; round < (device_->info().is_cpu ? 12 : 96); ++round) {
    Problem p{.op = std::array{Op::geqrf, Op::orgqr, Op::ormqr}[round % 3],
              .type = std::array{Type::f32, Type::c64, Type::f64, Type::c32}[round % 4],
              .trans_a = random() % 2 == 0 ? Trans::n : Trans::c,
              .m = up_to(Index{8} << random() % 8),
              .indirect = random() % 4 == 0};
    p.n = up_to(p.op == Op::orgqr ? std::min<Index>(p.m, 90) : 90);
    p.k = up_to(std::min(p.m, p.op == Op::orgqr ? p.n : 90));
    p.batch = up_to(p.m < 64 ? 100 : 3);
    p.a.ld = p.m + up_to(3) - 1;
    const std::vector<Estimate> ranking = selector.rank(normalized(p), kDefaultScratchLimit);
    cases.push_back({to_key(normalized(p)), ranking[random() % ranking.size()].candidate.text()});
  }
  expect_right(cases, gpu());
}

TEST(QrOclgrindSlow, FindsNoRaceOrStrayAccess) {
  under_oclgrind([](const std::shared_ptr<Device>& simulator) {
    Handle handle(simulator, std::make_shared<Catalog>());
    for (const auto& [key, candidate] : small_cases("c32")) {
      const Problem problem = from_key(key);
      const Contestant contestant =
          contestant_of(handle.load(handle.schedule(problem, Candidate::parse(candidate))));
      EXPECT_EQ(Trial(handle, problem).check(contestant), std::nullopt) << key << " with " << candidate;
    }
  });
}

}  // namespace
}  // namespace tw::test
