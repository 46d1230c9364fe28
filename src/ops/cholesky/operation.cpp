// POTRF: A = L L' or U' U, in place, for a positive definite A. POTRS: B = inverse(A) B, from that factor.
// POSV: both.
#include "problem/operation.hpp"

namespace tw::cholesky {
namespace {

double factoring(Index order) { return 1.0 * order * order * order / 6; }
double solving(const Problem& p) { return 1.0 * p.m * p.m * p.n; }

}  // namespace

std::vector<Operation> operations() {
  using enum Access;
  const Operand b{Slot::b, "B", updated, m_by_n};
  return {{.op = Op::potrf,
           .name = "potrf",
           .fields = {Field::uplo},
           .operands = {{Slot::a, "A", updated, n_by_n, Structure::hermitian}, info_operand()},
           .multiply_adds = [](const Problem& p) { return factoring(p.n); },
           .transpose = transpose_triangle},
          {.op = Op::potrs,
           .name = "potrs",
           .fields = {Field::m, Field::uplo},
           .operands = {{Slot::a, "A", read, square_on_side, Structure::triangular}, b},
           .multiply_adds = solving},
          {.op = Op::posv,
           .name = "posv",
           .fields = {Field::m, Field::uplo},
           .operands = {{Slot::a, "A", updated, square_on_side, Structure::hermitian}, b, info_operand()},
           .multiply_adds = [](const Problem& p) { return factoring(p.m) + solving(p); },
           .parts = [](const Problem& p) { return factor_then_solve(p, Op::potrf, Op::potrs); }}};
}

}  // namespace tw::cholesky
