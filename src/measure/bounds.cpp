#include "measure/bounds.hpp"

#include <cmath>

#include "measure/reference.hpp"

namespace tw {
namespace {

/// The roundings after the sum: alpha, beta, the bias, the activation, and the store.
Bound epilogue_bound(const Problem& problem) {
  return {problem.out_type == Type::f16 ? 0x1p-25 : 0,
          unit_roundoff(problem.out_type) + 16 * unit_roundoff(accumulator_of(problem.type))};
}

}  // namespace

double unit_roundoff(Type type) {
  if (type == Type::i8 || type == Type::i32) return 0;
  if (is_16_bit(type)) return type == Type::f16 ? 0x1p-11 : 0x1p-8;
  return is_double(type) ? 0x1p-53 : 0x1p-24;
}

Bound random_bound(const Problem& problem, check::Rule rule, double alpha) {
  const bool two_sided = rule == check::Rule::two_sided;
  const double terms =
      1.0 * check::depth_of(problem) * (is_complex(problem.type) ? 2 : 1) * (two_sided ? 2 : 1);
  const double root = std::sqrt(terms);
  const double unit = unit_roundoff(accumulator_of(problem.type));
  if (rule >= check::Rule::solution) return {alpha * 16 * unit * (root + 4)};

  const double rounding = 8 * unit * (terms + 4);
  // Tensor cores truncate, and no product with a vector runs on them.
  const double truncation = is_vector(output_of(problem)) ? 0 : unit * terms * root / 2;
  double sum = rounding + truncation;
  if (problem.type == Type::tf32) sum += 0x1p-8 * root;
  if (problem.type == Type::e4m3) sum += 0x1p-11 * (terms + 4);
  constexpr double kSteepestGelu = 1.13;
  Bound bound = epilogue_bound(problem);
  bound.absolute += alpha * sum * (problem.activation == Activation::gelu ? kSteepestGelu : 1);
  return bound;
}

Bound exact_bound(const Problem& problem) {
  return problem.activation == Activation::gelu ? epilogue_bound(problem) : Bound{};
}

Bound sum_of_squares_bound(const Problem& problem, Bound others, bool of_integers) {
  const double terms = 1.0 * problem.k * (is_complex(problem.type) ? 2 : 1);
  const double unit = unit_roundoff(accumulator_of(problem.type));
  // A term is at most 4, and alpha with any scales at most 4 too.
  if (of_integers && 16 * (terms + 1) * unit <= 1) return others;
  Bound bound{others.absolute, epilogue_bound(problem).relative + unit * terms};
  if (problem.type == Type::tf32) bound.relative += 0x1p-9;
  if (problem.type == Type::e4m3) bound.relative += 0x1p-7;
  return bound;
}

}  // namespace tw
