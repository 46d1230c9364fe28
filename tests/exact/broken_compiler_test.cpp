// PoCL's compiler, broken from the environment.
#include <gmock/gmock.h>

#include "support/logged_run.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(BrokenCompiler, SlowAProductIsRightThroughTheApiAndUnderRun) {
  const TemporaryFolder folder;
  const std::string device = find_device("opencl_cpu");
  if (device.empty()) GTEST_SKIP() << "there is no OpenCL CPU";
  const std::string subject = build_folder() / "bin/transposed_product";
  const std::map<std::string, std::string> sound = {{"TILEWRIGHT_STORE", folder.path() / "store.db"},
                                                    {"TILEWRIGHT_FORWARD", "never"}};
  std::map<std::string, std::string> broken = sound;
  broken["POCL_EXTRA_BUILD_FLAGS"] = "-D__builtin_shufflevector(a,b,...)=(a)";

  const LoggedRun first = run_logged({subject, device}, broken);
  EXPECT_EQ(first.out, "0");
  EXPECT_THAT(first.err, HasSubstr("will not be used"));
  EXPECT_THAT(first.taken, ElementsAre(Not(HasSubstr("cpu_packed"))));

  const LoggedRun wrapped =
      run_logged({build_folder() / "bin/tilewright", "run", "--device", device, "--", subject}, broken);
  EXPECT_EQ(wrapped.out, "0");
  EXPECT_THAT(wrapped.taken, ElementsAre(Not(HasSubstr("cpu_packed"))));

  const LoggedRun mended = run_logged({subject, device}, sound);
  EXPECT_EQ(mended.out, "0");
  EXPECT_EQ(mended.err, "");
  EXPECT_THAT(mended.taken, ElementsAre(HasSubstr("cpu_packed")));
}

}  // namespace
}  // namespace tw::test
