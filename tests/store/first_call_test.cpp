// What a store spares the next process.
#include "device/opencl/program.hpp"
#include "samples.hpp"

namespace tw::test {
namespace {

class FirstCall : public DeviceTest {
 protected:
  /// Multiplies 256 cubed in a new process, and says whether that compiled a kernel.
  bool compiles(const std::string& expected_warning = "") {
    const std::string log = folder_.write("calls.jsonl", "");
    const Outcome outcome = run_program({build_folder() / "bin/api_one_call_linked",
                                         build_folder() / "lib/libtilewright.so", device_id_, "leave", "256"},
                                        {{"TILEWRIGHT_STORE", store_.path()}, {"TILEWRIGHT_LOG", log}});
    EXPECT_EQ(outcome.out, "10752\n");
    EXPECT_EQ(outcome.err.empty(), expected_warning.empty()) << outcome.err;
    EXPECT_NE(outcome.err.find(expected_warning), std::string::npos) << outcome.err;
    return read_file(log).find("\"compiled\":false") == std::string::npos;
  }

  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
};
TW_ON_EVERY_DEVICE(FirstCall);

TEST_P(FirstCall, CompilesOnlyWhatTheStoreLacksOrHasDamaged) {
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());

  Database(store_.path(), Database::Access::create).script("UPDATE binaries SET bytes = zeroblob(100)");
  EXPECT_TRUE(compiles("is damaged"));
  EXPECT_FALSE(compiles());

  folder_.write("store.db", read_file(store_.path()).substr(0, 5000));
  EXPECT_TRUE(compiles("going on without it"));
}

TEST(BinaryKeys, ChangeWithTheDeviceDriverOptionsAndSource) {
  const auto key = [](const DeviceInfo& device, const std::string& options, Index constant) {
    KernelSource source{"portable/scale.cl", "scale"};
    return binary_key(opencl::ProgramCompiler({}, device, options), source.define("CONSTANT", constant));
  };
  const DeviceInfo device{.name = "a", .driver = "1"};
  const std::string first = key(device, "", 1);
  EXPECT_EQ(key(device, "", 1), first);
  EXPECT_NE(key({.name = "b", .driver = "1"}, "", 1), first);
  EXPECT_NE(key({.name = "a", .driver = "2"}, "", 1), first);
  EXPECT_NE(key(device, "-cl-mad-enable", 1), first);
  EXPECT_NE(key(device, "", 2), first);
}

}  // namespace
}  // namespace tw::test
