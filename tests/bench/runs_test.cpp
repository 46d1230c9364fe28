#include "store/runs.hpp"

#include "bench/compare.hpp"
#include "bench/helpers.hpp"
#include "store/store.hpp"

namespace tw::test {
namespace {

Json shape_result(Index m, Json us, double spread, Json correct = true) {
  return {{"m", m},           {"n", 8},
          {"k", 8},           {"us", std::move(us)},
          {"spread", spread}, {"correct", std::move(correct)}};
}

Json report_with(const std::vector<Json>& results) { return {{"device", "a device"}, {"results", results}}; }

TEST(Compare, CallsAChangeOnlyBeyondTheSpread) {
  const Json before =
      report_with({shape_result(1, 100, 0.1), shape_result(2, 100, 0.01), shape_result(3, 100, 0.01),
                   shape_result(4, 100, 0), shape_result(5, 100, 0), shape_result(6, 100, 0)});
  const Json after =
      report_with({shape_result(1, 115, 0.1), shape_result(2, 115, 0.01), shape_result(3, 90, 0.01),
                   shape_result(4, 101, 0), shape_result(5, nullptr, 0, false), shape_result(7, 1, 0)});
  std::string changes;
  for (const Difference& difference : compare_reports(before, after, 0.02))
    changes.append(name(difference.change)) += ' ';
  EXPECT_EQ(changes, "same slower faster same broken added removed ");
}

TEST(Compare, TakesStoredRunsAndFilesAndCanFailAJob) {
  const TemporaryFolder folder;
  const std::string store = folder.path() / "store.db";
  const auto status = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"bench", "--store", store, "--compare"});
    return run_tilewright(flags).status;
  };
  EXPECT_EQ(status({}), 2);
  for (const int us : {100, 200})
    keep_run(StoreFile(store), {.report = report_with({shape_result(1, us, 0)}).dump()});
  EXPECT_EQ(status({}), 0);
  EXPECT_EQ(status({"--fail-if-slower"}), 1);
  EXPECT_EQ(status({"--fail-if-slower", "--threshold", "150"}), 0);
  EXPECT_EQ(status({"--fail-if-slower", "2", "1"}), 0);
  EXPECT_EQ(
      status({"--fail-if-slower", folder.write("old.json", report_with({shape_result(1, 50, 0)}).dump())}),
      1);
  EXPECT_EQ(status({"3"}), 2);
  EXPECT_EQ(status({folder.write("other.json", report_with({shape_result(9, 50, 0)}).dump())}), 2);
  EXPECT_EQ(status({folder.write("bad.json", R"({"device": "d", "results": [7]})")}), 2);
}

TEST(Runs, AreShownLaterWithoutTheirDevice) {
  const TemporaryFolder folder;
  const Json run = report_with({shape_result(1, 123.5, 0)});
  keep_run(StoreFile(folder.path() / "store.db"), {.report = run.dump()});
  const auto show = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"bench", "--device", "cuda:99", "--store", folder.path() / "store.db", "--show"});
    return run_tilewright(flags);
  };
  EXPECT_EQ(Json::parse(show({"--json", "-"}).out), run);
  const std::string page = show({folder.write("run.json", run.dump(2)), "--html", "-"}).out;
  EXPECT_TRUE(page.starts_with("<!DOCTYPE html>") && mentions(page, run.dump()));
  EXPECT_EQ(show({"1"}).status, 2);
  EXPECT_EQ(show({folder.write("explain.json", report_with({Json{{"m", 1}}}).dump()), "--html", "-"}).status,
            2);
}

TEST(Runs, JoinAStoreFromBeforeThereWereAny) {
  const TemporaryFolder folder;
  const Store store(folder.path() / "store.db");
  store.record({.device = "d", .problem = "p", .outcome = "wrong"});
  Database(store.path(), Database::Access::create).script("DROP TABLE runs; PRAGMA user_version = 1");

  const StoreFile file(store.path());
  EXPECT_TRUE(list_runs(file).empty());
  EXPECT_EQ(report_of_run(file, 1), std::nullopt);
  EXPECT_EQ(keep_run(file, {.machine = "here", .version = "0.1.0", .device = "d", .report = "{}"}), 1);
  EXPECT_EQ(list_runs(file).at(0).machine, "here");
  EXPECT_EQ(report_of_run(file, 1), "{}");
  EXPECT_EQ(store.measurements().size(), 1U);
  store.drop_device("d");
  EXPECT_TRUE(list_runs(file).empty());
}

}  // namespace
}  // namespace tw::test
