#include "tune/planner.hpp"

#include "device/backends.hpp"
#include "problem/columns.hpp"
#include "support/support.hpp"
#include "tune/agenda.hpp"

namespace tw::test {
namespace {

TEST(Planner, OffersACallInAGraphOnlyPlansThatFitItsScratch) {
  const DeviceInfo device = described_device("sm_90a");
  const auto catalog = std::make_shared<Catalog>();
  const Problem problem = from_key("type=f64 trans_a=T m=4000 n=4000 k=4000");
  const std::string greedy = "tma_mma:tile_m=96,tile_n=160,stream_k=1";
  Planner planner(device, catalog, "");
  ASSERT_TRUE(planner.estimate(problem, greedy));

  make_agenda({{.problem = problem, .graph_scratch = 16 * kMiB}}, device, planner, [] { return false; });
  EXPECT_FALSE(planner.estimate(problem, greedy));
  const Schedule best = Selector(device, catalog)
                            .schedule(problem, planner.rank(problem).front().candidate, kDefaultScratchLimit);
  EXPECT_LE(best.scratch_bytes, 16 * kMiB);
  EXPECT_EQ(best.launches.front().kernel.entry, "bound_envelopes");
}

TEST(Planner, KeepsEveryPlanWhereNoneFits) {
  const Problem problem = from_key("op=gesvd m=2000 n=2000");
  Planner planner(described_device("sm_90a"), std::make_shared<Catalog>(), "");
  const std::size_t all = planner.rank(problem).size();
  planner.prefer_scratch_within(problem, kMiB);
  EXPECT_EQ(planner.rank(problem).size(), all);
}

}  // namespace
}  // namespace tw::test
