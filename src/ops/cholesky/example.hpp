#pragma once

#include "problem/example.hpp"

namespace tw::cholesky {

Example example(const Problem& problem, Index entry);
/// For POTRF and POSV: one pivot is 0, negative or NaN, by turns of `entry`.
Example indefinite_example(const Problem& problem, Index entry);

}  // namespace tw::cholesky
