// cuSOLVER's routes, at their default tolerances. The approximate `gesvda` and `gesvdr` are none.
#include <random>

#include "ops/spectral/peers/routes.hpp"
#include "problem/error.hpp"
#include "problem/host_matrix.hpp"

namespace tw::spectral {
namespace {

using namespace peers;

/// One call, on the matrix or the whole batch that starts at an entry.
using Routine = std::function<void(const Entry&)>;
using Maker = Routine (*)(Cusolver&, const Problem&, bool is_batched);

constexpr Index kLargestBatchedSvd = 32;
/// Beyond this, Jacobi's eigenvalues take many times as long as divide and conquer.
constexpr Index kLargestJacobiSyev = 512;

/// The `cusolverEigMode_t`.
int mode_of(const Problem& p) { return p.vectors == Vectors::none ? 0 : 1; }
int economy_of(const Problem& p) { return p.vectors == Vectors::full ? 0 : 1; }

/// `kind` is `Syevj` or `Gesvdj`.
std::shared_ptr<void> jacobi_parameters(Cusolver& solver, const std::string& kind) {
  void* made = nullptr;
  if (call_c<int>(solver.symbol("cusolverDnCreate" + kind + "Info"), &made) != 0)
    fail(TW_DEVICE_ERROR, "cuSOLVER cannot create the parameters of {}", lowercase(kind));
  return {made, reinterpret_cast<int (*)(void*)>(solver.symbol("cusolverDnDestroy" + kind + "Info"))};
}

/// The workspace of a typed routine.
struct Workspace {
  /// `ask` calls the routine's `_bufferSize`.
  Workspace(Cusolver& solver, const Problem& p, const std::function<void(int*)>& ask) {
    ask(&elements);
    if (elements < 0) fail(TW_UNSUPPORTED, "cuSOLVER's workspace has more elements than it can count");
    memory = solver.device().allocate(Index{elements} * size_of(p.type) + 1);
  }

  int elements = 0;
  Buffer memory;
};

/// Where a routine writes U or V. They go to memory of its own if their form is not the problem's: V for V',
/// or square for economy. Programs take a view of those at no cost, so no copy is charged to cuSOLVER.
struct VectorsPlace {
  /// The routine writes `count` matrices of this extent, and wants memory even where it writes none.
  VectorsPlace(Cusolver& solver, const Problem& p, Slot of, bool has_form, Extent extent, Index count)
      : slot(of), ld(layout_of(p, of).ld) {
    const Extent wanted = extent_of(p, slot);
    if (has_form && wanted.rows == extent.rows && wanted.columns == extent.columns &&
        (count == 1 || layout_of(p, slot).stride == ld * extent.columns))
      return;
    ld = extent.rows;
    own = solver.device().allocate(ld * extent.columns * count * size_of(p.type));
  }

  void* at(const Entry& x) const { return own ? own.get() : x[slot]; }

