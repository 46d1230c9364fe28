#include "measure/peers/lapack.hpp"
#include "problem/host_matrix.hpp"

namespace tw::lu {
namespace {

using namespace peers;

/// cuSOLVER has a routine for each width of pivots, and they differ in speed. Each gets pivots of its own
/// width.
std::vector<Contestant> single_factor_routes(Cusolver& solver, const Problem& p) {
  const int type = cuda_type(p.type);
  const Buffer other_pivots = solver.device().allocate(sizeof(Index) * p.n + 1);
  const auto pivots = [=](const Entry& x, bool wide) {
    return wide == p.wide_pivots ? x[Slot::pivots] : other_pivots.get();
  };

  const std::string routine = "cusolverDn" + routine_of(p);
  int elements = 0;
  solver.call(solver.symbol(routine + "_bufferSize"), int(p.m), int(p.n), nullptr, int(p.a.ld), &elements);
  const Buffer workspace = solver.device().allocate(Index{elements} * size_of(p.type) + 1);
  const auto work = std::make_shared<Workspaces>(solver.device(), [&](auto... sizes) {
    solver.call(solver.symbol("cusolverDnXgetrf_bufferSize"), solver.parameters(), p.m, p.n, type, nullptr,
                p.a.ld, type, sizes...);
  });
  return {cusolver_loop(solver, p,
                        [=, &solver, narrow = solver.symbol(routine)](const Entry& x) {
                          solver.call(narrow, int(p.m), int(p.n), x[Slot::a], int(p.a.ld), workspace.get(),
                                      pivots(x, false), x[Slot::info]);
                        }),
          cusolver_loop(solver, p, [=, &solver, wide = solver.symbol("cusolverDnXgetrf")](const Entry& x) {
            solver.call(wide, solver.parameters(), p.m, p.n, type, x[Slot::a], p.a.ld, pivots(x, true), type,
                        work->device.get(), work->device_bytes, work->host.data(), work->host.size(),
                        x[Slot::info]);
          })};
}

std::function<void(const Entry&)> single_solve(Cusolver& solver, Problem p) {
  p.op = Op::getrs;
  void* const routine = solver.symbol(p.wide_pivots ? "cusolverDnXgetrs" : "cusolverDn" + routine_of(p));
  return
      [=, &solver, type = cuda_type(p.type), info = solver.device().allocate(sizeof(int))](const Entry& x) {
        if (p.wide_pivots) {
          solver.call(routine, solver.parameters(), int(p.trans_a), p.m, p.n, type, x[Slot::a], p.a.ld,
                      x[Slot::pivots], type, x[Slot::b], p.b.ld, info.get());
        } else {
          solver.call(routine, int(p.trans_a), int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::pivots],
                      x[Slot::b], int(p.b.ld), info.get());
        }
      };
}

/// cuSOLVER has no inverse, so programs solve with the identity. GEAM copies that into B.
Contestant single_inverse(Cusolver& solver, const Problem& p) {
  std::vector<std::byte> bytes(p.n * p.n * size_of(p.type));
  for (Index i = 0; i < p.n; ++i) HostMatrix{bytes.data(), p.type, {p.n, p.n}, p.n}.set(i, i, 1);
  const Buffer identity = solver.device().allocate(std::ssize(bytes));
  solver.device().create_stream()->upload({identity.get()}, bytes.data(), std::ssize(bytes));

  Cublas& cublas = solver.cublas();
  void* const add = cublas.symbol("cublas" + routine_of(p).substr(0, 1) + "geam");
  const Contestant start = cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    for (Index entry = 0; entry < p.batch; ++entry) {
      cublas.call(add, 0, 0, int(p.n), int(p.n), &scalars.alpha, identity.get(), int(p.n), &scalars.beta,
                  identity.get(), int(p.n), pointer_at(p, arguments, Slot::b, entry), int(p.b.ld));
    }
  });
  return {[start, solve = cusolver_loop(solver, p, single_solve(solver, p))](const Arguments& arguments,
                                                                             const Submission& submission) {
    start.run(arguments, submission);
    solve.run(arguments, submission);
  }};
}

Contestant batched(Cublas& cublas, const Problem& p) {
  void* const routine = cublas.symbol("cublas" + routine_of(p) + "Batched");
  const auto tables = std::make_shared<PointerTables>(cublas.device(), p);
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const Entry x{p, arguments};
    const void* const a = tables->of(arguments, Slot::a);
    if (p.op == Op::getrf)
      return cublas.call(routine, int(p.n), a, int(p.a.ld), x[Slot::pivots], x[Slot::info], int(p.batch));
    const void* const b = tables->of(arguments, Slot::b);
    if (p.op == Op::getri)
      return cublas.call(routine, int(p.n), a, int(p.a.ld), x[Slot::pivots], b, int(p.b.ld), x[Slot::info],
                         int(p.batch));
    int info = 0;
    cublas.call(routine, int(p.trans_a), int(p.m), int(p.n), a, int(p.a.ld), x[Slot::pivots], b, int(p.b.ld),
                &info, int(p.batch));
  });
}

std::vector<Contestant> device_routes(Cusolver& solver, const Problem& p) {
  std::vector<Contestant> routes;
  if (can_loop(p) && p.op == Op::getrf) routes = single_factor_routes(solver, p);
  if (can_loop(p) && p.op == Op::getrs) routes = {cusolver_loop(solver, p, single_solve(solver, p))};
  if (can_loop(p) && p.op == Op::getri) routes = {single_inverse(solver, p)};
  if (can_batch(p) && !p.wide_pivots && (p.op != Op::getrf || p.m == p.n))
    routes.push_back(batched(solver.cublas(), p));
  return routes;
}

/// LAPACK inverts in place, so the factors are first copied into B.
void invert_with_lapack(void* routine, const Entry& x) {
  constexpr Index kBlock = 64;
  const Problem& p = x.p;
  const Index element = size_of(p.type);
  for (Index column = 0; column < p.n; ++column) {
    std::memcpy(static_cast<char*>(x[Slot::b]) + column * p.b.ld * element,
                static_cast<char*>(x[Slot::a]) + column * p.a.ld * element, p.n * element);
  }
  std::vector<std::complex<double>> work(p.n * kBlock);
  call_fortran(routine, int(p.n), x[Slot::b], int(p.b.ld), x[Slot::pivots], work.data(), int(work.size()),
               x[Slot::info]);
}

void call_lapack(void* routine, const Entry& x) {
  const Problem& p = x.p;
  int info = 0;
  switch (p.op) {
    case Op::getrf:
      return call_fortran(routine, int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::pivots],
                          x[Slot::info]);
    case Op::getrs:
      return call_fortran(routine, name(p.trans_a)[0], int(p.m), int(p.n), x[Slot::a], int(p.a.ld),
                          x[Slot::pivots], x[Slot::b], int(p.b.ld), &info);
    case Op::getri:
      return invert_with_lapack(routine, x);
    default:
      return call_fortran(routine, int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::pivots], x[Slot::b],
                          int(p.b.ld), x[Slot::info]);
  }
}

}  // namespace

Routes peer_routes(const Problem& p) {
  Routes routes;
  if (!p.wide_pivots)
    routes.lapack = [p](const SharedLibrary& library) {
      return std::vector{lapack_loop(library, p, call_lapack)};
    };
  if (p.op != Op::gesv) routes.cusolver = [p](Cusolver& solver) { return device_routes(solver, p); };
  return routes;
}

}  // namespace tw::lu
