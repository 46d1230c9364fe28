#pragma once

#include <gmock/gmock.h>

#include "support/logged_run.hpp"

namespace tw::test {

using Variables = std::map<std::string, std::string>;

/// Runs a scenario of subjects/undisturbed under a command of ours, which is `run` by default. Unless
/// `variables` say otherwise, the device is the CPU, and the BLAS is the reference, whose arithmetic is in
/// the caller's thread.
inline LoggedRun run_undisturbed(const std::vector<std::string>& scenario, Variables variables,
                                 std::vector<std::string> command = {"run"}) {
  command.insert(command.begin(), build_folder() / "bin" / "tilewright");
  command.insert(command.end(), {"--", build_folder() / "bin" / "undisturbed_subject"});
  command.insert(command.end(), scenario.begin(), scenario.end());
  const char* const libraries = std::getenv("LD_LIBRARY_PATH");
  variables.insert(
      {{"TILEWRIGHT_DEVICE", find_device("opencl_cpu")},
       {"LD_LIBRARY_PATH", SYSTEM_LIBRARIES "/blas" + (libraries ? std::string(":") + libraries : "")}});
  LoggedRun run = run_logged(command, variables);
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  return run;
}

}  // namespace tw::test
