// Planning for described GPUs, which needs no device.
#include "problem/columns.hpp"
#include "runtime/flatten.hpp"
#include "runtime/selector.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

Schedule chosen_schedule(Selector& selector, const Problem& problem, Index scratch_limit) {
  return selector.schedule(problem, selector.select(problem, scratch_limit).candidate, scratch_limit);
}

void expect_launchable(const Schedule& schedule, const DeviceInfo& device, Index scratch_limit) {
  EXPECT_LE(schedule.scratch_bytes, scratch_limit);
  for (const Launch& launch : schedule.launches) {
    EXPECT_TRUE(launch.blocks > 0 && launch.blocks <= kMaxSize);
    EXPECT_TRUE(launch.threads > 0 && launch.threads <= device.max_block_threads);
  }
}

TEST(QrPlans, EachSizeGetsItsFamilyOnHopper) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  for (const auto& [key, family] :
       std::map<std::string, std::string>{{"op=geqrf m=4 n=4 batch=90000", "qr_thread"},
                                          {"op=orgqr type=f64 m=23 n=23 k=23 batch=9000", "qr_tile"},
                                          {"op=geqrf m=200 n=30 batch=900", "qr_tile"},
                                          {"op=geqrf m=300 n=300", "qr_panels"},
                                          {"op=geqrf type=f64 m=900000 n=30", "qr_tsqr"},
                                          {"op=orgqr m=900000 n=30 k=30", "qr_tsqr"},
                                          {"op=ormqr m=3000 n=3000 k=200", "ormqr_products"}}) {
    EXPECT_EQ(selector.select(from_key(key), kDefaultScratchLimit).candidate.family->name(), family) << key;
  }
}

TEST(QrPlans, KeepWithinAnyScratchLimit) {
  for (const char* architecture : {"sm_90a", "gfx90a"}) {
    const DeviceInfo device = described_device(architecture);
    Selector selector(device, std::make_shared<Catalog>());
    for (const char* key : {"op=geqrf type=c64 m=90000 n=40", "op=geqrf m=3 n=70000 batch=2",
                            "op=orgqr type=f64 m=7000 n=50 k=20 batch=3", "op=ormqr m=5000 n=900 k=70"}) {
      for (const Index limit : {Index{0}, 200 * kKiB, 8 * kMiB}) {
        SCOPED_TRACE(key);
        expect_launchable(chosen_schedule(selector, from_key(key), limit), device, limit);
      }
    }
  }
}

TEST(QrPlans, NonsenseParametersAreRefusedNotPlanned) {
  const DeviceInfo device = described_device("sm_90a");
  Selector selector(device, std::make_shared<Catalog>());
  int refused = 0;
  for (const char* key : {"op=geqrf m=300 n=20", "op=orgqr m=5 n=5 k=5 batch=99", "op=ormqr m=40 n=9 k=8"}) {
    const Problem problem = from_key(key);
    std::set<const Family*> seen;
    for (const auto& [candidate, us] : selector.rank(problem, kMiB)) {
      if (!seen.insert(candidate.family).second) continue;
      for (std::size_t i = 0; i < candidate.parameters.size(); ++i) {
        for (const int value : {0, 1, 3, 1000, 1 << 20}) {
          Candidate changed = candidate;
          changed.parameters[i] = value;
          SCOPED_TRACE(changed.text());
          if (selector.estimate(problem, changed, kMiB)) {
            expect_launchable(selector.schedule(problem, changed, kMiB), device, kMiB);
          } else {
            ++refused;
          }
        }
      }
    }
  }
  EXPECT_GT(refused, 60);
}

TEST(QrPlans, ChangingSizesReuseABoundedSetOfKernels) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  KernelSet kernels;
  for (Index order = 1; order <= 500; order += 23)
    kernels.merge(kernels_of(
        chosen_schedule(selector, normalized({.op = Op::geqrf, .type = Type::f64, .m = order, .n = order}),
                        kDefaultScratchLimit)));
  EXPECT_LT(kernels.size(), 30);
}

}  // namespace
}  // namespace tw::test
