#pragma once

#include "blas/core/lapack_call.hpp"
#include "blas/core/lapack_workspace.hpp"

// What the arguments of a call of LAPACK mean, and whether they are legal.
namespace tw::dropin {

/// Whether some routine of LAPACK has this operation.
bool is_lapack(Op op);
/// Whether a library's time depends much on the routine that is called, and on the matrices.
inline bool time_depends_on_call(const Problem& problem) {
  return is_lapack(problem.op) || problem.op == Op::trsm;
}
/// Without its type's letter: `orgqr` or `ungqr`.
std::string_view lapack_name(LapackRoutine routine, Type type);

/// A call as the program made it.
class LapackWords {
 public:
  /// The most arguments that a routine has, and Fortran's hidden lengths of its three options.
  using Array = std::array<void*, 26>;
  /// The values of its letters and sizes.
  using Scalars = std::array<Index, 9>;

  LapackWords(LapackRoutine routine, Type type, std::span<void* const> arguments);

  std::span<const LapackArgument> form() const { return form_; }
  bool has(LapackArgument argument) const { return place_of(argument) < form_.size(); }
  /// From 1, as XERBLA counts.
  int position_of(LapackArgument argument) const { return static_cast<int>(place_of(argument)) + 1; }
  /// The routine must have the argument.
  void* operator[](LapackArgument argument) const { return words_[place_of(argument)]; }
  void*& operator[](LapackArgument argument) { return words_[place_of(argument)]; }
  const Array& all() const { return words_; }
  Scalars scalars(bool is_wide) const;

 private:
  std::size_t place_of(LapackArgument argument) const {
    return std::ranges::find(form_, argument) - form_.begin();
  }

  std::span<const LapackArgument> form_;
  Array words_{};
};

struct LapackReading {
  LapackCall call;
  int illegal = 0;               ///< The first illegal argument's position, from 1.
  std::string_view unsupported;  ///< Why we cannot compute a call that the host's library may well take.
  bool is_query = false;         ///< It only asks for the best sizes of workspace.
  LapackWorkspace least_workspace;
  /// WORK is shorter than the manual asks. That is not yet illegal: an SVD needs less for some shapes.
  bool has_scant_work = false;
  /// Where several routines or jobs share an operation, the host's time depends on which it is: `gesdd S`.
  std::string driver;
};

LapackReading read_lapack_call(LapackRoutine routine, Type type, bool is_wide, const LapackWords& words);

}  // namespace tw::dropin
