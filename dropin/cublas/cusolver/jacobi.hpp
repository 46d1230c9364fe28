#pragma once

#include "cublas/cusolver/entry.hpp"

// The Jacobi routines take a `syevjInfo_t` or a `gesvdjInfo_t`, here called parameters. Those say when to
// stop, and afterwards report a residual and a count of sweeps, neither of which our kernels have.
namespace tw::cublas {

/// As `solve_or_call`. It forwards a call whose parameters matter to the program.
cusolverStatus_t iterate_or_call(Spectral request, const void* parameters, const Lend& lend,
                                 cusolverDnHandle_t handle, const dropin::Target& target,
                                 const RealCall& real);

/// As `serve_solver`.
template <class Lender, class... Args>
cusolverStatus_t serve_jacobi(const Spectral& request, const void* parameters, const Lender& lend,
                              cusolverDnHandle_t handle, Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const auto real = [&] {
    return target.as<cusolverStatus_t(cusolverDnHandle_t, Args...)>()(handle, arguments...);
  };
  return iterate_or_call(request, parameters, std::cref(lend), handle, target, std::cref(real));
}

}  // namespace tw::cublas
