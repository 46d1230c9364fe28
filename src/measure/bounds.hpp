#pragma once

#include "measure/product_check.hpp"

// How far a right result may be from the exact one. `docs/accuracy.md` derives these.
namespace tw {

/// Half the distance from 1 to the next number of this type; 0 for integers.
double unit_roundoff(Type type);

/// An element may be off by `absolute + relative (|alpha S| + |beta C| + |bias|)`, where S is its exact sum.
struct Bound {
  double absolute = 0;
  double relative = 0;
};

/// For factors drawn uniformly from [-1, 1]; `alpha` is |re| + |im|, times any scales.
/// For a solve it bounds the residual of a system with a diagonal near 1 and rows of norm below 2.
Bound random_bound(const Problem& problem, check::Rule rule, double alpha);
/// For small integers: nothing, but for the rounding in GELU.
Bound exact_bound(const Problem& problem);
/// The diagonal of a Gram product is a sum of squares, whose errors do not cancel. `others` is the bound of
/// the other elements.
Bound sum_of_squares_bound(const Problem& problem, Bound others, bool of_integers);

}  // namespace tw
