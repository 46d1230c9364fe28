#pragma once

#include <vector>

#include "problem/arguments.hpp"
#include "problem/operation.hpp"

// What an operation means, as data. Keys, columns, argument checks, operands in memory and the work all
// follow from it, so code outside `src/ops/NAME` never asks which operation it has.
namespace tw {

/// The parts of a Problem that only some operations have. All have a type, `n` and a batch.
enum class Field : std::uint8_t {
  m,  ///< Without it, the problem is square.
  k,
  trans_a,
  trans_b,
  side,
  uplo,
  diag,
  separate_d,  ///< The result may lie apart from C.
  epilogue,    ///< A bias and an activation.
  math,
  wide_pivots,
  band,        ///< `kl` and `ku`.
  conjugated,  ///< A complex product may take its matrix conjugated, and a rank update its vectors.
  vectors,
  gram,
  batch_invariant,
};

enum class Access : std::uint8_t { read, written, updated };

/// All but `general` store only the `uplo` triangle.
enum class Structure : std::uint8_t { general, triangular, symmetric, hermitian };

/// Which values an operation's alpha or beta may have.
enum class ScalarKind : std::uint8_t { absent, any, real };

struct Operand {
  Slot slot;
  std::string_view name;  ///< In messages.
  Access access;
  /// As stored, before any transposition. Empty where the problem does without this operand.
  Extent (*extent)(const Problem&);
  Structure structure = Structure::general;
  Type (*type)(const Problem&) = [](const Problem& problem) { return problem.type; };
  /// One vector serves the whole batch, as a bias does.
  bool is_shared = false;
  /// It is one row with no gaps, whatever leading dimension a call gives: a packed triangle.
  bool is_packed = false;
  /// A vector whose increment may be 0, which repeats one element.
  bool may_repeat = false;

  bool is_read() const { return access != Access::written; }
  bool is_written() const { return access != Access::read; }
};

struct Operation {
  Op op;
  std::string_view name;
  Set<Type> types = kBlasTypes;
  Set<Field> fields;
  ScalarKind alpha = ScalarKind::absent;
  ScalarKind beta = ScalarKind::absent;
  /// The main result comes first among those that are written.
  std::vector<Operand> operands;
  /// What the textbook algorithm takes for one matrix of the batch, in the problem's type.
  double (*multiply_adds)(const Problem&) = nullptr;

  /// Throws an Error for options that do not go together.
  void (*validate)(const Problem&) = nullptr;
  /// See `transpose_problem`. Without it, the operation is column-major only.
  bool (*transpose)(Problem&) = nullptr;
  /// See `drop_product`. Without it, the kernels themselves deal with an alpha of 0.
  void (*drop_product)(Problem&, Arguments&) = nullptr;
  /// For a driver such as GESV: the problems that it runs in turn, on the same operands.
  std::vector<Problem> (*parts)(const Problem&) = nullptr;
  /// For one that cannot work in place: the bytes of scratch that it may take on top of the default cap.
  Index (*workspace)(const Problem&) = nullptr;

  bool has(Field field) const { return fields.contains(field); }
  bool has(Slot slot) const { return operand(slot) != nullptr; }
  /// Whether `n` is the length of its vectors, and not the order of a matrix.
  bool has_only_vectors() const { return has(Slot::x) && !has(Field::m) && !has(Field::uplo); }
  /// Null where the operation has none in that slot.
  const Operand* operand(Slot slot) const {
    for (const Operand& one : operands) {
      if (one.slot == slot) return &one;
    }
    return nullptr;
  }
};

const Operation& operation_of(Op op);

/// Whether a bias and an activation are allowed.
bool can_fuse(Op op, Type type);

// Extents that many operands have.

inline Extent m_by_n(const Problem& problem) { return {problem.m, problem.n}; }
inline Extent n_by_n(const Problem& problem) { return {problem.n, problem.n}; }
/// A square matrix that multiplies an m x n one from the problem's side.
inline Extent square_on_side(const Problem& problem) {
  const Index order = problem.side == Side::left ? problem.m : problem.n;
  return {order, order};
}
/// How a matrix is stored if it has this size after `trans`.
inline Extent stored_extent(Trans trans, Index rows, Index columns) {
  return trans == Trans::n ? Extent{rows, columns} : Extent{columns, rows};
}

/// For an operation with a `side`: the transposed problem has its square matrix on the other side.
inline bool transpose_sides(Problem& problem) {
  std::swap(problem.m, problem.n);
  problem.side = flipped(problem.side);
  problem.uplo = flipped(problem.uplo);
  return false;
}

/// For an operation on one triangle alone.
inline bool transpose_triangle(Problem& problem) {
  problem.uplo = flipped(problem.uplo);
  return false;
}

/// LAPACK's: for each matrix, 0, or the first column that failed, counted from 1.
inline Operand info_operand() {
  return {Slot::info,         "info",
          Access::written,    [](const Problem&) { return Extent{1, 1}; },
          Structure::general, [](const Problem&) { return Type::i32; }};
}

/// The parts of a driver that factors a square A, and then solves for B.
inline std::vector<Problem> factor_then_solve(const Problem& driver, Op factor, Op solve) {
  std::vector parts(2, driver);
  parts[0].op = factor;
  parts[0].n = driver.m;
  parts[1].op = solve;
  return {normalized(parts[0]), normalized(parts[1])};
}

}  // namespace tw
