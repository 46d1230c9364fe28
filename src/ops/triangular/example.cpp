#include "ops/gemm/example.hpp"

namespace tw::triangular {
namespace {

using gemm::Elements;
using gemm::Number;

/// A number whose reciprocal is exact.
Number exact_pivot(const Problem& p, std::uint64_t seed, Index position) {
  constexpr Number kPivots[] = {1, -1, 2, -2, {0, 1}, {0, -2}};
  return kPivots[noise(seed, position) % (is_complex(p.type) ? 6 : 4)];
}

/// A triangle of ones has an inverse with two diagonals, of 1 and -1. Here its rows and columns are scaled.
Example inverse_example(const Problem& p, Index entry) {
  const auto row_scale = [p, entry](Index i) { return exact_pivot(p, 2 * entry, i); };
  const auto column_scale = [p, entry, row_scale](Index j) {
    return p.diag == Diag::unit ? 1.0 / row_scale(j) : exact_pivot(p, 2 * entry + 1, j);
  };
  return {.before = [=](Slot /*slot*/, Index i, Index j) { return row_scale(i) * column_scale(j); },
          .after = [=](Slot /*slot*/, Index i, Index j) -> Number {
            if (std::abs(i - j) > 1) return 0;
            return (i == j ? 1.0 : -1.0) / (column_scale(i) * row_scale(j));
          }};
}

}  // namespace

Example example(const Problem& p, Index entry) {
  if (p.op == Op::trtri) return inverse_example(p, entry);
  const Elements a = [p, entry, all = gemm::small_numbers(p, Slot::a, entry)](Index i, Index j) -> Number {
    if (i == j) return p.diag == Diag::unit ? 1 : exact_pivot(p, entry, i);
    return (i > j) == (p.uplo == Uplo::lower) ? all(i, j) : 0;
  };
  // A solve goes from the product back to the factor.
  const gemm::SidedProduct sided = gemm::sided_product(p, gemm::transposed(a, p.trans_a), entry);
  const Elements& given = p.op == Op::trsm ? sided.product : sided.factor;
  const Elements& result = p.op == Op::trsm ? sided.factor : sided.product;
  Example example = gemm::with_scalars(p);
  example.before = [a, given](Slot slot, Index i, Index j) { return (slot == Slot::a ? a : given)(i, j); };
  example.after = [result, alpha = example.alpha](Slot /*slot*/, Index i, Index j) {
    return alpha * result(i, j);
  };
  return example;
}

}  // namespace tw::triangular
