// What earlier releases wrote opens whole. Each file under `released/` holds the records below, and was
// written by the code of the commit that brought its format: schema1.db by 17099b9, schema2.db by 860f873,
// and export1.yaml by 2fc0a8f. Never write them again; add a file for each new format.
#include "emit/records_yaml.hpp"
#include "samples.hpp"
#include "store/runs.hpp"

namespace tw::test {
namespace {

class ReleasedFiles : public StoreTest {
 protected:
  std::string copy_of(const std::string& name) const {
    return folder_.write(name, read_file(TILEWRIGHT_SOURCE_DIR "/tests/store/released/" + name));
  }

  /// By look-up, as the run time would, so that a change to a problem's key or kind shows too.
  void expect_records_in(const Store& store) const {
    Problem gemm{.type = Type::bf16,
                 .out_type = Type::f32,
                 .trans_a = Trans::t,
                 .m = 96,
                 .n = 16,
                 .k = 64,
                 .batch = 3};
    gemm.a = {.ld = 72, .stride = 0, .alignment = 4};
    gemm.bias = true;
    gemm.activation = Activation::gelu;
    gemm = normalized(gemm);
    const Problem trsm = normalized({.op = Op::trsm,
                                     .type = Type::c64,
                                     .trans_a = Trans::c,
                                     .side = Side::right,
                                     .uplo = Uplo::upper,
                                     .diag = Diag::unit,
                                     .m = 40,
                                     .n = 24});
    const Problem syrk = normalized({.op = Op::syrk, .type = Type::f64, .m = 32, .n = 32, .k = 8});
    const std::string cpu = "opencl/pthread-haswell/2";
    const std::string tiled = "tiled:tile_m=64,tile_n=64,tile_k=16,thread_m=4,thread_n=4,slices=1";
    const std::pair<Problem, WinnerRecord> winners[] = {
        {gemm, {gpu_, to_key(gemm), tiled, "007", 9.5, 12.25, 1.0 / 3, 1'700'000'000'000}},
        {trsm, {cpu, to_key(trsm), "recursive", "f2", 20, std::nullopt, std::nullopt, 1'700'000'000'001}},
        {syrk, {cpu, to_key(syrk), "rank_update", "f3", 3, 4, std::nullopt, 1'700'000'000'002}}};
    for (const auto& [problem, winner] : winners) {
      EXPECT_EQ(store.winner(winner.device, problem), winner);
      EXPECT_EQ(store.neighbours(winner.device, problem), std::vector{winner});
    }
    std::vector<Measurement> measurements;
    for (const char* failure : {"wrong", "hung", "crashed", "failed"}) {
      const Index number = std::ssize(measurements) + 2;
      measurements.push_back({gpu_, to_key(gemm), "tiled:slices=" + std::to_string(number), "007", failure,
                              std::nullopt, "a: \"b\"\n#c \u00e9", number});
    }
    measurements.push_back({gpu_, to_key(gemm), tiled, "007", "timed", 9.5, "", 1});
    EXPECT_EQ(store.measurements(gpu_, gemm), measurements);
    EXPECT_EQ(store.check(), std::vector<std::string>{});
  }

  /// As it is, after a write has upgraded it, and merged into a new store.
  void expect_store_opens(const std::string& name, const std::vector<BenchRun>& runs) const {
    const auto expect_whole = [&](const Store& store) {
      expect_records_in(store);
      EXPECT_EQ(store.records().runs, runs);
      EXPECT_EQ(open_catalog(store.path())->binary("key"), std::string("code\0\xff", 6));
    };
    const Store old(copy_of(name));
    const std::string bytes = read_file(old.path());
    expect_whole(old);
    store_.merge(old);
    expect_whole(store_);
    EXPECT_TRUE(read_file(old.path()) == bytes);
    old.require_writable();
    expect_whole(old);
    EXPECT_EQ(keep_run(StoreFile(old.path()), {}), std::ssize(runs) + 1);
  }

  const std::string gpu_ = "cuda/NVIDIA H200/132";
};

TEST_F(ReleasedFiles, Schema1) { expect_store_opens("schema1.db", {}); }

TEST_F(ReleasedFiles, Schema2) {
  expect_store_opens(
      "schema2.db", {{1, 1'700'000'000, "node1", "0.1.0", gpu_, "shapes a.csv",
                      R"({"device":"NVIDIA H200","results":[{"correct":true,"us":9.5},{"correct":null}]})"}});
}

TEST_F(ReleasedFiles, Export1) {
  store_.merge(read_yaml_records({copy_of("export1.yaml")}));
  expect_records_in(store_);
}

}  // namespace
}  // namespace tw::test
