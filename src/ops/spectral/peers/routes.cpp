#include "ops/spectral/peers/routes.hpp"

namespace tw::spectral {

peers::Routes peer_routes(const Problem& p) {
  if (p.x.inc != 1) return {};
  return {.cusolver = [p](peers::Cusolver& solver) { return cusolver_routes(solver, p); },
          .lapack = [p](const SharedLibrary& library) { return std::vector{lapack_route(library, p)}; }};
}

}  // namespace tw::spectral
