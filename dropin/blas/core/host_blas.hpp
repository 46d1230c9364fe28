#pragma once

#include "blas/core/host_call.hpp"
#include "common/target.hpp"

namespace tw::dropin {

/// A scalar as a routine of either precision reads it.
struct FortranScalar {
  explicit FortranScalar(std::complex<double> value, Type type)
      : wide(value), narrow(is_double(type) ? 0.0 : value), is_wide(is_double(type)) {}
  const void* address() const { return is_wide ? static_cast<const void*>(&wide) : &narrow; }

  std::complex<double> wide;
  std::complex<float> narrow;
  bool is_wide;
};

/// The BLAS that one caller would have used, for calls that we make up ourselves.
struct HostBlas {
  Naming naming;
  const Target& target;

  /// Libraries with either width of integer have the plain names, so those are asked.
  bool has_wide_integers() const;
  /// Throws an Error where it lacks the routine.
  void run(const HostCall& call) const;
  /// Whether it has the Fortran routines that `finish` needs.
  bool can_finish(const Problem& problem) const;
  /// Computes the tiles that a device did not. A tile is written whole or not at all, so the caller's memory
  /// still holds all that they need. `tiles_written` has a count for each strip.
  void finish(const HostCall& call, const Tiling& tiling, std::span<const Index> tiles_written) const;
  /// Whether the caller brings a XERBLA of its own.
  bool has_callers_xerbla(const Routine& routine) const;
  /// Tells its XERBLA, or the program's own, as the reference BLAS would. `name` is without its type's
  /// letter.
  void report_illegal(std::string_view name, Type type, bool is_cblas, int position) const;
};

/// Marks a thread that is inside the host's BLAS. The calls that this makes to itself, from CBLAS to Fortran
/// for one, are not the program's.
class InsideHostBlas {
 public:
  InsideHostBlas() { ++depth_; }
  ~InsideHostBlas() { --depth_; }
  InsideHostBlas(const InsideHostBlas&) = delete;
  InsideHostBlas& operator=(const InsideHostBlas&) = delete;

  static bool now() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

}  // namespace tw::dropin
