#include "measure/peers/lapack.hpp"

namespace tw::qr {
namespace {

using namespace peers;

/// `Sorgqr`, but `Cungqr`.
std::string qr_routine_of(const Problem& p) {
  std::string routine = routine_of(p);
  return is_complex(p.type) && p.op != Op::geqrf ? routine.replace(1, 2, "un") : routine;
}

/// Calls `use` with the arguments that cuSOLVER's typed routines and their `_bufferSize` have in common.
void with_cusolver_arguments(const Entry& x, const auto& use) {
  constexpr int kLeft = 0;
  const Problem& p = x.p;
  if (p.op == Op::geqrf) return use(int(p.m), int(p.n), x[Slot::a], int(p.a.ld));
  if (p.op == Op::orgqr) return use(int(p.m), int(p.n), int(p.k), x[Slot::a], int(p.a.ld), x[Slot::x]);
  use(kLeft, int(p.trans_a), int(p.m), int(p.n), int(p.k), x[Slot::a], int(p.a.ld), x[Slot::x], x[Slot::b],
      int(p.b.ld));
}

Contestant typed_route(Cusolver& solver, const Problem& p) {
  const std::string name = "cusolverDn" + qr_routine_of(p);
  int elements = 0;
  with_cusolver_arguments({p, Arguments{}}, [&](auto... common) {
    solver.call(solver.symbol(name + "_bufferSize"), common..., &elements);
  });
  const Buffer work = solver.device().allocate(Index{elements} * size_of(p.type) + 1);
  const Buffer info = solver.device().allocate(sizeof(int));
  return cusolver_loop(solver, p, [=, &solver, routine = solver.symbol(name)](const Entry& x) {
    with_cusolver_arguments(x, [&](auto... common) {
      if (p.op == Op::geqrf)
        return solver.call(routine, common..., x[Slot::x], work.get(), elements, info.get());
      solver.call(routine, common..., work.get(), elements, info.get());
    });
  });
}

Contestant xgeqrf_route(Cusolver& solver, const Problem& p) {
  const int type = cuda_type(p.type);
  const auto work = std::make_shared<Workspaces>(solver.device(), [&](auto... sizes) {
    solver.call(solver.symbol("cusolverDnXgeqrf_bufferSize"), solver.parameters(), p.m, p.n, type, nullptr,
                p.a.ld, type, nullptr, type, sizes...);
  });
  const Buffer info = solver.device().allocate(sizeof(int));
  return cusolver_loop(solver, p, [=, &solver, routine = solver.symbol("cusolverDnXgeqrf")](const Entry& x) {
    solver.call(routine, solver.parameters(), p.m, p.n, type, x[Slot::a], p.a.ld, type, x[Slot::x], type,
                work->device.get(), work->device_bytes, work->host.data(), work->host.size(), info.get());
  });
}

Contestant batched_route(Cublas& cublas, const Problem& p) {
  void* const routine = cublas.symbol("cublas" + routine_of(p) + "Batched");
  const auto tables = std::make_shared<PointerTables>(cublas.device(), p);
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    int info = 0;
    cublas.call(routine, int(p.m), int(p.n), tables->of(arguments, Slot::a), int(p.a.ld),
                tables->of(arguments, Slot::x), &info, int(p.batch));
  });
}

std::vector<Contestant> device_routes(Cusolver& solver, const Problem& p) {
  // Only GEQRF has a batched routine, and from order 256 on a loop may beat it.
  constexpr Index kLongestQrLoop = 2000;
  const bool is_long = p.batch > kLongestQrLoop || (p.op == Op::geqrf && p.batch > kLongestLoop && p.m < 256);
  std::vector<Contestant> routes;
  if (!p.indirect && !is_long) {
    routes.push_back(typed_route(solver, p));
    if (p.op == Op::geqrf) routes.push_back(xgeqrf_route(solver, p));
  }
  if (p.op == Op::geqrf && can_batch(p)) routes.push_back(batched_route(solver.cublas(), p));
  return routes;
}

Contestant lapack_route(const SharedLibrary& library, const Problem& p) {
  // What the routines ask for: blocks of up to 64 columns, and in ORMQR one triangle of that order.
  constexpr Index kBlock = 64;
  const int elements = static_cast<int>(std::min((p.n + kBlock + 1) * kBlock, kMaxSize));
  const auto memory = std::make_shared<std::vector<std::byte>>(Index{elements} * size_of(p.type));
  void* const routine = library.get<void>((lowercase(qr_routine_of(p)) + "_").c_str());
  const auto call = [=](const Entry& x) {
    const int m = int(p.m), n = int(p.n), k = int(p.k), lda = int(p.a.ld), ldb = int(p.b.ld);
    void* const work = memory->data();
    int info = 0;
    if (p.op == Op::geqrf)
      return call_fortran(routine, m, n, x[Slot::a], lda, x[Slot::x], work, elements, &info);
    if (p.op == Op::orgqr)
      return call_fortran(routine, m, n, k, x[Slot::a], lda, x[Slot::x], work, elements, &info);
    // Both letters have a hidden length.
    call_c<void>(routine, "L", name(p.trans_a).data(), &m, &n, &k, x[Slot::a], p.k == 0 ? &m : &lda,
                 x[Slot::x], x[Slot::b], &ldb, work, &elements, &info, std::size_t{1}, std::size_t{1});
  };
  return {[=](const Arguments& arguments, const Submission& /*submission*/) {
            for (Index entry = 0; entry < p.batch; ++entry) call({p, arguments, entry});
          },
          true};
}

}  // namespace

Routes peer_routes(const Problem& p) {
  if (p.x.inc != 1) return {};
  return {.cusolver = [p](Cusolver& solver) { return device_routes(solver, p); },
          .lapack = [p](const SharedLibrary& library) { return std::vector{lapack_route(library, p)}; }};
}

}  // namespace tw::qr
