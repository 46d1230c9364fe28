#pragma once

#include "measure/check.hpp"

// The check of every operation that one matrix product can judge. The reference works that product out on the
// device, once from small integers and once from random data.
namespace tw::check {

/// What the product is to the result. `kernels/check/compare.cl` has the same list.
enum class Rule : std::uint8_t {
  product,    ///< The result is activation(alpha product + beta C + bias).
  two_sided,  ///< The result is alpha product, plus its transpose, plus beta C.
  solution,   ///< The result is a factor, and the product must be alpha times what the result replaced.
  inverse     ///< The factors are the input and the result, and the product must be the identity.
};

struct Product {
  struct Term {
    Slot slot;
    Trans trans = Trans::n;
  };

  Rule rule;
  Term left;
  Term right;

  /// A solve is judged by its residual.
  bool is_solve() const { return rule >= Rule::solution; }
};

/// op(A) B, or B op(A), as the problem's side says.
Product sided_product(const Problem& problem, Rule rule);

Method product_method(const DeviceInfo& device, const Problem& problem, const Product& product);

}  // namespace tw::check
