#pragma once

#include <fmt/core.h>

#include "measure/operands.hpp"

namespace tw::check {

/// Runs a contestant on known data and judges all that it wrote. It may keep references between calls.
class Check {
 public:
  /// Runs the contestant on the first copy of the operands.
  using Run = std::function<void(std::complex<double> alpha, std::complex<double> beta)>;

  virtual ~Check() = default;
  /// Nothing if the whole output is right, else what is wrong and where.
  virtual std::optional<std::string> check(const Run& run) = 0;
  /// Fills the first copy of every operand with random data.
  virtual void fill_for_timing() = 0;
};

/// For messages.
inline std::string number_text(std::complex<double> value, Type type) {
  return is_complex(type) ? fmt::format("({}, {})", value.real(), value.imag())
                          : fmt::format("{}", value.real());
}

/// How one problem is checked and timed.
struct Method {
  std::function<std::unique_ptr<Check>(Kernels&, Operands&)> make_check;
  /// The sizes of the device buffers that the check allocates.
  std::vector<double> buffer_bytes;
  /// A call destroys the data that the next would need, so timing restores it between samples.
  bool consumes_input = false;
};

/// Asks the operation's `check.cpp`.
Method method_for(const DeviceInfo& device, const Problem& problem);

}  // namespace tw::check
