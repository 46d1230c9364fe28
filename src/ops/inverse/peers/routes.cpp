#include "measure/peers/cusolver.hpp"

namespace tw::inverse {

peers::Routes peer_routes(const Problem& p) {
  using namespace peers;
  return {.cusolver = [p](Cusolver& solver) {
    Cublas& cublas = solver.cublas();
    void* const routine = cublas.symbol("cublas" + routine_of(p) + "Batched");
    const auto tables = std::make_shared<PointerTables>(cublas.device(), p);
    return std::vector{cublas.on_stream([=, &cublas](const Arguments& arguments) {
      cublas.call(routine, int(p.n), tables->of(arguments, Slot::a), int(p.a.ld),
                  tables->of(arguments, Slot::b), int(p.b.ld), pointer_at(p, arguments, Slot::info),
                  int(p.batch));
    })};
  }};
}

}  // namespace tw::inverse
