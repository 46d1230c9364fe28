// GETRF: P A = L U, in place, with partial pivoting. GETRS: B = inverse(op(A)) B, and GETRI: B = inverse(A),
// from those factors. GESV: GETRF, then GETRS.
#include "problem/operation.hpp"

namespace tw::lu {
namespace {

double factoring(Index rows, Index columns) {
  const auto steps = static_cast<double>(std::min(rows, columns));
  return steps * (1.0 * rows * columns - steps * (rows + columns) / 2 + steps * steps / 3);
}
double solving(const Problem& p) { return 1.0 * p.m * p.m * p.n; }

/// For each row, counted from 1, the row that it was interchanged with.
Operand pivots(Access access) {
  const auto count = [](const Problem& p) { return Extent{p.op == Op::getrf ? std::min(p.m, p.n) : p.m, 1}; };
  const auto type = [](const Problem& p) { return p.wide_pivots ? Type::i64 : Type::i32; };
  return {Slot::pivots, "pivots", access, count, Structure::general, type};
}

}  // namespace

std::vector<Operation> operations() {
  using enum Access;
  const Operand b{Slot::b, "B", updated, m_by_n};
  return {{.op = Op::getrf,
           .name = "getrf",
           .fields = {Field::m, Field::wide_pivots},
           .operands = {{Slot::a, "A", updated, m_by_n}, pivots(written), info_operand()},
           .multiply_adds = [](const Problem& p) { return factoring(p.m, p.n); }},
          {.op = Op::getrs,
           .name = "getrs",
           .fields = {Field::m, Field::trans_a, Field::wide_pivots},
           .operands = {{Slot::a, "A", read, square_on_side}, b, pivots(read)},
           .multiply_adds = solving},
          {.op = Op::getri,
           .name = "getri",
           .fields = {Field::wide_pivots},
           .operands =
               {{Slot::a, "A", read, n_by_n}, {Slot::b, "B", written, n_by_n}, pivots(read), info_operand()},
           .multiply_adds = [](const Problem& p) { return 2 * factoring(p.n, p.n); }},
          {.op = Op::gesv,
           .name = "gesv",
           .fields = {Field::m, Field::wide_pivots},
           .operands = {{Slot::a, "A", updated, square_on_side}, b, pivots(written), info_operand()},
           .multiply_adds = [](const Problem& p) { return factoring(p.m, p.m) + solving(p); },
           .parts = [](const Problem& p) { return factor_then_solve(p, Op::getrf, Op::getrs); }}};
}

}  // namespace tw::lu
