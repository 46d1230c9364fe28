#include "ops/lu/example.hpp"

#include <limits>
#include <memory>
#include <numeric>

#include "ops/triangular/exact_triangle.hpp"

namespace tw::lu {
namespace {

using namespace triangular;
using Complex = std::complex<double>;

/// P A = L U. No element under L's diagonal reaches 1, so partial pivoting finds just these interchanges.
struct ExactFactors {
  ExactFactors(const Problem& p, Index entry, bool is_singular)
      : has_b(operation_of(p.op).has(Slot::b)),
        l(ExactTriangle::drawn(p.type, p.m, 5 * entry, 0.25, has_b)),
        u_transposed(ExactTriangle::drawn(p.type, has_b ? p.m : p.n, 5 * entry + 1, 1, has_b)),
        positions(p.m) {
    std::ranges::fill(l.diagonal, 1);
    const Index steps = extent_of(p, Slot::pivots).rows;
    for (Index i = 0; i < steps; ++i)
      partners.push_back(i + static_cast<Index>(noise(5 * entry + 2, i) % (p.m - i)));
    if (is_singular && steps > 0) {  // a column of zeros, in which the first row stays
      const auto column = static_cast<Index>(noise(entry, steps) % steps);
      u_transposed.diagonal[column] = l.inner[column] = 0;
      partners[column] = column;
      info = column + 1;
    }
    std::vector<Index> rows(p.m);
    std::iota(rows.begin(), rows.end(), 0);
    for (Index i = 0; i < steps; ++i) std::swap(rows[i], rows[partners[i]]);
    for (Index i = 0; i < p.m; ++i) positions[rows[i]] = i;
  }

  /// What GETRF leaves.
  Complex stored(Slot slot, Index row, Index column) const {
    if (slot == Slot::a) return row > column ? l.at(row, column) : u_transposed.at(column, row);
    return static_cast<double>(slot == Slot::info ? info : partners[row] + 1);
  }

  bool has_b;
  ExactTriangle l, u_transposed;
  std::vector<Index> partners;
  std::vector<Index> positions;  ///< Of each of A's rows, in P A.
  Index info = 0;
};

/// inverse(U) inverse(L) P.
Example::Values inverse_of(const ExactFactors& f) {
  struct Inverses {
    ExactTriangle l, u_transposed;
    ExactTriangle::Vector sums;  ///< Of the products of their outer values, after each index.
  };
  const auto x = std::make_shared<Inverses>(Inverses{f.l.inverse(), f.u_transposed.inverse()});
  x->sums.resize(f.positions.size());
  for (Index k = std::ssize(x->sums) - 1; k > 0; --k)
    x->sums[k - 1] = x->sums[k] + x->l.outer[k] * x->u_transposed.outer[k];
  return [x, positions = f.positions](Slot /*slot*/, Index i, Index column) {
    const Index j = positions[column];
    const Index first = std::max(i, j);
    return x->u_transposed.inner[i] * x->l.inner[j] * x->sums[first] +
           x->u_transposed.at(first, i) * x->l.at(first, j);
  };
}

/// The values of B alone.
Example solution_of(const Problem& p, const ExactFactors& f, Index entry) {
  if (!f.has_b) return {};
  if (p.op == Op::getri) return {.after = inverse_of(f)};
  const bool plain = p.trans_a == Trans::n;
  const auto applied = [&](const ExactTriangle& t) { return p.trans_a == Trans::c ? t.conjugated() : t; };
  const auto s = std::make_shared<ExactSolution>(p.type, applied(plain ? f.l : f.u_transposed),
                                                 applied(plain ? f.u_transposed : f.l), p.n, 5 * entry + 3);
  return {[=, positions = f.positions](Slot /*slot*/, Index row, Index column) {
            return s->b(plain ? positions[row] : row, column);
          },
          [=, positions = f.positions](Slot /*slot*/, Index row, Index column) {
            return s->x(plain ? row : positions[row], column);
          }};
}

Example make_example(const Problem& p, Index entry, bool is_singular) {
  const auto f = std::make_shared<const ExactFactors>(p, entry, is_singular);
  const auto a = std::make_shared<const ExactProduct>(f->l, f->u_transposed);
  const Example b = solution_of(p, *f, entry);
  const bool factors = operation_of(p.op).operand(Slot::a)->is_written();
  return {[=, before = b.before](Slot slot, Index row, Index column) {
            if (slot == Slot::b) return before(slot, row, column);
            return factors ? a->at(f->positions[row], column) : f->stored(slot, row, column);
          },
          [=, after = b.after](Slot slot, Index row, Index column) -> Complex {
            if (slot != Slot::b) return f->stored(slot, row, column);
            return f->info == 0 ? after(slot, row, column) : std::numeric_limits<double>::quiet_NaN();
          }};
}

}  // namespace

Example example(const Problem& problem, Index entry) { return make_example(problem, entry, false); }
Example singular_example(const Problem& problem, Index entry) { return make_example(problem, entry, true); }

}  // namespace tw::lu
