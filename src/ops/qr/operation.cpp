// GEQRF: A = Q R, in place, with Q = H(1) ... H(k) and H = I - tau v v'. ORGQR forms Q, and ORMQR applies it.
#include "ops/qr/operation.hpp"

#include "problem/error.hpp"

namespace tw::qr {
namespace {

/// For reflectors that each skip the columns of those before them.
double factoring(const Problem& p) {
  const auto k = static_cast<double>(reflectors_of(p));
  return 2 * k * (1.0 * p.m * p.n - k * (p.m + p.n) / 2 + k * k / 3);
}

Operand tau(Access access) {
  return {Slot::x, "tau", access, [](const Problem& p) { return Extent{1, reflectors_of(p)}; }};
}

void validate(const Problem& p) {
  require(p.x.inc > 0, "incx is {}, but must be positive in {}", p.x.inc, name(p.op));
  require(p.op != Op::orgqr || p.n <= p.m, "n is {}, but orgqr needs at most m, {}", p.n, p.m);
  const Index most = p.op == Op::orgqr ? p.n : p.m;
  require(p.k <= most, "k is {}, but {} needs at most {} reflectors here", p.k, name(p.op), most);
  require(p.trans_a != Trans::t || !is_complex(p.type), "trans_a is T, but a complex ormqr takes N or C");
}

}  // namespace

std::vector<Operation> operations() {
  using enum Access;
  const Operand a{Slot::a, "A", updated, m_by_n};
  const Operand reflectors{Slot::a, "A", read, [](const Problem& p) { return Extent{p.m, p.k}; }};
  return {{.op = Op::geqrf,
           .name = "geqrf",
           .fields = {Field::m},
           .operands = {a, tau(written)},
           .multiply_adds = factoring,
           .validate = validate},
          {.op = Op::orgqr,
           .name = "orgqr",
           .fields = {Field::m, Field::k},
           .operands = {a, tau(read)},
           .multiply_adds = factoring,
           .validate = validate},
          {.op = Op::ormqr,
           .name = "ormqr",
           .fields = {Field::m, Field::k, Field::trans_a},
           .operands = {reflectors, {Slot::b, "B", updated, m_by_n}, tau(read)},
           .multiply_adds = [](const Problem& p) { return 1.0 * p.n * p.k * (2 * p.m - p.k); },
           .validate = validate}};
}

}  // namespace tw::qr
