#include "measure/peers/level3.hpp"
#include "ops/vector/operation.hpp"

namespace tw::vector {
namespace {

using namespace peers;

constexpr Set<Op> kLevel2 = kProducts | kTriangular | kUpdates;

/// `Sgemv`, `Scnrm2`, `iDamax`.
std::string function_of(const Problem& p) {
  const std::string plain = routine_of(p);
  if (p.op == Op::iamax) return fmt::format("i{}amax", plain[0]);
  const bool is_mixed = is_complex(p.type) && (p.op == Op::nrm2 || p.op == Op::asum);
  return is_mixed ? (is_double(p.type) ? "D" : "S") + lowercase(plain) : plain;
}

/// Passes `invoke` a level-2 routine's arguments, after the layout. `b` is a BlasArguments, and the others
/// are tuples.
void level2_form(const Problem& p, const auto& b, const auto& packed, const auto& x, const auto& y,
                 const auto& invoke) {
  using Size = decltype(b.n);
  const auto call = [&](const auto&... parts) { std::apply(invoke, flat(parts...)); };
  const Storage storage = storage_of(p.op);
  const auto with_a = [&](const auto& form) { storage == Storage::packed ? form(packed) : form(b.a); };
  if (p.op == Op::gemv) return call(b.trans_a, b.m, b.n, b.alpha, b.a, x, b.beta, y);
  if (p.op == Op::gbmv) return call(b.trans_a, b.m, b.n, Size(p.kl), Size(p.ku), b.alpha, b.a, x, b.beta, y);
  if (kGeneralUpdates.contains(p.op)) return call(b.m, b.n, b.alpha, x, y, b.a);
  if (kRank1Updates.contains(p.op))
    return with_a([&](const auto& a) { call(b.uplo, b.n, b.real_alpha, x, a); });
  if (kRank2Updates.contains(p.op))
    return with_a([&](const auto& a) { call(b.uplo, b.n, b.alpha, x, y, a); });
  if (kTriangular.contains(p.op)) {
    if (storage == Storage::band) return call(b.uplo, b.trans_a, b.diag, b.n, b.k, b.a, x);
    return with_a([&](const auto& a) { call(b.uplo, b.trans_a, b.diag, b.n, a, x); });
  }
  if (storage == Storage::band) return call(b.uplo, b.n, b.k, b.alpha, b.a, x, b.beta, y);
  with_a([&](const auto& a) { call(b.uplo, b.n, b.alpha, a, x, b.beta, y); });
}

/// The same for level 1. A library puts a reduction's result `first` or `last`.
void level1_form(const Problem& p, const auto& b, const auto& x, const auto& y, const auto& first,
                 const auto& last, const auto& invoke) {
  const auto call = [&](const auto&... parts) { std::apply(invoke, flat(b.n, parts...)); };
  if (p.op == Op::scal) return call(b.alpha, x);
  if (p.op == Op::axpy) return call(b.alpha, x, y);
  if (kDots.contains(p.op)) return call(first, x, y, last);
  kReductions.contains(p.op) ? call(first, x, last) : call(x, y);
}

/// One entry of the batch, for a library that takes pointers.
void pointer_form(const Problem& p, const Arguments& arguments, Index entry, const Options& options,
                  const auto& scalars, const auto& level1, const auto& level2) {
  const auto at = [&](Slot slot) { return pointer_at(p, arguments, slot, entry); };
  const auto matrix = [&](Slot slot) { return std::tuple(at(slot), int(p.layout(slot).ld)); };
  const auto b = blas_arguments<int>(p, options, scalars, matrix);
  const std::tuple x(at(Slot::x), int(p.x.inc));
  const std::tuple y(at(Slot::y), int(p.y.inc));
  if (kLevel2.contains(p.op)) return level2_form(p, b, std::tuple(at(Slot::a)), x, y, level2);
  level1_form(p, b, x, y, std::tuple(), at(Slot::result), level1);
}

/// Where CBLAS returns a reduction's result, it ignores the last argument.
template <class Real>
void call_cblas(void* routine, const Problem& p, const Arguments& arguments, Index entry) {
  void* const result = pointer_at(p, arguments, Slot::result, entry);
  const auto level1 = [&](auto... args) {
    if (p.op == Op::iamax) {
      *static_cast<std::int32_t*>(result) =
          static_cast<std::int32_t>(call_c<std::size_t>(routine, args...)) + 1;
    } else if (result != nullptr && !is_complex(type_of(p, Slot::result))) {
      *static_cast<Real*>(result) = call_c<Real>(routine, args...);
    } else {
      call_c<void>(routine, args...);
    }
  };
  const auto level2 = [&](auto... args) { call_c<void>(routine, kCblasColumnMajor, args...); };
  const std::complex<Real> alpha(arguments.alpha.value);
  const std::complex<Real> beta(arguments.beta.value);
  if (is_complex(p.type)) {
    pointer_form(p, arguments, entry, cblas_options(p),
                 Scalars<const void*, Real>{&alpha, &beta, alpha.real(), 0}, level1, level2);
  } else {
    pointer_form(p, arguments, entry, cblas_options(p),
                 Scalars<Real, Real>{alpha.real(), beta.real(), alpha.real(), 0}, level1, level2);
  }
}

Contestant cblas_loop(const SharedLibrary& library, const Problem& p) {
  const char* const suffix = p.op == Op::dotu || p.op == Op::dotc ? "_sub" : "";
  void* const routine = library.get<void>(("cblas_" + lowercase(function_of(p)) + suffix).c_str());
  return {[=](const Arguments& arguments, const Submission& /*submission*/) {
            for (Index entry = 0; entry < p.batch; ++entry)
              (is_double(p.type) ? call_cblas<double> : call_cblas<float>)(routine, p, arguments, entry);
          },
          true};
}

/// `submit(queue, args...)` calls the routine. `Inc` is the library's type for an increment.
template <class Inc>
Contestant buffer_route(const Problem& p, Options options, int layout, auto submit) {
  const auto list = [=](const auto& b, const Arguments& arguments, const auto& invoke) {
    const auto at = [&](Slot slot) {
      return std::tuple(arguments[slot].base, std::size_t(element_offset(p, arguments, slot, 0)));
    };
    const auto x = flat(at(Slot::x), Inc(p.x.inc));
    const auto y = flat(at(Slot::y), Inc(p.y.inc));
    if (!kLevel2.contains(p.op)) return level1_form(p, b, x, y, at(Slot::result), std::tuple(), invoke);
    level2_form(p, b, at(Slot::a), x, y, [&](auto... args) { invoke(layout, args...); });
  };
  return opencl_route(p, options, list, submit);
}

Contestant clblast_call(const SharedLibrary& library, const Problem& p) {
  void* const routine = library.get<void>(("CLBlast" + function_of(p)).c_str());
  return buffer_route<std::size_t>(p, cblas_options(p), kCblasColumnMajor,
                                   [=](cl_command_queue* queue, auto... args) {
                                     check_clblast(call_c<int>(routine, args..., queue, nullptr));
                                   });
}

Contestant clblas_call(const SharedLibrary& library, const Problem& p) {
  void* const routine = library.get<void>(("clblas" + function_of(p)).c_str());
  return buffer_route<int>(p, clblas_options(p), kClblasColumnMajor,
                           [=](cl_command_queue* queue, auto... args) {
                             check_clblas(call_c<int>(routine, args..., 1U, queue, 0U, nullptr, nullptr));
                           });
}

/// A mode of the handle is switched on around the calls: results in device memory, or SYMV's atomic sums.
Contestant cublas_loop(Cublas& cublas, const Problem& p, const char* mode = nullptr) {
  const std::string function = p.op == Op::iamax ? "I" + lowercase(function_of(p).substr(1)) : function_of(p);
  void* const routine = cublas.symbol("cublas" + function + "_v2");
  void* const set_mode = mode != nullptr ? cublas.symbol(mode) : nullptr;
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars given(p, arguments);
    const Scalars<const void*, const void*> scalars{&given.alpha, &given.beta, &given.alpha, &given.beta};
    const auto invoke = [&](auto... args) { cublas.call(routine, args...); };
    const std::shared_ptr<void> restore(nullptr, [&](void* /*nothing*/) {
      if (set_mode != nullptr) cublas.call(set_mode, 0);
    });
    if (set_mode != nullptr) cublas.call(set_mode, 1);
    for (Index entry = 0; entry < p.batch; ++entry)
      pointer_form(p, arguments, entry, cublas_options(p), scalars, invoke, invoke);
  });
}

