// SYEV: A = Z diag(values) Z', for a symmetric or Hermitian A. GESVD: A = U diag(values) V'.
#include "problem/operation.hpp"
#include "problem/error.hpp"

namespace tw::spectral {
namespace {

Index order_of(const Problem& p) { return std::min(p.m, p.n); }

/// Of the singular vectors that have this length.
Extent vectors_extent(const Problem& p, Index length) {
  if (p.vectors == Vectors::none || order_of(p) == 0) return {};
  return {length, p.vectors == Vectors::full ? length : order_of(p)};
}

Extent right_extent(const Problem& p) {
  const Extent v = vectors_extent(p, p.n);
  return p.trans_b == Trans::n ? Extent{v.columns, v.rows} : v;
}

void validate(const Problem& p) {
  require(p.x.inc > 0, "incx is {}, but must be positive in {}", p.x.inc, name(p.op));
  require(p.trans_b != Trans::t || !is_complex(p.type), "trans_b is T, but a complex gesvd takes N or C");
}

/// The reduction to tridiagonal or bidiagonal form, divide and conquer, and the way back.
double multiply_adds(const Problem& p) {
  const auto n = static_cast<double>(order_of(p));
  const auto m = static_cast<double>(std::max(p.m, p.n));
  const bool has_vectors = p.vectors != Vectors::none;
  if (p.op == Op::syev) return n * n * n * (has_vectors ? 7.0 : 2.0) / 3;
  const double columns = p.vectors == Vectors::full ? m : n;
  return 2 * n * n * (m - n / 3) + (has_vectors ? n * columns * (2 * m - n) + 7 * n * n * n / 3 : 0);
}

/// A copy of A and the squares of divide and conquer. An oblong A also has its long vectors, and its R.
Index workspace(const Problem& p) {
  const double order = static_cast<double>(order_of(p)) + 4;
  const double length = static_cast<double>(std::max(p.m, p.n)) + 4;
  const bool has_vectors = p.vectors != Vectors::none;
  const double squares = p.op == Op::syev ? (has_vectors ? 4 : 1) : (has_vectors ? 9 : 2);
  double elements = (squares * order + 32) * order;
  if (p.m != p.n) elements += length * (order + 4) + (has_vectors ? 3 : 1) * order * order;
  if (p.m < p.n && has_vectors) elements += length * (p.vectors == Vectors::full ? length : order);
  return kMiB + static_cast<Index>(std::min(elements * size_of(p.type) * p.batch, 0x1p56));
}

}  // namespace

std::vector<Operation> operations() {
  using enum Access;
  // SYEV reads one triangle of A, but its vectors fill both.
  const Operand a{Slot::a, "A", updated, m_by_n};
  const Operand values{Slot::x,
                       "values",
                       written,
                       [](const Problem& p) {
                         return Extent{1, order_of(p)};
                       },
                       Structure::general,
                       [](const Problem& p) { return real_of(p.type); }};
  const Operand left{Slot::b, "U", written, [](const Problem& p) { return vectors_extent(p, p.m); }};
  return {{.op = Op::syev,
           .name = "syev",
           .fields = {Field::uplo, Field::vectors},
           .operands = {a, values, info_operand()},
           .multiply_adds = multiply_adds,
           .validate = validate,
           .workspace = workspace},
          {.op = Op::gesvd,
           .name = "gesvd",
           .fields = {Field::m, Field::trans_b, Field::separate_d, Field::vectors},
           .operands = {a, values, left, {Slot::d, "V", written, right_extent}, info_operand()},
           .multiply_adds = multiply_adds,
           .validate = validate,
           .workspace = workspace}};
}

}  // namespace tw::spectral
