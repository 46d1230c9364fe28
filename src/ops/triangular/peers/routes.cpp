#include "measure/peers/level3.hpp"

namespace tw::triangular {
namespace {

using namespace peers;

Contestant batched_solve(Cublas& cublas, const Problem& p) {
  void* const routine = cublas.symbol("cublas" + routine_of(p) + "Batched");
  const auto tables = std::make_shared<PointerTables>(cublas.device(), p);
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const Options o = cublas_options(p);
    const HostScalars scalars(p, arguments);
    cublas.call(routine, o.side, o.uplo, o.trans_a, o.diag, int(p.m), int(p.n), &scalars.alpha,
                tables->of(arguments, Slot::a), int(p.a.ld), tables->of(arguments, Slot::b), int(p.b.ld),
                int(p.batch));
  });
}

}  // namespace

Routes peer_routes(const Problem& p) {
  if (p.op == Op::trtri) return {};
  const auto form = [](const auto& x) {
    return flat(x.side, x.uplo, x.trans_a, x.diag, x.m, x.n, x.alpha, x.a, x.b);
  };
  // cuBLAS's TRMM has an output of its own.
  if (p.op == Op::trmm) return classic_routes(p, form, [=](const auto& x) { return flat(form(x), x.b); });

  Routes routes = classic_routes(p, form);
  if (p.batch == 1 && !p.indirect) return routes;
  routes.cublas = [p, loop = routes.cublas](Cublas& cublas) {
    std::vector<Contestant> found = loop ? loop(cublas) : std::vector<Contestant>{};
    found.push_back(batched_solve(cublas, p));
    return found;
  };
  return routes;
}

}  // namespace tw::triangular
