#pragma once

#include "ops/spectral/judge.hpp"
#include "problem/host_matrix.hpp"
#include "runtime/handle.hpp"

namespace tw::test {

using Elements = std::function<std::complex<double>(Index row, Index column)>;

/// One call on a batch, with its operands on the host before and after. Their buffers have no spare byte.
class Decomposition {
 public:
  /// There is one of the `matrices` for each entry. For SYEV their lower triangles count, and the triangle
  /// that the call must not read holds NaN.
  Decomposition(Handle& handle, const Problem& problem, Schedule schedule,
                const std::vector<Elements>& matrices);

  Example::Values given(Index entry) { return values_in(before_, entry); }
  Example::Values found(Index entry) { return values_in(after_, entry); }
  std::vector<double> values(Index entry);

 private:
  using Operands = std::map<Slot, std::vector<std::byte>>;

  HostMatrix matrix_in(Operands& operands, Slot slot, Index entry) const;
  Example::Values values_in(Operands& operands, Index entry) const;

  Problem problem_;
  Operands before_, after_;
};

/// The schedule of `candidate`. One that is only for GPUs is planned as if the device were one.
Schedule schedule_of(Handle& handle, const Problem& problem, const std::string& candidate);

/// From -1 to 1 in both parts. A real matrix keeps the first.
std::complex<double> drawn(std::uint64_t seed, Index row, Index column);

}  // namespace tw::test
