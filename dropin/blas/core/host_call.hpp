#pragma once

#include <span>

#include "blas/core/host_array.hpp"
#include "common/level3.hpp"
#include "common/tiling.hpp"

namespace tw::dropin {

/// A valid level-3 call on host memory, column-major.
struct HostCall {
  Problem problem;                       ///< Normalized.
  std::array<std::byte*, 3> matrices{};  ///< A, B and C.
  std::complex<double> alpha;
  std::complex<double> beta;

  Index ld(Slot matrix) const { return problem.layout(matrix).ld; }
  std::byte* address(const Block& block) const {
    return matrices[static_cast<int>(block.matrix)] +
           (block.column * ld(block.matrix) + block.row) * size_of(problem.type);
  }
  /// The part of the caller's matrix at `block` that `piece` may touch as its `slot`.
  HostArray array(const Block& block, const Problem& piece, Slot slot) const;
};

/// Which builds of BLAS a symbol's name belongs to.
enum class Naming : std::uint8_t {
  plain,     ///< `dgemm_`, `cblas_dgemm`
  suffixed,  ///< `dgemm_64_`, `cblas_dgemm64_`: NumPy 1 and Julia
  scipy,     ///< `scipy_dgemm_`, `scipy_cblas_dgemm`
  scipy_64,  ///< `scipy_dgemm_64_`, `scipy_cblas_dgemm64_`: NumPy 2
};
constexpr std::size_t kNamingCount = 4;

struct Routine {
  Op op;
  Type type;
  Naming naming;
  bool is_cblas;
  bool is_wide;  ///< Its integers have 64 bits.
};

struct Reading {
  HostCall call;
  int illegal = 0;  ///< The first illegal argument's position, from 1, as the reference BLAS finds it.
  bool unsupported = false;  ///< The host's library may well take it.
};

/// A Fortran integer of either width.
Index integer_at(const void* address, bool is_wide);

/// `words` are the routine's arguments, without Fortran's hidden lengths.
Reading read_host_call(const Routine& routine, std::span<const Word> words);

}  // namespace tw::dropin
