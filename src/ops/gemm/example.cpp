#include "ops/gemm/example.hpp"

#include <numbers>

#include "ops/gemm/operation.hpp"

namespace tw::gemm {
namespace {

constexpr double kScaleA = 2;
constexpr double kScaleB = -0.25;

double activated(Activation activation, double v) {
  if (activation == Activation::relu) return std::max(v, 0.0);
  return v * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v))) / 2;
}

/// A few roundings of the output type.
double gelu_tolerance(Type type) {
  if (is_16_bit(type)) return type == Type::bf16 ? 0x1p-6 : 0x1p-9;
  return is_double(type) ? 0x1p-44 : 0x1p-17;
}

/// op(A), and the transpose of op(B).
std::pair<Elements, Elements> factors_of(const Problem& p, Index entry) {
  const Elements rows = repeating_rows(p, Slot::a, entry);
  if (!p.gram) return {widened(p, rows), repeating_rows(p, Slot::b, entry)};
  // Single precision cannot hold this number's square.
  const double scale = is_double(p.type) ? 0x1p13 + 1 : 1;
  const Elements left = [rows, scale](Index row, Index column) { return rows(row, column) * scale; };
  return {left, transposed(transposed(transposed(left, p.trans_a), p.trans_b))};
}

/// The same product from factors that are too small to be split.
Example with_tiny_factors(Example example) {
  constexpr double kScale = 0x1p-56;
  example.before = [before = example.before](Slot slot, Index i, Index j) {
    return before(slot, i, j) * (slot == Slot::a || slot == Slot::b ? kScale : 1);
  };
  example.alpha /= kScale * kScale;
  return example;
}

}  // namespace

Elements small_numbers(const Problem& problem, Slot slot, Index entry) {
  const std::uint64_t seed = entry * kSlotCount + static_cast<std::uint64_t>(slot);
  return [seed, complex = is_complex(problem.type)](Index row, Index column) {
    constexpr double kValues[] = {-2, -1, 1, 2};
    const std::uint64_t bits = noise(seed, row * 0x10001 + column * 0x101010101);
    return Number(kValues[bits % 4], complex ? kValues[bits / 4 % 4] : 0);
  };
}

Elements repeating_rows(const Problem& problem, Slot slot, Index entry) {
  return [all = small_numbers(problem, slot, entry)](Index row, Index column) {
    return all(row % kPeriod, column);
  };
}

Elements widened(const Problem& problem, Elements matrix) {
  if (!is_double(problem.type)) return matrix;
  return [matrix = std::move(matrix)](Index row, Index column) { return matrix(row, column) * (0x1p26 + 1); };
}

Elements transposed(Elements matrix, Trans trans) {
  if (trans == Trans::n) return matrix;
  return [matrix = std::move(matrix), trans](Index i, Index j) {
    return trans == Trans::c ? std::conj(matrix(j, i)) : matrix(j, i);
  };
}

Elements row_products(const Elements& left, Index rows, const Elements& right, Index depth) {
  std::vector<std::array<Number, kPeriod>> sums(rows);
  for (Index p = 0; p < depth; ++p) {
    std::array<Number, kPeriod> factors;
    for (Index j = 0; j < kPeriod; ++j) factors[j] = right(j, p);
    for (Index i = 0; i < rows; ++i) {
      const Number element = left(i, p);
      for (Index j = 0; element != 0.0 && j < kPeriod; ++j) sums[i][j] += element * factors[j];
    }
  }
  return [sums = std::move(sums), rows](Index i, Index j) { return sums[i % rows][j % kPeriod]; };
}

SidedProduct sided_product(const Problem& problem, const Elements& square, Index entry) {
  const Index order = square_on_side(problem).rows;
  const Elements rows = widened(problem, repeating_rows(problem, Slot::b, entry));
  if (problem.side == Side::left) return {transposed(rows), row_products(square, order, rows, order)};
  return {rows, transposed(row_products(transposed(square), order, rows, order))};
}

Example with_scalars(const Problem& problem) {
  Example example{.alpha = {-2, is_complex(alpha_type(problem)) ? 1.0 : 0.0}};
  if (problem.reads_c) example.beta = {3, is_complex(beta_type(problem)) ? -1.0 : 0.0};
  return example;
}

Example example(const Problem& p, Index entry) {
  const auto [left, right] = factors_of(p, entry);
  const Elements c = small_numbers(p, Slot::c, entry);
  const Elements bias = small_numbers(p, Slot::bias, 0);

  Example example = with_scalars(p);
  if (p.activation == Activation::gelu) {
    // Many results should lie where the curve bends.
    example.alpha /= is_double(p.type) ? 0x1p32 : 0x1p6;
    example.tolerance = gelu_tolerance(p.out_type);
  }
  example.before = [a = transposed(left, p.trans_a), b = transposed(transposed(right), p.trans_b), c, bias](
                       Slot slot, Index i, Index j) -> Number {
    if (slot == Slot::a) return a(i, j);
    if (slot == Slot::b) return b(i, j);
    if (slot == Slot::c) return c(i, j);
    if (slot == Slot::bias) return bias(i, 0);
    return slot == Slot::scale_a ? kScaleA : kScaleB;
  };
  const Number alpha = example.alpha * (p.type == Type::e4m3 ? kScaleA * kScaleB : 1);
  example.after = [p, alpha, beta = example.beta, product = row_products(left, kPeriod, right, p.k), c, bias](
                      Slot /*slot*/, Index i, Index j) -> Number {
    const Number sum = alpha * product(i, j) + beta * c(i, j) + (p.bias ? bias(i, 0) : 0);
    return p.activation == Activation::none ? sum : activated(p.activation, sum.real());
  };
  if (may_split(p)) example.twin = [example] { return with_tiny_factors(example); };
  return example;
}

}  // namespace tw::gemm
