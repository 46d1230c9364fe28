#include "ops/gemm/example.hpp"

#include "ops/symmetric/operation.hpp"

namespace tw::symmetric {
namespace {

using gemm::Elements;
using gemm::Number;

/// Both triangles of a symmetric or Hermitian matrix.
Elements mirrored(const Problem& p, Slot slot, Index entry) {
  return [lower = gemm::small_numbers(p, slot, entry), hermitian = is_hermitian(p)](Index i, Index j) {
    const Number element = lower(std::max(i, j), std::min(i, j));
    if (!hermitian || i > j) return element;
    return i == j ? Number(element.real()) : std::conj(element);
  };
}

/// D = scaled_product + beta C.
Example completed(Example example, Elements a, Elements b, const Elements& c, Elements scaled_product) {
  example.before = [a = std::move(a), b = std::move(b), c](Slot slot, Index i, Index j) {
    return (slot == Slot::a ? a : slot == Slot::b ? b : c)(i, j);
  };
  example.after = [product = std::move(scaled_product), c, beta = example.beta](
                      Slot /*slot*/, Index i, Index j) { return product(i, j) + beta * c(i, j); };
  return example;
}

Example product_example(const Problem& p, Index entry) {
  const Example scalars = gemm::with_scalars(p);
  const Elements a = mirrored(p, Slot::a, entry);
  const gemm::SidedProduct sided = gemm::sided_product(p, a, entry);
  return completed(scalars, a, sided.factor, gemm::small_numbers(p, Slot::c, entry),
                   [sided, alpha = scalars.alpha](Index i, Index j) { return alpha * sided.product(i, j); });
}

Example update_example(const Problem& p, Index entry) {
  const Example scalars = gemm::with_scalars(p);
  const bool has_b = operation_of(p.op).has(Slot::b);
  const Elements a = gemm::repeating_rows(p, Slot::a, entry);
  const Elements b = has_b ? gemm::repeating_rows(p, Slot::b, entry) : a;
  const Elements product =
      gemm::row_products(a, gemm::kPeriod, gemm::transposed(gemm::transposed(b, mirroring(p))), p.k);
  const Elements term = [product, alpha = scalars.alpha](Index i, Index j) { return alpha * product(i, j); };
  return completed(scalars, gemm::transposed(a, p.trans_a), gemm::transposed(b, p.trans_a),
                   mirrored(p, Slot::c, entry),
                   [term, mirror = gemm::transposed(term, mirroring(p)), has_b](Index i, Index j) {
                     return has_b ? term(i, j) + mirror(i, j) : term(i, j);
                   });
}

}  // namespace

Example example(const Problem& p, Index entry) {
  return kProducts.contains(p.op) ? product_example(p, entry) : update_example(p, entry);
}

}  // namespace tw::symmetric
