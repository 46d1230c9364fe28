#pragma once

#include <cmath>

#include "measure/check.hpp"
#include "measure/probe.hpp"
#include "problem/example.hpp"

// The check of factorizations and their solves, on the host. It has three passes:
//   - the operation's Example at full size, where every element must be exact;
//   - the same with every other matrix singular or indefinite, which must give `info` and spare the rest;
//   - random matrices, graded or near the ends of the range, judged by their residuals.
namespace tw::check {

/// One matrix of each operand.
struct HostOperands {
  std::array<HostMatrix, kSlotCount> matrices;

  HostMatrix& operator[](Slot slot) { return matrices[static_cast<std::size_t>(slot)]; }
  const HostMatrix& operator[](Slot slot) const { return matrices[static_cast<std::size_t>(slot)]; }
};

enum class Scaling : std::uint8_t { graded, tiny, huge, none };

/// Powers of two for a matrix's rows, and the same for its columns.
class Scales {
 public:
  Scales(Type type, Index order, Scaling scaling);
  double of(Index line) const { return scales_[line]; }

 private:
  std::vector<double> scales_;
};

/// From -1 to 1, in each part of a complex type.
inline std::complex<double> uniform(Type type, Slot slot, Index entry, Index row, Index column) {
  const auto part = [&](Index which) {
    const std::uint64_t bits =
        noise(1 + entry * 32 + static_cast<Index>(slot) * 2 + which, row + (column << 31));
    return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
  };
  return {part(0), is_complex(type) ? part(1) : 0};
}

struct Residuals {
  /// An Example that ends with an `info` other than 0. Null where there is no `info`.
  Example (*failing)(const Problem&, Index entry);
  /// Only its `before` is used. Without scaling, it is the data for timing.
  Example (*random)(const Problem&, Index entry, Scaling);
  /// What is wrong with the result for one random matrix.
  std::optional<std::string> (*fault)(const Problem&, const HostOperands& before, const HostOperands& after);
};

Method residual_method(const Problem& problem, const Residuals& residuals);

}  // namespace tw::check
