#pragma once

#include "device/launch.hpp"

// A kernel lists its parameters once, as a macro in a header that its family includes too. These give the
// kernel's words their meaning on the host, so that the compiler checks a launch against that list:
//
//     launch.arguments = KernelArguments<void(GETRF_BATCH_PARAMETERS)>::of(a, pivots, info, batch);
#define MATRIX(name) const tw::MatrixArgument& name  // NOLINT(bugprone-macro-parentheses)
#define SCALAR(name) const tw::ScalarArgument& name  // NOLINT(bugprone-macro-parentheses)

namespace tw {

template <class Signature>
struct KernelArguments;

template <class... Types>
struct KernelArguments<void(Types...)> {
  static std::vector<Argument> of(Types... values) { return {values...}; }
};

}  // namespace tw