Contestant cublas_batched_gemv(Cublas& cublas, const Problem& p) {
  void* const routine = cublas.symbol("cublas" + routine_of(p) + (p.indirect ? "Batched" : "StridedBatched"));
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    const auto call = [&](const auto& operand) {
      std::apply([&](auto... args) { cublas.call(routine, args..., int(p.batch)); },
                 flat(int(p.trans_a), int(p.m), int(p.n), &scalars.alpha, operand(Slot::a, p.a.ld),
                      operand(Slot::x, p.x.inc), &scalars.beta, operand(Slot::y, p.y.inc)));
    };
    if (p.indirect)
      return call([&](Slot slot, Index step) { return std::tuple(arguments[slot].table, int(step)); });
    call([&](Slot slot, Index step) {
      return std::tuple(pointer_at(p, arguments, slot), int(step), layout_of(p, slot).stride);
    });
  });
}

/// GEMV as a GEMM with one column, for which cuBLAS may have another kernel.
Contestant cublas_gemm(Cublas& cublas, const Problem& p) {
  void* const routine = cublas.symbol(fmt::format("cublas{}gemmStridedBatched", routine_of(p)[0]));
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    const auto rows = static_cast<int>(length_of(p, Slot::y));
    const auto depth = static_cast<int>(length_of(p, Slot::x));
    const auto at = [&](Slot slot) { return pointer_at(p, arguments, slot); };
    cublas.call(routine, int(p.trans_a), 0, rows, 1, depth, &scalars.alpha, at(Slot::a), int(p.a.ld),
                p.a.stride, at(Slot::x), depth, p.x.stride, &scalars.beta, at(Slot::y), rows, p.y.stride,
                int(p.batch));
  });
}

