#pragma once

#include <cmath>
#include <optional>

#include "ops/vector/operation.hpp"
#include "problem/example.hpp"

// Test data for levels 1 and 2. Storage is worked out here from BLAS's definitions, apart from the kernels'
// views.
namespace tw::vector {

struct Place {
  Index row = 0;
  Index column = 0;
};

/// Where the array that holds A has its element (i, j), and the other way round.
class Storing {
 public:
  explicit Storing(const Problem& p)
      : storage_(storage_of(p.op)),
        diagonals_(diagonals_of(p)),
        m_(p.m),
        n_(p.n),
        is_lower_(p.uplo == Uplo::lower) {}

  /// The first stored row of column j, and the one past its last.
  std::pair<Index, Index> rows_of(Index j) const {
    return {std::max<Index>(j - diagonals_.above, 0), std::min(j + diagonals_.below + 1, m_)};
  }
  std::pair<Index, Index> columns_of(Index i) const {
    return {std::max<Index>(i - diagonals_.below, 0), std::min(i + diagonals_.above + 1, n_)};
  }

  Place place_of(Index i, Index j) const {
    if (storage_ == Storage::full) return {i, j};
    if (storage_ == Storage::band) return {diagonals_.above + i - j, j};
    return {0, i + (is_lower_ ? j * (2 * n_ - j - 1) : j * (j + 1)) / 2};
  }

  /// Nothing for a place in the array that holds no element.
  std::optional<Place> element_at(Index row, Index column) const {
    if (storage_ == Storage::packed) {
      // A lower triangle, read backwards, is an upper one.
      const Index position = is_lower_ ? n_ * (n_ + 1) / 2 - 1 - column : column;
      const auto j = static_cast<Index>((std::sqrt(8.0L * position + 1) - 1) / 2);
      const Index i = position - j * (j + 1) / 2;
      return is_lower_ ? Place{n_ - 1 - i, n_ - 1 - j} : Place{i, j};
    }
    const Index i = storage_ == Storage::band ? row + column - diagonals_.above : row;
    const auto [first, end] = rows_of(column);
    return i >= first && i < end ? std::optional(Place{i, column}) : std::nullopt;
  }

  /// The most terms in one sum of a product or a solve.
  Index bandwidth() const {
    return std::min(2 * (diagonals_.below + diagonals_.above) + 1, std::max(m_, n_));
  }

 private:
  Storage storage_;
  Diagonals diagonals_;
  Index m_;
  Index n_;
  bool is_lower_;
};

enum class Data : std::uint8_t {
  integers,  ///< Sums are exact.
  uniform,   ///< From -1 to 1.
  steady,    ///< The same, with triangles and rotations so near the identity that calls may repeat in place.
};

/// The inputs of one entry of a batch. What BLAS must not read is NaN.
class Inputs {
 public:
  using Number = std::complex<double>;

  Inputs(const Problem& problem, Data data, Index entry)
      : problem_(problem),
        storing_(problem),
        data_(data),
        seed_(static_cast<std::uint64_t>(entry + 1) * kSlotCount),
        is_plain_(problem.op == Op::gemv) {}

  Number operator()(Slot slot, Index row, Index column) const {
    if (is_vector(slot) && problem_.vector(slot).inc == 0) column = 0;
    const std::uint64_t bits = noise(seed_ + static_cast<std::uint64_t>(slot), row + column * 0x9e3779b1);
    const Number z(part(bits), is_complex(problem_.type) ? part(bits >> 32) : 0);
    return is_plain_ ? z : shaped(z, slot, row, column);
  }

 private:
  /// An integer is never 0, so that every product counts.
  double part(std::uint64_t bits) const {
    if (data_ == Data::integers) return (1 + static_cast<int>(bits & 1)) * (1 - static_cast<int>(bits & 2));
    return static_cast<std::int32_t>(bits) * 0x1p-31;
  }

  Number shaped(Number z, Slot slot, Index row, Index column) const {
    const Op op = problem_.op;
    if (op == Op::rotmg && is_matrix(slot)) return 0.5 + std::abs(z);
    if (op == Op::rotm && slot == Slot::a) {
      if (data_ == Data::steady) return row == 0 ? 0 : z * 0x1p-28;
      return row == 0 ? static_cast<double>((seed_ / kSlotCount + problem_.n) % 4) - 2 : z;
    }
    if (slot != Slot::a || kRotations.contains(op)) return z;
    const std::optional<Place> element = storing_.element_at(row, column);
    if (!element || (element->row == element->column && problem_.diag == Diag::unit)) return NAN;
    return kTriangular.contains(op) ? in_triangle(z, element->row, element->column) : z;
  }

  /// An integer system is D + N, where no row of N that holds anything has a column that does. Then N N is 0,
  /// and the solution is exact, however it is worked out. A random one is well conditioned.
  Number in_triangle(Number z, Index i, Index j) const {
    if (data_ != Data::integers) {
      const double scale = data_ == Data::steady ? 0x1p-28 : 0.5 / std::sqrt(1.0 * storing_.bandwidth());
      return (i != j ? 0.0 : z.real() < 0 ? -1.0 : 1.0) + scale * z;
    }
    if (i == j) return z.imag() > 0 ? Number(0, z.real()) : z.real();
    const auto is_source = [&](Index k) { return noise(seed_, k) % 2 == 0; };
    return !kSolves.contains(problem_.op) || (is_source(j) && !is_source(i)) ? z : 0;
  }

  Problem problem_;
  Storing storing_;
  Data data_;
  std::uint64_t seed_;
  bool is_plain_;
};

}  // namespace tw::vector
