#pragma once

#include "common/tally.hpp"
#include "on_mocks.hpp"

namespace tw::test {

constexpr const char* kLaunches = "launch on 0x50\n";
constexpr const char* kLaunchesAndInfo = "launch on 0x50\nset 4 bytes at 0x700 to 0 on 0x50\n";

/// In front of the mock cuSOLVER, whose clients use stream 0x50 and have their `info` at 0x700.
class OnMockSolver : public OnMocks {
 protected:
  using OnMocks::OnMocks;

  void SetUp() override {
    if (!exists(build_folder() / "mocks/liblapack_client.so")) GTEST_SKIP() << "no cuSOLVER headers";
  }

  /// What `tune` would record of the one call in `words`.
  dropin::TalliedProblem record(const std::vector<std::string>& words, Variables variables = {}) {
    const auto tally = dropin::Tally::create();
    variables.insert({{dropin::kTallyVariable, tally.id()}, {"TILEWRIGHT_FORWARD", "always"}});
    run(words, variables);
    EXPECT_EQ(tally.problems().size(), 1);
    return tally.problems().at(0);
  }

  void tune(const std::vector<std::string>& words, double vendor_us = 30) {
    const Problem problem = record(words).problem;
    store_winner(problem, stock(problem), 10, vendor_us);
  }

  std::string reason() const { return last_["reason"]; }
};

}  // namespace tw::test