std::vector<Contestant> cublas_routes(Cublas& cublas, const Problem& p) {
  std::vector<Contestant> found;
  if (p.op == Op::gemv && (p.batch > 1 || p.indirect)) found.push_back(cublas_batched_gemv(cublas, p));
  if (p.indirect) return found;
  if (p.op == Op::gemv && p.x.inc == 1 && p.y.inc == 1) found.push_back(cublas_gemm(cublas, p));
  if (p.batch > kLongestLoop) return found;
  found.push_back(cublas_loop(cublas, p, kReductions.contains(p.op) ? "cublasSetPointerMode_v2" : nullptr));
  if (p.op == Op::symv || p.op == Op::hemv) found.push_back(cublas_loop(cublas, p, "cublasSetAtomicsMode"));
  return found;
}

}  // namespace

// Rotations have no peer, and neither has what only a row-major call can ask for.
Routes peer_routes(const Problem& p) {
  Routes routes;
  const bool goes_forward = p.x.inc > 0 && p.y.inc > 0;
  if ((kRotations | Set{Op::rot, Op::rotm}).contains(p.op) || p.conjugated || p.n == 0 ||
      (kReductions.contains(p.op) && !kDots.contains(p.op) && !goes_forward))
    return routes;
  routes.cublas = [p](Cublas& cublas) { return cublas_routes(cublas, p); };
  routes.cblas = [p](const SharedLibrary& library) { return std::vector{cblas_loop(library, p)}; };
  if (p.batch > 1) return routes;
  // CLBlast counts IAMAX from 0, and clBLAS wants scratch of its caller for some routines.
  if (goes_forward && p.op != Op::iamax)
    routes.clblast = [p](const SharedLibrary& library) { return std::vector{clblast_call(library, p)}; };
  if (!(kReductions | kTriangularProducts).contains(p.op))
    routes.clblas = [p](const SharedLibrary& library) { return std::vector{clblas_call(library, p)}; };
  return routes;
}

}  // namespace tw::vector
