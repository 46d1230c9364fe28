#pragma once

#include <CL/cl.h>

#include <tuple>

#include "measure/peers/cublas.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"

// CBLAS, clBLAS, CLBlast and cuBLAS give a level-3 routine the same arguments in the same order, and differ
// in their types. An operation states that order once, as a form: `[](const auto& x) { return flat(x.side,
// ...); }`.
namespace tw::peers {

/// A problem's options as one library numbers them.
struct Options {
  int trans_a, trans_b, side, uplo, diag;
};

constexpr int kCblasColumnMajor = 102;

inline Options cblas_options(const Problem& p) {
  return {111 + static_cast<int>(p.trans_a), 111 + static_cast<int>(p.trans_b),
          141 + static_cast<int>(p.side), 122 - static_cast<int>(p.uplo), 131 + static_cast<int>(p.diag)};
}

inline Options cublas_options(const Problem& p) {
  return {int(p.trans_a), int(p.trans_b), int(p.side), int(p.uplo), int(p.diag)};
}

/// Alpha and beta as one library takes them, and the same where BLAS has them real.
template <class Value, class Real>
struct Scalars {
  Value alpha, beta;
  Real real_alpha, real_beta;
};

/// What a form chooses from. Each matrix is a tuple of its arguments.
template <class Size, class Value, class Real, class Matrix>
struct BlasArguments : Options, Scalars<Value, Real> {
  Size m, n, k;
  Matrix a, b, c;
};

template <class Size, class Value, class Real, class MatrixOf>
auto blas_arguments(const Problem& p, const Options& options, const Scalars<Value, Real>& scalars,
                    const MatrixOf& matrix) {
  return BlasArguments<Size, Value, Real, decltype(matrix(Slot::a))>{
      options, scalars, Size(p.m), Size(p.n), Size(p.k), matrix(Slot::a), matrix(Slot::b), matrix(Slot::d)};
}

template <class... Values>
auto as_tuple(const std::tuple<Values...>& values) {
  return values;
}
auto as_tuple(const auto& value) { return std::tuple(value); }

/// One tuple of values and of the members of tuples.
auto flat(const auto&... parts) { return std::tuple_cat(as_tuple(parts)...); }

/// Whether the classic routine of this name computes the problem: in place, and with nothing fused.
inline bool is_classic(const Problem& p) {
  return !p.bias && p.activation == Activation::none && p.c == p.d &&
         p.out_type == default_output_of(p.type) && (is_blas_type(p.type) || p.type == Type::tf32) &&
         (p.k > 0 || !operation_of(p.op).has(Field::k));
}

/// A batch is a loop of calls.
template <class Form>
Contestant cblas_route(const SharedLibrary& library, const Problem& p, Form form) {
  void* const routine = library.get<void>(("cblas_" + lowercase(routine_of(p))).c_str());
  const auto run = [=]<class Real>(const Arguments& arguments, Real /*precision*/) {
    const std::complex<Real> alpha(arguments.alpha.value);
    const std::complex<Real> beta(arguments.beta.value);
    for (Index entry = 0; entry < p.batch; ++entry) {
      const auto matrix = [&](Slot slot) {
        return std::tuple(pointer_at(p, arguments, slot, entry), int(p.layout(slot).ld));
      };
      const auto call = [&](const auto& scalars) {
        std::apply([&](auto... args) { call_c<void>(routine, kCblasColumnMajor, args...); },
                   form(blas_arguments<int>(p, cblas_options(p), scalars, matrix)));
      };
      if (is_complex(p.type)) {
        call(Scalars<const void*, Real>{&alpha, &beta, alpha.real(), beta.real()});
      } else {
        call(Scalars<Real, Real>{alpha.real(), beta.real(), alpha.real(), beta.real()});
      }
    }
  };
  return {[=](const Arguments& arguments, const Submission& /*submission*/) {
            is_double(p.type) ? run(arguments, 0.0) : run(arguments, 0.0F);
          },
          true};
}

/// Throws TW_UNSUPPORTED for a case that CLBlast lacks.
void check_clblast(int status);

/// `list(x, arguments, invoke)` passes `invoke` a routine's own arguments, where x is a BlasArguments.
/// `submit(queue, args...)` adds the library's layout and queue to them.
template <class List, class Submit>
Contestant opencl_route(const Problem& p, Options options, List list, Submit submit) {
  return {[=](const Arguments& arguments, const Submission& submission) {
    auto* queue = static_cast<cl_command_queue>(submission.stream);
    const auto matrix = [&](Slot slot) {
      return std::tuple(arguments[slot].base, std::size_t(element_offset(p, arguments, slot, 0)),
                        std::size_t(p.layout(slot).ld));
    };
    const auto call = [&](const auto& scalars) {
      list(blas_arguments<std::size_t>(p, options, scalars, matrix), arguments,
           [&](auto... args) { submit(&queue, args...); });
    };
    const std::complex<double> a = arguments.alpha.value;
    const std::complex<double> b = arguments.beta.value;
    const std::complex<float> af(a);
    const std::complex<float> bf(b);
    if (p.type == Type::c64)
      return call(
          Scalars<cl_double2, double>{{{a.real(), a.imag()}}, {{b.real(), b.imag()}}, a.real(), b.real()});
    if (p.type == Type::c32)
      return call(Scalars<cl_float2, float>{
          {{af.real(), af.imag()}}, {{bf.real(), bf.imag()}}, af.real(), bf.real()});
    if (p.type == Type::f64) return call(Scalars<double, double>{a.real(), b.real(), a.real(), b.real()});
    call(Scalars<float, float>{af.real(), bf.real(), af.real(), bf.real()});
  }};
}

template <class List>
Contestant clblast_route(const SharedLibrary& library, const Problem& p, const char* suffix, List list) {
  void* const routine = library.get<void>(("CLBlast" + routine_of(p) + suffix).c_str());
  return opencl_route(p, cblas_options(p), list, [=](cl_command_queue* queue, auto... args) {
    check_clblast(call_c<int>(routine, kCblasColumnMajor, args..., queue, nullptr));
  });
}

constexpr int kClblasColumnMajor = 1;

inline Options clblas_options(const Problem& p) {
  return {int(p.trans_a), int(p.trans_b), int(p.side), 1 - int(p.uplo), 1 - int(p.diag)};
}

inline void check_clblas(int status) {
  if (status != 0) fail(TW_UNSUPPORTED, "clBLAS failed with status {}", status);
}

template <class List>
Contestant clblas_route(const SharedLibrary& library, const Problem& p, List list) {
  void* const routine = library.get<void>(("clblas" + routine_of(p)).c_str());
  return opencl_route(p, clblas_options(p), list, [=](cl_command_queue* queue, auto... args) {
    check_clblas(call_c<int>(routine, kClblasColumnMajor, args..., 1U, queue, 0U, nullptr, nullptr));
  });
}

/// A batch is a loop of calls.
template <class Form>
Contestant cublas_route(Cublas& cublas, const Problem& p, Form form) {
  void* const routine = cublas.symbol("cublas" + routine_of(p) + "_v2");
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars given(p, arguments);
    const Scalars<const void*, const void*> scalars{&given.alpha, &given.beta, &given.alpha, &given.beta};
    for (Index entry = 0; entry < p.batch; ++entry) {
      const auto matrix = [&](Slot slot) {
        return std::tuple(pointer_at(p, arguments, slot, entry), int(p.layout(slot).ld));
      };
      std::apply([&](auto... args) { cublas.call(routine, args...); },
                 form(blas_arguments<int>(p, cublas_options(p), scalars, matrix)));
    }
  });
}

/// The routine of the problem's name in each library. cuBLAS may want its arguments in another form.
template <class Form, class CublasForm>
Routes classic_routes(const Problem& p, Form form, CublasForm cublas_form) {
  Routes routes;
  if (!is_classic(p)) return routes;
  routes.cblas = [=](const SharedLibrary& library) { return std::vector{cblas_route(library, p, form)}; };
  if (p.batch == 1) {
    const auto list = [=](const auto& x, const Arguments&, const auto& invoke) {
      std::apply(invoke, form(x));
    };
    routes.clblast = [=](const SharedLibrary& library) {
      return std::vector{clblast_route(library, p, "", list)};
    };
    routes.clblas = [=](const SharedLibrary& library) { return std::vector{clblas_route(library, p, list)}; };
  }
  if (!p.indirect && p.batch <= kLongestLoop)
    routes.cublas = [=](Cublas& cublas) { return std::vector{cublas_route(cublas, p, cublas_form)}; };
  return routes;
}

template <class Form>
Routes classic_routes(const Problem& p, Form form) {
  return classic_routes(p, form, form);
}

}  // namespace tw::peers