  Slot slot;
  Index ld;
  Buffer own;
};

/// U and V, as the routines that return V want them.
std::pair<VectorsPlace, VectorsPlace> places_of_vectors(Cusolver& solver, const Problem& p, bool is_batched) {
  const auto place = [&](Slot slot, Index length, bool has_form) {
    const Index columns = is_batched || p.vectors == Vectors::full ? length : std::min(p.m, p.n);
    return VectorsPlace(solver, p, slot, has_form, {length, columns}, is_batched ? p.batch : 1);
  };
  return {place(Slot::b, p.m, true), place(Slot::d, p.n, p.trans_b != Trans::n)};
}

// A routine for one matrix does not read the size of the batch, which its batched twin takes last.

Routine syevd(Cusolver& solver, const Problem& p, bool is_batched) {
  const std::string name = is_batched ? "cusolverDnXsyevBatched" : "cusolverDnXsyevd";
  const auto call = [=, &solver](void* routine, void* a, void* values, auto... rest) {
    solver.call(routine, solver.parameters(), mode_of(p), int(p.uplo), p.n, cuda_type(p.type), a, p.a.ld,
                cuda_type(real_of(p.type)), values, cuda_type(p.type), rest..., p.batch);
  };
  const auto work = std::make_shared<Workspaces>(solver.device(), [&](auto... sizes) {
    call(solver.symbol(name + "_bufferSize"), nullptr, nullptr, sizes...);
  });
  return [=, routine = solver.symbol(name)](const Entry& x) {
    call(routine, x[Slot::a], x[Slot::x], work->device.get(), work->device_bytes, work->host.data(),
         work->host.size(), x[Slot::info]);
  };
}

Routine syevj(Cusolver& solver, const Problem& p, bool is_batched) {
  const std::string name = "cusolverDn" + stem_of(p) + (is_batched ? "jBatched" : "j");
  const auto call = [=, &solver, parameters = jacobi_parameters(solver, "Syevj")](
                        void* routine, void* a, void* values, auto... rest) {
    solver.call(routine, mode_of(p), int(p.uplo), int(p.n), a, int(p.a.ld), values, rest..., parameters.get(),
                int(p.batch));
  };
  const Workspace work(solver, p,
                       [&](int* size) { call(solver.symbol(name + "_bufferSize"), nullptr, nullptr, size); });
  return [=, routine = solver.symbol(name)](const Entry& x) {
    call(routine, x[Slot::a], x[Slot::x], work.memory.get(), work.elements, x[Slot::info]);
  };
}

Routine gesvdj(Cusolver& solver, const Problem& p, bool is_batched) {
  const std::string name = "cusolverDn" + stem_of(p) + (is_batched ? "jBatched" : "j");
  const auto call = [=, &solver, places = places_of_vectors(solver, p, is_batched),
                     parameters = jacobi_parameters(solver, "Gesvdj")](void* routine, const Entry& x,
                                                                       auto... rest) {
    const auto& [u, v] = places;
    const std::tuple arguments{int(p.m),  int(p.n), x[Slot::a], int(p.a.ld), x[Slot::x],      u.at(x),
                               int(u.ld), v.at(x),  int(v.ld),  rest...,     parameters.get()};
    std::apply(
        [&](auto... shared) {
          if (is_batched) return solver.call(routine, mode_of(p), shared..., int(p.batch));
          solver.call(routine, mode_of(p), economy_of(p), shared...);
        },
        arguments);
  };
  const Workspace work(solver, p, [&](int* size) {
    call(solver.symbol(name + "_bufferSize"), {p, {}}, size);
  });
  return [=, routine = solver.symbol(name)](const Entry& x) {
    call(routine, x, work.memory.get(), work.elements, x[Slot::info]);
  };
}

/// By the polar decomposition.
Routine gesvdp(Cusolver& solver, const Problem& p, bool /*is_batched*/) {
  const auto call = [=, &solver, places = places_of_vectors(solver, p, false)](void* routine, const Entry& x,
                                                                               auto... rest) {
    const auto& [u, v] = places;
    const int type = cuda_type(p.type);
    solver.call(routine, solver.parameters(), mode_of(p), economy_of(p), p.m, p.n, type, x[Slot::a], p.a.ld,
                cuda_type(real_of(p.type)), x[Slot::x], type, u.at(x), u.ld, type, v.at(x), v.ld, type,
                rest...);
  };
  const auto work = std::make_shared<Workspaces>(solver.device(), [&](auto... sizes) {
    call(solver.symbol("cusolverDnXgesvdp_bufferSize"), {p, {}}, sizes...);
  });
  return [=, routine = solver.symbol("cusolverDnXgesvdp")](const Entry& x) {
    double perturbation = 0;
    call(routine, x, work->device.get(), work->device_bytes, work->host.data(), work->host.size(),
         x[Slot::info], &perturbation);
  };
}

/// By QR iteration. It returns V', and needs m >= n.
Routine gesvd(Cusolver& solver, const Problem& p, bool /*is_batched*/) {
  const std::string name = "cusolverDn" + stem_of(p);
  const VectorsPlace vt(solver, p, Slot::d, p.trans_b == Trans::n, {p.n, p.n}, 1);
  const Workspace work(solver, p, [&](int* size) {
    solver.call(solver.symbol(name + "_bufferSize"), int(p.m), int(p.n), size);
  });
  return [=, &solver, routine = solver.symbol(name)](const Entry& x) {
    solver.call(routine, job_of(p), job_of(p), int(p.m), int(p.n), x[Slot::a], int(p.a.ld), x[Slot::x],
                x[Slot::b], int(std::max(p.b.ld, p.m)), vt.at(x), int(vt.ld), work.memory.get(),
                work.elements, nullptr, x[Slot::info]);
  };
}

std::vector<Maker> makers_of(const Problem& p, bool is_batched) {
  if (p.op == Op::syev) return p.n <= kLargestJacobiSyev ? std::vector{syevd, syevj} : std::vector{syevd};
  if (is_batched)
    return std::max(p.m, p.n) <= kLargestBatchedSvd ? std::vector{gesvdj} : std::vector<Maker>{};
  return p.m >= p.n ? std::vector{gesvdj, gesvdp, gesvd} : std::vector{gesvdj, gesvdp};
}

/// Runs `work`, unless cuSOLVER turns the case down or its workspace does not fit.
void unless_refused(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED && error.status() != TW_OUT_OF_MEMORY) throw;
  }
}

