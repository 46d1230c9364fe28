// TRMM: B = alpha op(A) B. TRSM: B = alpha inverse(op(A)) B. Both take A on either side. TRTRI: A =
// inverse(A).
#include "ops/gemm/operation.hpp"

namespace tw::triangular {
namespace {

/// With an alpha of 0, B becomes 0 without being read.
void clear_b(Problem& problem, Arguments& arguments) {
  problem.c = problem.d = problem.b;
  arguments[Slot::c] = arguments[Slot::d] = arguments[Slot::b];
  arguments.beta = {0.0};
  gemm::keep_only_c(problem, false);
}

Operation applied_to_b(Op op, std::string_view name) {
  return {.op = op,
          .name = name,
          .fields = {Field::m, Field::trans_a, Field::side, Field::uplo, Field::diag},
          .alpha = ScalarKind::any,
          .operands = {{Slot::a, "A", Access::read, square_on_side, Structure::triangular},
                       {Slot::b, "B", Access::updated, m_by_n}},
          .multiply_adds = [](const Problem& p) { return 0.5 * p.m * p.n * square_on_side(p).rows; },
          .transpose = transpose_sides,
          .drop_product = clear_b};
}

}  // namespace

std::vector<Operation> operations() {
  return {applied_to_b(Op::trmm, "trmm"),
          applied_to_b(Op::trsm, "trsm"),
          {.op = Op::trtri,
           .name = "trtri",
           .fields = {Field::uplo, Field::diag},
           .operands = {{Slot::a, "A", Access::updated, n_by_n, Structure::triangular}},
           .multiply_adds = [](const Problem& p) { return 1.0 * p.n * p.n * p.n / 6; },
           .transpose = transpose_triangle}};
}

}  // namespace tw::triangular
