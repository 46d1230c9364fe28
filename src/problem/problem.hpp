#pragma once

#include <array>
#include <cstddef>

#include "problem/arithmetic.hpp"
#include "problem/types.hpp"

namespace tw {

/// The places in which a call names memory, as in `tw_call`. An Operation says what each of its slots holds.
enum class Slot : std::uint8_t { a, b, c, d, bias, scale_a, scale_b, pivots, info, x, y, result, scratch };
constexpr std::size_t kSlotCount = static_cast<std::size_t>(Slot::scratch) + 1;
inline constexpr std::array kMatrixSlots = {Slot::a, Slot::b, Slot::c, Slot::d};
constexpr bool is_matrix(Slot slot) { return slot <= Slot::d; }
/// BLAS's vectors. Each is seen as a matrix of one row, whose leading dimension is the size of its increment.
inline constexpr std::array kVectorSlots = {Slot::x, Slot::y};
constexpr bool is_vector(Slot slot) { return slot == Slot::x || slot == Slot::y; }
/// The other slots are dense, and have no table.
constexpr bool has_layout(Slot slot) { return is_matrix(slot) || is_vector(slot); }

/// How a column-major matrix lies in memory. `normalized` fills what is left at its default.
struct Layout {
  static constexpr Index kDense = -1;

  Index ld = kDense;
  Index stride = kDense;          ///< Elements between the matrices of a batch.
  int alignment = kMaxAlignment;  ///< Bytes that divide the first element's address (every one, if indirect).

  bool operator==(const Layout&) const = default;
};

/// How a vector lies in memory. The rest is as in a Layout.
struct VectorLayout {
  Index inc =
      1;  ///< Elements from one to the next. Where it is negative, the last one comes first in memory.
  Index stride = Layout::kDense;
  int alignment = kMaxAlignment;

  bool operator==(const VectorLayout&) const = default;
};

/// Everything that decides which kernel runs, and nothing else: no addresses and no scalars.
/// Always column-major. Sizes are named as in BLAS, and a square result has m equal to n.
struct Problem {
  Op op = Op::gemm;
  Type type = Type::f32;
  Type out_type = Type::none;
  Trans trans_a = Trans::n;
  Trans trans_b = Trans::n;
  Side side = Side::left;
  Uplo uplo = Uplo::lower;
  Diag diag = Diag::non_unit;
  Index m = 0;
  Index n = 0;
  Index k = 0;
  Index batch = 1;
  Layout a;
  Layout b;
  Layout c;
  Layout d;               ///< Defaults to C's. See Field::separate_d.
  bool indirect = false;  ///< Some operand finds its batch through a table of pointers or offsets.
  bool bias = false;
  Activation activation = Activation::none;
  Math math = Math::full;
  bool reads_c = false;      ///< Beta may not be 0. False is a promise that it is, and some plans rely on it.
  bool wide_pivots = false;  ///< Pivots have 64 bits, not 32.
  Index kl = 0;              ///< A general band's diagonals below the main one,
  Index ku = 0;              ///< and above it.
  bool conjugated = false;   ///< See Field::conjugated.
  Vectors vectors = Vectors::economy;
  bool gram = false;             ///< B is A, with the other transposition.
  bool batch_invariant = false;  ///< A column of the result has the same bits whatever n and the batch are.
  VectorLayout x;
  VectorLayout y;

  VectorLayout& vector(Slot slot) { return slot == Slot::x ? x : y; }
  const VectorLayout& vector(Slot slot) const { return slot == Slot::x ? x : y; }
  const Layout& layout(Slot slot) const;
  Layout& layout(Slot slot);
  bool operator==(const Problem&) const = default;
};

struct ProblemHash {
  std::size_t operator()(const Problem& problem) const;
};

/// Each size and leading dimension is at most this.
constexpr Index kMaxSize = (Index{1} << 31) - 1;

/// Checks a problem, fills its defaults and clears what its operation ignores, so that equal work compares
/// equal. Throws an Error that names the bad field. Every other function here expects the result.
Problem normalized(Problem problem);

struct Extent {
  Index rows = 0;
  Index columns = 0;
  bool empty() const { return rows == 0 || columns == 0; }
};

/// The stored size of one matrix, before any transposition; empty for an operand that the operation lacks.
Extent extent_of(const Problem& problem, Slot slot);
Type type_of(const Problem& problem, Slot slot);
/// The layout of any operand, seen as a matrix.
Layout layout_of(const Problem& problem, Slot slot);
/// Where the main result goes.
Slot output_of(const Problem& problem);
/// Elements from the first to just past the last, over the whole strided batch.
Index span_of(const Problem& problem, Slot slot);
/// Bytes that divide the address of every column of every matrix in `slot`.
int column_alignment(const Problem& problem, Slot slot);
/// The type of alpha or beta in device memory.
Type alpha_type(const Problem& problem);
Type beta_type(const Problem& problem);

/// Whether there is nothing to write.
bool is_empty(const Problem& problem);
/// Real operations that the textbook algorithm takes.
double flops_of(const Problem& problem);
/// Bytes moved if each operand is touched once.
double bytes_of(const Problem& problem);

}  // namespace tw
