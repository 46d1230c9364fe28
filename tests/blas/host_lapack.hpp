#pragma once

#include <gmock/gmock.h>

#include "problem/json.hpp"
#include "support/logged_run.hpp"

namespace tw::test {

/// For tests of a program from `subjects` that calls LAPACK.
class HostLapackTest : public testing::Test {
 protected:
  using Variables = std::map<std::string, std::string>;

  explicit HostLapackTest(const std::string& subject) : subject_(build_folder() / "bin" / subject) {}

  void SetUp() override {
    if (!std::filesystem::exists(SYSTEM_LIBRARIES "/lapack/liblapack.so.3")) GTEST_SKIP() << "no liblapack3";
  }

  /// Unless `variables` say otherwise: on the CPU device, in front of the reference libraries.
  LoggedRun run(const std::string& scenario, Variables variables,
                std::vector<std::string> command = {}) const {
    if (!command.empty()) command.insert(command.begin(), build_folder() / "bin" / "tilewright");
    command.insert(command.end(), {subject_, scenario});
    variables.insert({{"TILEWRIGHT_DEVICE", find_device("opencl_cpu")},
                      {"LD_LIBRARY_PATH", SYSTEM_LIBRARIES "/blas:" SYSTEM_LIBRARIES "/lapack"}});
    LoggedRun result = run_logged(command, variables);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return result;
  }

  std::string reference_output(const std::string& scenario) const {
    return run(scenario, {{"TILEWRIGHT_FORWARD", "always"}}).out;
  }

  /// With nothing forwarded by choice.
  LoggedRun expect_as_in_the_reference(const std::string& scenario, Variables variables = {}) const {
    variables["TILEWRIGHT_FORWARD"] = "never";
    LoggedRun ours = run(scenario, variables);
    EXPECT_EQ(ours.out, reference_output(scenario));
    return ours;
  }

  /// A device that breaks down at its first launch, as subjects/faulty_layer.c has it.
  static Variables with_faulty_device(Variables variables = {}) {
    variables.insert(
        {{"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"}, {"LAUNCHES_LEFT", "0"}});
    return variables;
  }

  static std::string operations_in(const std::vector<std::string>& log) {
    std::string names;
    for (const std::string& line : log) names += Json::parse(line).at("op").get<std::string>() + ' ';
    return names;
  }

 private:
  std::string subject_;
};

}  // namespace tw::test
