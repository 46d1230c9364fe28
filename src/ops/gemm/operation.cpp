#include "ops/gemm/operation.hpp"

namespace tw::gemm {
namespace {

Extent extent_of_a(const Problem& p) { return stored_extent(p.trans_a, p.m, p.k); }
Extent extent_of_b(const Problem& p) { return stored_extent(p.trans_b, p.k, p.n); }
Extent extent_of_bias(const Problem& p) { return p.bias ? Extent{p.m, 1} : Extent{}; }
Extent extent_of_scale(const Problem& p) { return p.type == Type::e4m3 ? Extent{1, 1} : Extent{}; }
Type output_type(const Problem& p) { return p.out_type; }
Type scale_type(const Problem& /*p*/) { return Type::f32; }

/// The transpose of A B is the product of the transposes, in the other order.
bool swap_factors(Problem& p) {
  std::swap(p.m, p.n);
  std::swap(p.trans_a, p.trans_b);
  p.uplo = flipped(p.uplo);
  return true;
}

}  // namespace

void keep_only_c(Problem& problem, bool triangle) {
  problem.op = triangle ? Op::gemmt : Op::gemm;
  problem.k = 0;
}

std::vector<Operation> operations() {
  using enum Access;
  using enum Structure;
  const Operand a{Slot::a, "A", read, extent_of_a};
  const Operand b{Slot::b, "B", read, extent_of_b};
  const Operand scale_a{Slot::scale_a, "scale_a", read, extent_of_scale, general, scale_type, true};
  const Operand scale_b{Slot::scale_b, "scale_b", read, extent_of_scale, general, scale_type, true};
  const auto drop_product = [](Problem& p, Arguments& /*arguments*/) { p.k = 0; };
  return {{.op = Op::gemm,
           .name = "gemm",
           .types = kInputTypes,
           .fields = {Field::m, Field::k, Field::trans_a, Field::trans_b, Field::separate_d, Field::epilogue,
                      Field::math, Field::gram, Field::batch_invariant},
           .alpha = ScalarKind::any,
           .beta = ScalarKind::any,
           .operands = {a,
                        b,
                        {Slot::c, "C", read, m_by_n, general, output_type},
                        {Slot::d, "D", written, m_by_n, general, output_type},
                        {Slot::bias, "the bias", read, extent_of_bias, general, output_type, true},
                        scale_a,
                        scale_b},
           .multiply_adds = [](const Problem& p) { return 1.0 * p.m * p.n * p.k; },
           .transpose = swap_factors,
           .drop_product = drop_product},
          {.op = Op::gemmt,
           .name = "gemmt",
           .types = kInputTypes,
           .fields = {Field::k, Field::trans_a, Field::trans_b, Field::uplo},
           .alpha = ScalarKind::any,
           .beta = ScalarKind::any,
           .operands = {a,
                        b,
                        {Slot::c, "C", read, n_by_n, triangular, output_type},
                        {Slot::d, "D", written, n_by_n, triangular, output_type},
                        scale_a,
                        scale_b},
           .multiply_adds = [](const Problem& p) { return 0.5 * p.n * p.n * p.k; },
           .transpose = swap_factors,
           .drop_product = drop_product}};
}

}  // namespace tw::gemm
