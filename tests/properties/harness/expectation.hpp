#pragma once

#include "properties/harness/host_matrix.hpp"

// BLAS as its definitions have it, in long double on the host.
namespace tw::test {

/// A case's operands, with NaN in all that the call must not read.
HostOperands make_operands(const Case& c);

/// What is wrong with the memory after the call, a line each; empty if nothing is.
std::string faults_of(const Case& c, const HostOperands& before, const HostOperands& after);

}  // namespace tw::test
