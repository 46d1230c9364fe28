// MATINV: B = inverse(A) for small matrices, as in cuBLAS. Unlike GETRF and GETRI in turn, it leaves A alone.
#include "problem/operation.hpp"
#include "problem/error.hpp"

namespace tw::inverse {
namespace {

void require_small(const Problem& p) {
  constexpr Index kLargestOrder = 32;
  require(p.n <= kLargestOrder, "n is {}, but matinv takes at most {}: use getrf and getri", p.n,
          kLargestOrder);
}

/// They work on a dense copy of A.
std::vector<Problem> parts_of(const Problem& p) {
  const Problem factor{.op = Op::getrf, .type = p.type, .m = p.n, .n = p.n, .batch = p.batch};
  const Problem invert{
      .op = Op::getri, .type = p.type, .n = p.n, .batch = p.batch, .b = p.b, .indirect = p.indirect};
  return {normalized(factor), normalized(invert)};
}

}  // namespace

std::vector<Operation> operations() {
  using enum Access;
  return {{.op = Op::matinv,
           .name = "matinv",
           .operands = {{Slot::a, "A", read, n_by_n}, {Slot::b, "B", written, n_by_n}, info_operand()},
           .multiply_adds = [](const Problem& p) { return 1.0 * p.n * p.n * p.n; },
           .validate = require_small,
           .parts = parts_of}};
}

}  // namespace tw::inverse
