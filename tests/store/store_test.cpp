#include <algorithm>
#include <random>

#include "emit/records_yaml.hpp"
#include "samples.hpp"
#include "store/runs.hpp"

namespace tw::test {
namespace {

/// Few distinct values, so that rows collide and tie.
Records random_records(std::mt19937& random) {
  const auto pick = [&](int count) { return static_cast<int>(random() % count); };
  const std::array<std::string, 4> details = {"", "a: \"b\"\n#c", "null", "\xc3\xa9 {x}, [y]"};
  Records records;
  for (int i = 0; i < 12; ++i) {
    WinnerRecord winner = winner_of(gemm_of(1 + pick(4), 8, 8), 0.1 * (1 + pick(2)));
    winner.candidate += std::to_string(pick(2));
    winner.measured_at = pick(2);
    if (pick(2) == 0) winner.vendor_us = 1.0 / 3;
    records.winners.push_back(winner);
    const bool timed = pick(3) > 0;
    records.measurements.push_back({winner.device, winner.problem, winner.candidate, "007",
                                    std::string(timed ? outcome::kTimed : outcome::kWrong),
                                    timed ? std::optional(winner.us) : std::nullopt, details[pick(4)],
                                    pick(2)});
  }
  return records;
}

TEST_F(StoreTest, KeepsWinnersApartByDeviceAndProblem) {
  const Problem problem = gemm_of(24, 2000, 40);
  store_.set_winner(winner_of(problem));
  const std::shared_ptr<Catalog> catalog = open_catalog(store_.path());
  EXPECT_EQ(catalog->winner(kSampleDevice, problem)->candidate, "tiled:tile_m=64");
  EXPECT_FALSE(catalog->winner(described_device("sm_80"), problem));
  EXPECT_FALSE(catalog->winner(kSampleDevice, gemm_of(24, 2000, 41)));
}

TEST_F(StoreTest, ReadingAMissingStoreMakesNothing) {
  EXPECT_FALSE(open_catalog(path_of("new/store.db"))->winner(kSampleDevice, gemm_of(1, 1, 1)));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(StoreTest, TakesAnyFileName) {
  const std::string name = "a b?mode=ro#%41'.db";
  Store(path_of(name)).set_winner(winner_of(gemm_of(1, 1, 1)));
  EXPECT_TRUE(std::filesystem::exists(path_of(name)));
  EXPECT_EQ(Store(path_of(name)).winners().size(), 1);
}

TEST_F(StoreTest, NeighboursAreTheNearestOfTheSameKind) {
  std::mt19937 random(1);
  const auto any_problem = [&] {
    return gemm_of(50 + random() % 900, 50 + random() % 900, 50 + random() % 900);
  };
  Records records;
  for (int i = 0; i < 300; ++i) {
    Problem problem = any_problem();
    if (i % 3 == 0) problem = normalized({.type = Type::f16, .m = problem.m, .n = problem.n, .k = problem.k});
    records.winners.push_back(winner_of(problem));
  }
  store_.merge(records);
  std::vector<Problem> stored;
  for (const WinnerRecord& winner : store_.winners()) stored.push_back(from_key(winner.problem));

  for (int i = 0; i < 30; ++i) {
    const Problem problem = any_problem();
    std::vector<double> expected;
    for (const Problem& other : stored) {
      if (other.type == problem.type && distance(problem, other) <= kNeighbourDistance)
        expected.push_back(distance(problem, other));
    }
    std::ranges::sort(expected);
    expected.resize(std::min(std::ssize(expected), kMostNeighbours));
    std::vector<double> found;
    for (const Winner& near : open_catalog(store_.path())->neighbours(kSampleDevice, problem))
      found.push_back(distance(problem, near.problem));
    EXPECT_EQ(found, expected) << describe(problem);
  }
}

TEST_F(StoreTest, MergingIgnoresOrderAndRepetition) {
  std::mt19937 random(2);
  std::vector<Store> shards;
  for (int i = 0; i < 4; ++i) {
    const Store& shard = shards.emplace_back(path_of("shard" + std::to_string(i)));
    shard.merge(random_records(random));
    shard.keep_binaries({{"key", "device", "build " + std::to_string(i)}});
  }
  for (const Store& shard : shards) store_.merge(shard);
  for (int round = 0; round < 4; ++round) {
    const Store other(path_of("other" + std::to_string(round)));
    std::ranges::shuffle(shards, random);
    for (const Store& shard : shards) other.merge(shard);
    other.merge(shards[round]);
    other.merge(other);
    EXPECT_EQ(other.records(), store_.records());
    EXPECT_EQ(other.binary("key")->bytes, store_.binary("key")->bytes);
  }
}

TEST_F(StoreTest, MergingKeepsTheFasterWinner) {
  const Problem problem = gemm_of(8, 8, 8);
  store_.merge(Records{{winner_of(problem, 7), winner_of(problem, 5), winner_of(problem, 6)}});
  EXPECT_EQ(store_.winner(kSampleDevice.kind(), problem)->us, 5);
}

TEST_F(StoreTest, ExportAndImportLoseNothing) {
  std::mt19937 random(3);
  store_.merge(random_records(random));
  keep_run(StoreFile(store_.path()),
           {0, 5, "null", "0.10", "d", "it's: #1", R"({"results":[{"a":"\"},{"},{"b":2}]})"});
  ASSERT_EQ(run_tilewright({"store", "export", path_of("all.yaml"), "--store", store_.path()}).status, 0);
  const Outcome imported = run_tilewright({"store", "import", folder_.path(), "--store", path_of("copy.db")});
  ASSERT_EQ(imported.status, 0) << imported.err;
  EXPECT_EQ(Store(path_of("copy.db")).records(), store_.records());
}

TEST_F(StoreTest, BadImportsAndMergesAreNamedAndChangeNothing) {
  const std::string yaml = folder_.write("bad.yaml",
                                         "tilewright_store: 1\ndevices:\n- device: d\n  problems:\n"
                                         "  - {problem: m=1 n=1 k=1, winner: {kernel: a, us: 1}}\n"
                                         "  - {problem: m=2 n=1 k=1, winner: {kernel: a, us: fast}}\n");
  const Outcome imported = run_tilewright({"store", "import", yaml, "--store", store_.path()});
  EXPECT_EQ(imported.status, 2);
  EXPECT_NE(imported.err.find("bad.yaml:6: us is 'fast'"), std::string::npos) << imported.err;
  EXPECT_EQ(run_tilewright({"store", "merge", yaml, "--store", store_.path()}).status, 2);
  EXPECT_EQ(run_tilewright({"store", "merge", path_of("missing.db"), "--store", store_.path()}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(store_.path()));
}

TEST_F(StoreTest, AnImportDropsNothingInSilence) {
  const std::string start =
      "tilewright_store: 1\ndevices:\n- device: d\n  problems:\n  - problem: m=1 n=1 k=1\n";
  for (const auto& [rest, cause] : std::map<std::string, std::string>{
           {"    winnner: {kernel: a, us: 1}", ":6: a problem has no key 'winnner'"},
           {"    winner: {kernel: a, us: 1, vendor: 2}", ":6: a winner has no key 'vendor'"},
           {"    winner:\n    kernel: a", ":7: a problem has no key 'kernel'"},
           {"    winner: fast", ":6: a winner must be a map"},
           {"    measurements:\n    - {kernel: a, outcome: banana}", ":7: outcome is 'banana'"},
           {"    problem: m=2 n=1 k=1", ":6: a problem has 'problem' twice"},
           {"  device: e", ":6: a device has 'device' twice"},
           {"  problem: []", ":6: a device has no key 'problem'"},
           {"device: []", ":6: an export has no key 'device'"},
           {"runs: [{title: a}]", ":6: a run needs"}}) {
    const Outcome imported =
        run_tilewright({"store", "import", folder_.write("a.yaml", start + rest), "--store", store_.path()});
    EXPECT_EQ(imported.status, 2) << rest;
    EXPECT_NE(imported.err.find(cause), std::string::npos) << imported.err;
  }
  std::filesystem::resize_file(folder_.write("huge.yaml", start), 2 * kMaxExportBytes);
  EXPECT_NE(run_tilewright({"store", "import", path_of("huge.yaml"), "--store", store_.path()})
                .err.find("1024 MiB at most"),
            std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(store_.path()));
}

TEST_F(StoreTest, AnImportTakesKeysInAnyOrderAndAnchors) {
  const Records records = read_yaml_records({folder_.write("a.yaml", R"(
devices:
- problems: [{winner: {us: 1, kernel: a}, problem: m=1 n=1 k=1}]
  device: d
- {device: e, problems: &same [{problem: m=2 n=1 k=1, winner: {kernel: b, us: 2}}]}
- {device: f, problems: *same}
tilewright_store: 1)")});
  std::string seen;
  for (const WinnerRecord& winner : records.winners) seen += winner.device + winner.candidate;
  EXPECT_EQ(seen, "daebfb");
}

TEST_F(StoreTest, AMergeIsAllOrNothing) {
  store_.set_winner(winner_of(gemm_of(1, 1, 1)));
  const Records before = store_.records();
  const std::vector<Store> shards = {Store(path_of("good.db")), Store(path_of("bad.db"))};
  for (const char* damage :
       {"PRAGMA user_version = 999", "UPDATE winners SET problem = 'op=unheard_of'", "DROP TABLE binaries"}) {
    std::filesystem::remove(shards[1].path());
    for (const Store& shard : shards) shard.set_winner(winner_of(gemm_of(2, 2, 2)));
    Database(shards[1].path(), Database::Access::create).script(damage);
    EXPECT_THROW(store_.merge(shards), std::runtime_error) << damage;
    const Outcome merged =
        run_tilewright({"store", "merge", shards[0].path(), shards[1].path(), "--store", store_.path()});
    EXPECT_EQ(merged.status, 2) << damage;
    EXPECT_NE(merged.err.find("bad.db"), std::string::npos) << merged.err;
    EXPECT_EQ(store_.records(), before) << damage;
  }
}

TEST_F(StoreTest, AMergeCarriesEachRunOnce) {
  const Store shard(path_of("shard.db"));
  keep_run(StoreFile(store_.path()), {.title = "ours", .report = "{}"});
  keep_run(StoreFile(shard.path()), {.title = "theirs", .report = "[]"});
  for (int round = 0; round < 2; ++round) store_.merge(shard);
  EXPECT_EQ(store_.records().runs, (std::vector<BenchRun>{{.id = 1, .title = "ours", .report = "{}"},
                                                          {.id = 2, .title = "theirs", .report = "[]"}}));
}

}  // namespace
}  // namespace tw::test