std::vector<Routine> routines_of(Cusolver& solver, const Problem& p, bool is_batched) {
  std::vector<Routine> routines;
  for (const Maker make : makers_of(p, is_batched))
    unless_refused([&] { routines.push_back(make(solver, p, is_batched)); });
  return routines;
}

std::vector<std::byte> random_matrix(const Problem& p) {
  std::vector<std::byte> bytes(span_of(p, Slot::a) * size_of(p.type));
  const HostMatrix a{bytes.data(), p.type, {p.m, p.n}, p.a.ld};
  std::minstd_rand generator;  // NOLINT(cert-msc32-c, cert-msc51-cpp): each run is to time the same matrix
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (Index column = 0; column < p.n; ++column) {
    for (Index row = 0; row < p.m; ++row)
      a.set(row, column, {uniform(generator), is_complex(p.type) && row != column ? uniform(generator) : 0});
  }
  return bytes;
}

/// A race of whole loops would take minutes, so the routines are timed on one matrix. Empty if none runs.
Routine quickest_of(const std::vector<Routine>& routines, Cusolver& solver, Problem p) {
  constexpr int kTries = 4;
  constexpr double kLoadingUs = 1e6;  // the most that a first call spends on loading its kernels
  if (routines.size() == 1) return routines[0];
  p.batch = 1;
  Arguments arguments;
  std::vector<Buffer> buffers;
  for (const Slot slot : {Slot::a, Slot::b, Slot::d, Slot::x, Slot::info}) {
    buffers.push_back(solver.device().allocate(span_of(p, slot) * size_of(type_of(p, slot)) + 1));
    arguments[slot] = {buffers.back().get()};
  }
  const std::vector<std::byte> a = random_matrix(p);
  const std::unique_ptr<Stream> stream = solver.device().create_stream();
  std::multimap<double, Routine> by_time;
  for (const Routine& routine : routines) {
    const Contestant one = cusolver_loop(solver, p, routine);
    unless_refused([&] {
      for (int tries = 0; tries < kTries; ++tries) {
        stream->upload(arguments[Slot::a], a.data(), std::ssize(a));
        const double us = stream->time([&] { one.run(arguments, {.stream = stream->native()}); });
        by_time.emplace(us, routine);
        if (us > by_time.begin()->first + kLoadingUs || (tries > 0 && us > kLoadingUs)) break;
      }
    });
  }
  solver.call(solver.symbol("cusolverDnSetStream"), nullptr);  // the handle outlives this stream
  return by_time.empty() ? Routine() : by_time.begin()->second;
}

/// Batched routines take no strides.
bool is_packed(const Problem& p) {
  return p.batch == 1 || (p.a.stride == p.a.ld * p.n && p.x.stride == std::min(p.m, p.n));
}

}  // namespace

std::vector<Contestant> cusolver_routes(Cusolver& solver, const Problem& p) {
  if (p.indirect) return {};
  std::vector<Contestant> routes;
  if (can_batch(p) && is_packed(p)) {
    for (const Routine& routine : routines_of(solver, p, true))
      routes.push_back(solver.on_stream([=](const Arguments& arguments) { routine({p, arguments}); }));
  }
  // Where no routine takes the batch, a program has to loop, however long that takes.
  if (!routes.empty() && !can_loop(p)) return routes;
  if (const Routine single = quickest_of(routines_of(solver, p, false), solver, p))
    routes.push_back(cusolver_loop(solver, p, single));
  return routes;
}

}  // namespace tw::spectral
