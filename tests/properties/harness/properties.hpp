#pragma once

#include "device/device.hpp"
#include "plan/family.hpp"
#include "properties/harness/case.hpp"

// Property tests through the public path. TILEWRIGHT_TEST_SEED sets their seed, and TILEWRIGHT_TEST_SCALE
// multiplies the number of kinds of problem, each of which costs a few kernels to compile.
namespace tw::test {

struct Experiment {
  Case call;
  std::optional<Candidate> forced;  ///< Else the library chooses.
};

struct Sweep {
  /// Forced, with randomly drawn candidates; null lets the library choose.
  const Family* family = nullptr;
  int kinds = 4;
  int cases_of_a_kind = 2 * kOutlines;  ///< At most. They share a candidate, and nearly all their kernels.
  /// Limits the kinds: only operation, types and options are set in what it sees.
  std::function<bool(const Problem&)> wanted;
  bool gram = false;  ///< Only Gram products are drawn.
};

/// None if the family serves nothing on this device.
std::vector<Experiment> draw_experiments(const DeviceInfo& device, const Sweep& sweep);

/// Compiles in parallel, and makes each call twice. Each result must agree with the host's reference and
/// with its repeat, and all other memory must be as it was; else the current test fails, and says how.
void expect_right(const std::shared_ptr<Device>& device, const std::vector<Experiment>& experiments);

}  // namespace tw::test
