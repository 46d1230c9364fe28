#include "measure/peers/lapack.hpp"

namespace tw::cholesky {
namespace {

using namespace peers;

std::vector<Contestant> factor_routes(Cusolver& solver, const Problem& p) {
  const int uplo = static_cast<int>(p.uplo);
  const int type = cuda_type(p.type);
  std::vector<Contestant> routes;
  if (can_loop(p)) {
    const auto work = std::make_shared<Workspaces>(solver.device(), [&](auto... sizes) {
      solver.call(solver.symbol("cusolverDnXpotrf_bufferSize"), solver.parameters(), uplo, p.n, type, nullptr,
                  p.a.ld, type, sizes...);
    });
    routes.push_back(
        cusolver_loop(solver, p, [=, &solver, routine = solver.symbol("cusolverDnXpotrf")](const Entry& x) {
          solver.call(routine, solver.parameters(), uplo, p.n, type, x[Slot::a], p.a.ld, type,
                      work->device.get(), work->device_bytes, work->host.data(), work->host.size(),
                      x[Slot::info]);
        }));
    const std::string typed = "cusolverDn" + routine_of(p);
    int elements = 0;
    solver.call(solver.symbol(typed + "_bufferSize"), uplo, int(p.n), nullptr, int(p.a.ld), &elements);
    const Buffer workspace = solver.device().allocate(Index{elements} * size_of(p.type) + 1);
    routes.push_back(cusolver_loop(solver, p, [=, &solver, routine = solver.symbol(typed)](const Entry& x) {
      solver.call(routine, uplo, int(p.n), x[Slot::a], int(p.a.ld), workspace.get(), elements, x[Slot::info]);
    }));
  }
  if (!can_batch(p)) return routes;
  const auto tables = std::make_shared<PointerTables>(solver.device(), p);
  void* const routine = solver.symbol("cusolverDn" + routine_of(p) + "Batched");
  routes.push_back(solver.on_stream([=, &solver](const Arguments& arguments) {
    solver.call(routine, uplo, int(p.n), tables->of(arguments, Slot::a), int(p.a.ld),
                pointer_at(p, arguments, Slot::info), int(p.batch));
  }));
  return routes;
}

/// cuSOLVER's batched solve takes one right-hand side, so programs with more call cuBLAS's TRSM twice.
Contestant two_batched_solves(Cublas& cublas, const Problem& p) {
  Problem trsm = p;
  trsm.op = Op::trsm;
  void* const routine = cublas.symbol("cublas" + routine_of(trsm) + "Batched");
  const auto tables = std::make_shared<PointerTables>(cublas.device(), p);
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    for (const bool is_first : {true, false}) {
      const Trans trans = is_first == (p.uplo == Uplo::lower) ? Trans::n : Trans::c;
      cublas.call(routine, int(Side::left), int(p.uplo), int(trans), int(Diag::non_unit), int(p.m), int(p.n),
                  &scalars.alpha, tables->of(arguments, Slot::a), int(p.a.ld), tables->of(arguments, Slot::b),
                  int(p.b.ld), int(p.batch));
    }
  });
}

std::vector<Contestant> solve_routes(Cusolver& solver, const Problem& p) {
  const int uplo = static_cast<int>(p.uplo);
  const int type = cuda_type(p.type);
  const Buffer info = solver.device().allocate(sizeof(int));
  std::vector<Contestant> routes;
  if (can_loop(p)) {
    routes.push_back(
        cusolver_loop(solver, p, [=, &solver, routine = solver.symbol("cusolverDnXpotrs")](const Entry& x) {
          solver.call(routine, solver.parameters(), uplo, p.m, p.n, type, x[Slot::a], p.a.ld, type,
                      x[Slot::b], p.b.ld, info.get());
        }));
    routes.push_back(cusolver_loop(
        solver, p, [=, &solver, routine = solver.symbol("cusolverDn" + routine_of(p))](const Entry& x) {
          solver.call(routine, uplo, int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::b], int(p.b.ld),
                      info.get());
        }));
  }
  if (!can_batch(p)) return routes;
  routes.push_back(two_batched_solves(solver.cublas(), p));
  if (p.n > 1) return routes;
  const auto tables = std::make_shared<PointerTables>(solver.device(), p);
  void* const routine = solver.symbol("cusolverDn" + routine_of(p) + "Batched");
  routes.push_back(solver.on_stream([=, &solver](const Arguments& arguments) {
    solver.call(routine, uplo, int(p.m), 1, tables->of(arguments, Slot::a), int(p.a.ld),
                tables->of(arguments, Slot::b), int(p.b.ld), info.get(), int(p.batch));
  }));
  return routes;
}

void call_lapack(void* routine, const Entry& x) {
  const Problem& p = x.p;
  const char uplo = name(p.uplo)[0];
  int unused_info = 0;
  void* const info = p.op == Op::potrs ? &unused_info : x[Slot::info];
  if (p.op == Op::potrf) return call_fortran(routine, uplo, int(p.n), x[Slot::a], int(p.a.ld), info);
  call_fortran(routine, uplo, int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::b], int(p.b.ld), info);
}

}  // namespace

Routes peer_routes(const Problem& p) {
  Routes routes;
  routes.lapack = [p](const SharedLibrary& library) {
    return std::vector{lapack_loop(library, p, call_lapack)};
  };
  if (p.op == Op::potrf) routes.cusolver = [p](Cusolver& solver) { return factor_routes(solver, p); };
  if (p.op == Op::potrs) routes.cusolver = [p](Cusolver& solver) { return solve_routes(solver, p); };
  return routes;
}

}  // namespace tw::cholesky
