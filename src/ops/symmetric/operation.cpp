#include "ops/symmetric/operation.hpp"

#include "ops/gemm/operation.hpp"
#include "problem/error.hpp"

namespace tw::symmetric {
namespace {

Set<Type> types_for(Structure structure) {
  return structure == Structure::hermitian ? Set{Type::c32, Type::c64} : kBlasTypes;
}

Operation product(Op op, std::string_view name, Structure structure) {
  using enum Access;
  return {.op = op,
          .name = name,
          .types = types_for(structure),
          .fields = {Field::m, Field::side, Field::uplo},
          .alpha = ScalarKind::any,
          .beta = ScalarKind::any,
          .operands = {{Slot::a, "A", read, square_on_side, structure},
                       {Slot::b, "B", read, m_by_n},
                       {Slot::c, "C", read, m_by_n},
                       {Slot::d, "D", written, m_by_n}},
          .multiply_adds = [](const Problem& p) { return 1.0 * p.m * p.n * square_on_side(p).rows; },
          .transpose = transpose_sides,
          .drop_product = [](Problem& p, Arguments& /*arguments*/) { gemm::keep_only_c(p, false); }};
}

Extent extent_of_factor(const Problem& p) { return stored_extent(p.trans_a, p.n, p.k); }

void require_mirroring(const Problem& p) {
  require(p.trans_a == Trans::n || p.trans_a == mirroring(p), "trans_a must be N or {} for {}",
          name(mirroring(p)), name(p.op));
}

bool transpose_update(Problem& p) {
  p.uplo = flipped(p.uplo);
  p.trans_a = p.trans_a == Trans::n ? mirroring(p) : Trans::n;
  return p.op == Op::her2k;  // which conjugates alpha
}

void drop_update(Problem& p, Arguments& /*arguments*/) {
  p.k = 0;
  // The Hermitian ones stay what they are, since they also clear the diagonal's imaginary parts.
  if (!is_hermitian(p)) gemm::keep_only_c(p, true);
}

Operation rank_k_update(Op op, std::string_view name, Structure structure) {
  using enum Access;
  const ScalarKind scalar = structure == Structure::hermitian ? ScalarKind::real : ScalarKind::any;
  return {.op = op,
          .name = name,
          .types = types_for(structure),
          .fields = {Field::k, Field::trans_a, Field::uplo},
          .alpha = scalar,
          .beta = scalar,
          .operands = {{Slot::a, "A", read, extent_of_factor},
                       {Slot::c, "C", read, n_by_n, structure},
                       {Slot::d, "D", written, n_by_n, structure}},
          .multiply_adds = [](const Problem& p) { return 0.5 * p.n * p.n * p.k; },
          .validate = require_mirroring,
          .transpose = transpose_update,
          .drop_product = drop_update};
}

Operation rank_2k_update(Op op, std::string_view name, Structure structure) {
  Operation update = rank_k_update(op, name, structure);
  update.alpha = ScalarKind::any;
  update.operands.insert(update.operands.begin() + 1, {Slot::b, "B", Access::read, extent_of_factor});
  update.multiply_adds = [](const Problem& p) { return 1.0 * p.n * p.n * p.k; };
  return update;
}

}  // namespace

std::vector<Operation> operations() {
  return {product(Op::symm, "symm", Structure::symmetric),
          product(Op::hemm, "hemm", Structure::hermitian),
          rank_k_update(Op::syrk, "syrk", Structure::symmetric),
          rank_k_update(Op::herk, "herk", Structure::hermitian),
          rank_2k_update(Op::syr2k, "syr2k", Structure::symmetric),
          rank_2k_update(Op::her2k, "her2k", Structure::hermitian)};
}

}  // namespace tw::symmetric
