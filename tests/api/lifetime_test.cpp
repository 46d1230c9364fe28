#include <unistd.h>

#include <cmath>
#include <fstream>
#include <latch>
#include <thread>

#include "api/fixture.hpp"
#include "device/opencl/api.hpp"

// The library as a guest in someone else's process.
namespace tw::test {
namespace {

Index resident_bytes() {
  Index total_pages = 0;
  Index resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

class Lifetime : public ApiTest {
 protected:
  Outcome one_call(const std::string& program, const std::string& ending,
                   const std::map<std::string, std::string>& variables = {}) {
    return run_program(
        {build_folder() / "bin" / program, build_folder() / "lib" / "libtilewright.so", device_id_, ending},
        variables);
  }
};
TW_ON_EVERY_DEVICE(Lifetime);

TEST_P(Lifetime, ThreadsStartTogetherOnAnEmptyStore) {
  constexpr int kThreads = 8;
  constexpr Index kCells = 48 * 48;
  const TemporaryFolder folder;
  const std::string store = folder.path() / "store.db";
  const tw_options options{.size = sizeof options, .store = store.c_str()};
  const tilewright::Handle shared = public_handle(*device_, &options);
  std::latch start(kThreads);
  std::array<std::jthread, kThreads> threads;
  for (int t = 0; t < kThreads; ++t) {
    threads[t] = std::jthread([&, t] {
      Bench own(*device_);
      const tw_call call = own.gemm(48, 48, 48, Floats(kCells, t), Floats(kCells, 1));
      start.arrive_and_wait();
      for (int i = 0; i < 100; ++i) {
        own.write(call.c.data, Floats(kCells, NAN));
        ASSERT_EQ(tw_execute(shared.get(), &call), TW_SUCCESS) << tw_last_error();
        ASSERT_EQ(own.read(call.c.data, kCells), Floats(kCells, 48 * t));
      }
    });
  }
}

TEST_P(Lifetime, SlowMemoryDoesNotGrowWithCalls) {
  tw_call call = bench_->gemm(16, 16, 16, Floats(256, 1), Floats(256, 1));
  Index settled = 0;
  for (int i = 1; i <= 20000; ++i) {
    cl_event event = nullptr;
    call.event = i % 2 == 0 && !is_cuda() ? &event : nullptr;
    api_->execute(call);
    if (call.event != nullptr) {
      ASSERT_EQ(clReleaseEvent(event), CL_SUCCESS);
    }
    if (i % 100 == 0) bench_->stream().finish();
    if (i == 1000) settled = resident_bytes();
  }
  EXPECT_LT(resident_bytes() - settled, 2 * kMiB);
  EXPECT_EQ(bench_->read(call.c.data, 256), Floats(256, 16));
}

TEST_P(Lifetime, AProgramMayExitWithoutCleaningUp) {
  for (const char* program : {"api_one_call_linked", "api_one_call_loaded"}) {
    for (const char* ending : {"leave", "release", "dlclose"}) {
      const Outcome outcome = one_call(program, ending);
      EXPECT_EQ(outcome.status, 0) << program << ' ' << ending;
      EXPECT_EQ(outcome.out, "42\n") << program << ' ' << ending;
      EXPECT_EQ(outcome.err, "") << program << ' ' << ending;
    }
  }
}

TEST_P(Lifetime, WithoutAUsableHomeCachesGoToPrivateFolders) {
  const TemporaryFolder temporary;
  // Not even root can write under /proc.
  const Outcome outcome = one_call("api_one_call_linked", "leave",
                                   {{"HOME", "/proc"},
                                    {"TMPDIR", temporary.path()},
                                    {"XDG_CACHE_HOME", ""},
                                    {"XDG_DATA_HOME", ""},
                                    {"POCL_CACHE_DIR", ""},
                                    {"TILEWRIGHT_STORE", ""}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "42\n");
  int stores = 0;
  for (const auto& entry : std::filesystem::directory_iterator(temporary.path())) {
    EXPECT_EQ(entry.status().permissions(), std::filesystem::perms::owner_all) << entry.path();
    for (const auto& file : std::filesystem::recursive_directory_iterator(entry))
      stores += file.path().extension() == ".db";
  }
  EXPECT_EQ(stores, 1);
}

TEST(Examples, OpenClChecksItsResult) {
  const Outcome outcome = run_program({build_folder() / "bin" / "example_opencl"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "6000 of 6000 results are right\n");
}

TEST(Examples, CudaChecksItsResult) {
  const std::filesystem::path program = build_folder() / "bin" / "example_cuda";
  if (find_device("cuda").empty() || !exists(program))
    GTEST_SKIP() << "this needs a CUDA GPU and the CUDA runtime";
  const Outcome outcome = run_program({program});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "6000 of 6000 results are right\n");
}

}  // namespace
}  // namespace tw::test
