#include "measure/peers/level3.hpp"

namespace tw::symmetric {

peers::Routes peer_routes(const Problem& p) {
  using peers::classic_routes;
  using peers::flat;
  switch (p.op) {
    case Op::syrk:
      return classic_routes(
          p, [](const auto& x) { return flat(x.uplo, x.trans_a, x.n, x.k, x.alpha, x.a, x.beta, x.c); });
    case Op::herk:
      return classic_routes(p, [](const auto& x) {
        return flat(x.uplo, x.trans_a, x.n, x.k, x.real_alpha, x.a, x.real_beta, x.c);
      });
    case Op::syr2k:
      return classic_routes(
          p, [](const auto& x) { return flat(x.uplo, x.trans_a, x.n, x.k, x.alpha, x.a, x.b, x.beta, x.c); });
    case Op::her2k:
      return classic_routes(p, [](const auto& x) {
        return flat(x.uplo, x.trans_a, x.n, x.k, x.alpha, x.a, x.b, x.real_beta, x.c);
      });
    default:
      return classic_routes(
          p, [](const auto& x) { return flat(x.side, x.uplo, x.m, x.n, x.alpha, x.a, x.b, x.beta, x.c); });
  }
}

}  // namespace tw::symmetric
