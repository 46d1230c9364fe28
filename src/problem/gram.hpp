#pragma once

#include "problem/problem.hpp"

// A Gram product multiplies a matrix by its own transpose, so its sums are symmetric or Hermitian.
namespace tw {

/// Whether a product is a Gram product, provided that A and B have one address.
inline bool has_gram_form(const Problem& p) {
  return p.m == p.n && (p.trans_a == Trans::n) != (p.trans_b == Trans::n) && p.a == p.b;
}

/// The same product with a B of its own. What serves that also serves the Gram product.
inline Problem without_gram(Problem problem) {
  problem.gram = false;
  return problem;
}

}  // namespace tw
