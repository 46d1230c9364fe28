// A library's kernels must serve every problem in its scope. This only plans, on described devices.
#include "emit/inventory.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "emit/probes.hpp"
#include "opencl/described.hpp"
#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "runtime/selector.hpp"

namespace tw {
namespace {

struct FixedCatalog final : Catalog {
  std::optional<Winner> winner(const DeviceInfo& /*device*/, const Problem& problem) override {
    const auto found = winners.find(to_key(problem));
    return found == winners.end() ? std::nullopt : std::optional(found->second);
  }
  const Stock* stock(const DeviceInfo& /*device*/) override { return held ? &*held : nullptr; }

  std::map<std::string, Winner> winners;
  std::optional<Stock> held;
};

Selector library_of(const Inventory& inventory, const DeviceInfo& device) {
  const auto catalog = std::make_shared<FixedCatalog>();
  catalog->winners = inventory.winners;
  catalog->held = inventory.stock();
  return {device, catalog};
}

Problem any_of_kind(Problem problem, std::mt19937& random) {
  const auto size = [&](double bits) {
    const auto value = static_cast<Index>(std::exp2(bits * (random() % 1000) / 1000));
    return random() % 2 == 0 ? value : round_up(value, 16);
  };
  problem.m = size(12);
  problem.n = size(12);
  problem.k = random() % 20 == 0 ? 0 : size(16);
  problem.batch = random() % 3 == 0 ? size(12) : 1;
  problem.indirect = random() % 8 == 0;
  for (const Slot slot : kMatrixSlots)
    problem.layout(slot) = {.alignment = random() % 4 == 0 ? size_of(type_of(problem, slot)) : kMaxAlignment};
  return normalized(problem);
}

/// `runs_on` stands for another device that takes the same binaries.
void expect_every_size_served(const DeviceInfo& built_for, const DeviceInfo& runs_on, const Scope& scope) {
  const Inventory inventory = take_inventory(built_for, std::make_shared<Catalog>(), {}, scope);
  const std::vector<Problem> kinds = kinds_in(scope, {});
  std::mt19937 random(1);
  for (const DeviceInfo& device : {built_for, runs_on}) {
    Selector library = library_of(inventory, device);
    for (int i = 0; i < 60; ++i) {
      const Problem problem = any_of_kind(kinds[random() % kinds.size()], random);
      const Index scratch = i % 4 == 0 ? 0 : kDefaultScratchLimit;
      const std::optional<Selection> selection = library.try_select(problem, scratch);
      ASSERT_TRUE(selection) << describe(problem) << " with " << scratch << " bytes of scratch";
      for (const Launch& launch : library.schedule(problem, selection->candidate, scratch).launches)
        ASSERT_TRUE(inventory.kernels.contains(launch.kernel)) << describe(problem);
    }
  }
}

TEST(SlowInventory, ServesEverySizeOnHopper) {
  DeviceInfo smaller = described_device("sm_90a");
  smaller.compute_units = 114;
  expect_every_size_served(described_device("sm_90a"), smaller,
                           {{Op::gemm}, {Type::bf16, Type::f64}, {"TN"}});
}

TEST(SlowInventory, ServesEveryFactorizationOnHopper) {
  const DeviceInfo device = described_device("sm_90a");
  expect_every_size_served(device, device, {{Op::posv, Op::gesv, Op::getri}, {Type::f32}});
}

TEST(SlowInventory, ServesEverySizeOnAmpereWithLessSharedMemory) {
  DeviceInfo consumer = described_device("sm_80");
  consumer.sm = 86;
  consumer.shared_bytes = 99 * kKiB;
  consumer.unit_shared_bytes = 100 * kKiB;
  expect_every_size_served(described_device("sm_80"), consumer, {{Op::gemm, Op::trsm}, {Type::f32}, {"NN"}});
}

TEST(SlowInventory, ServesEverySizeOnAmd) {
  DeviceInfo smaller = described_device("gfx942");
  smaller.compute_units = 228;
  expect_every_size_served(described_device("gfx942"), smaller,
                           {{Op::gemm, Op::trsm, Op::syrk}, {Type::f64}, {"NT"}});
}

TEST(SlowInventory, ServesEverySizeOnACpu) {
  expect_every_size_served(test::avx2(), test::described_cpu(32, 16, 24),
                           {{Op::gemm, Op::trsm, Op::symm}, {Type::f32}, {"NN"}});
}

TEST(Inventory, ThoroughServesGramAndBatchInvariantShapes) {
  const DeviceInfo device = described_device("sm_90a");
  const Problem gram = from_key("type=bf16 trans_a=T m=4096 n=4096 k=4096 gram=1");
  const Problem invariant = from_key("type=bf16 trans_a=T m=4096 n=8 k=4096 batch_invariant=1");
  Selector library = library_of(
      take_inventory(device, std::make_shared<Catalog>(), {gram, invariant}, {.transposes = {"TN"}}), device);
  EXPECT_EQ(library.select(gram, kDefaultScratchLimit).candidate.family->name(), "hopper_gram");
  for (const char* key : {"m=77 n=77 k=999 gram=1", "m=4096 n=3001 k=4096 batch_invariant=1",
                          "m=50 n=3 k=333 batch_invariant=1", "m=50 n=3 k=3 batch_invariant=1"})
    EXPECT_TRUE(library.try_select(from_key(std::string("type=bf16 trans_a=T ") + key), kDefaultScratchLimit))
        << key;
}

TEST(Inventory, ServesAShapeAsWellWithAnotherBeta) {
  const DeviceInfo device = described_device("sm_90a");
  const Problem shape = from_key("type=f32 m=2048 n=2048 k=2048");
  const Problem with_c = from_key("type=f32 m=2048 n=2048 k=2048 beta=1");
  const auto catalog = std::make_shared<Catalog>();
  Selector library = library_of(take_inventory(device, catalog, {shape}, {}), device);
  EXPECT_EQ(library.select(with_c, kDefaultScratchLimit).candidate.family,
            Selector(device, catalog).select(with_c, kDefaultScratchLimit).candidate.family);
}

TEST(Inventory, HoldsTheWinnersAndNothingOutOfScope) {
  const DeviceInfo device = test::avx2();
  const Problem shape = normalized({.m = 300, .n = 200, .k = 100});
  const auto store = std::make_shared<FixedCatalog>();
  const Candidate outsider = Selector(device, store).rank(shape, kDefaultScratchLimit).back().candidate;
  store->winners[to_key(shape)] = {shape, outsider.text(), 1};

  Selector library = library_of(take_inventory(device, store, {shape}, {.transposes = {"NN"}}), device);
  EXPECT_EQ(library.select(shape, kDefaultScratchLimit).candidate, outsider);
  EXPECT_EQ(library.select(shape, kDefaultScratchLimit).source, Source::tuned);
  EXPECT_FALSE(library.try_select(normalized({.type = Type::f64, .m = 300, .n = 200, .k = 100}),
                                  kDefaultScratchLimit));
}

}  // namespace
}  // namespace tw
