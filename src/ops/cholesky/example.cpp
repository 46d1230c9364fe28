#include "ops/cholesky/example.hpp"

#include <limits>
#include <memory>

#include "ops/triangular/exact_triangle.hpp"

namespace tw::cholesky {
namespace {

using namespace triangular;
using Complex = std::complex<double>;

ExactTriangle exact_factor(const Problem& p, Index entry) {
  ExactTriangle l = ExactTriangle::drawn(p.type, p.m, 3 * entry, 1, operation_of(p.op).has(Slot::b));
  for (Complex& value : l.diagonal) value = std::abs(value);
  return l;
}

/// Either triangle of a Hermitian matrix, or U, from the lower one or L.
Complex in_stored_triangle(const auto& lower, Index row, Index column) {
  return row >= column ? lower.at(row, column) : std::conj(lower.at(column, row));
}

}  // namespace

Example example(const Problem& p, Index entry) {
  struct Known {
    ExactTriangle l;
    ExactProduct a;
    ExactSolution solution;
  };
  const ExactTriangle l = exact_factor(p, entry);
  const auto known = std::make_shared<Known>(
      Known{l, {l, l.conjugated()}, {p.type, l, l.conjugated(), p.n, 3 * std::uint64_t(entry) + 1}});
  const auto after = [known](Slot slot, Index row, Index column) -> Complex {
    if (slot == Slot::info) return 0;
    return slot == Slot::a ? in_stored_triangle(known->l, row, column) : known->solution.x(row, column);
  };
  const auto before = [known, after, factors = p.op != Op::potrs](Slot slot, Index row, Index column) {
    constexpr Complex kIgnored(0, 7);  // the imaginary part of a Hermitian diagonal
    if (slot == Slot::b) return known->solution.b(row, column);
    if (!factors) return after(slot, row, column);
    return in_stored_triangle(known->a, row, column) + (row == column ? kIgnored : 0);
  };
  return {before, after};
}

Example indefinite_example(const Problem& p, Index entry) {
  constexpr double kAny = std::numeric_limits<double>::quiet_NaN();
  if (p.m == 0) return example(p, entry);
  const auto failing = static_cast<Index>(noise(entry, p.m) % p.m);
  const double pivot = std::norm(exact_factor(p, entry).diagonal[failing]);
  const double change = std::array{-pivot, -pivot - 3, kAny}[entry / 2 % 3];
  const Example right = example(p, entry);
  return {[=](Slot slot, Index row, Index column) {
            const bool fails = slot == Slot::a && row == failing && column == failing;
            return right.before(slot, row, column) + (fails ? change : 0);
          },
          [=](Slot slot, Index row, Index column) -> Complex {
            if (slot == Slot::info) return static_cast<double>(failing + 1);
            return slot == Slot::a && std::max(row, column) < failing ? right.after(slot, row, column) : kAny;
          }};
}

}  // namespace tw::cholesky
