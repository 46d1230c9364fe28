#pragma once

#include <functional>

#include "support/support.hpp"

namespace tw::test {

/// Starts the current test again under the simulator, where it runs `body`. Fails on a race or a stray
/// access, of which the simulator's exit status says nothing.
inline void under_oclgrind(const std::function<void(const std::shared_ptr<Device>&)>& body) {
  const std::string device = find_device("opencl_gpu");
  if (!device.empty() && open_device(device)->info().name.starts_with("Oclgrind"))
    return body(open_device(device));
  if (run_program({"oclgrind", "--version"}).status != 0) GTEST_SKIP() << "Oclgrind is not installed";

  const TemporaryFolder folder;
  const std::string log = folder.path() / "log";
  const Outcome outcome = run_this_test_again(
      {"oclgrind", "--data-races", "--uniform-writes", "--check-api", "--max-errors", "5", "--log", log});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  ASSERT_TRUE(std::filesystem::exists(log)) << "the simulator did not start";
  EXPECT_TRUE(read_file(log).empty()) << read_file(log);
}

}  // namespace tw::test
