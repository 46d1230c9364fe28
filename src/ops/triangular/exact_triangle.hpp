#pragma once

#include <vector>

#include "problem/example.hpp"

// Triangles of any order whose products, solutions and inverses are exact and cost O(1) an element, for the
// examples of factorizations.
namespace tw::triangular {

/// A lower triangle, or trapezoid, whose element (i, k) under the diagonal is `outer[i] * inner[k]`.
struct ExactTriangle {
  using Number = std::complex<double>;
  using Vector = std::vector<Number>;

  Vector diagonal, outer, inner;

  /// Powers of two: `outer` times 1 or 2, `inner` of size `inner_size`, and a diagonal of 1 or 2. Each has a
  /// random sign, or in a complex type a random power of i. With `is_sparse`, no index has both an outer and
  /// an inner value, which keeps the inverse as small as the triangle.
  static ExactTriangle drawn(Type type, Index order, std::uint64_t seed, double inner_size, bool is_sparse) {
    constexpr std::array<Number, 4> kUnits = {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
    const auto unit = [&](std::uint64_t bits) { return kUnits[bits % (is_complex(type) ? 4 : 2)]; };
    ExactTriangle t;
    for (Index i = 0; i < order; ++i) {
      const std::uint64_t bits = noise(seed, i);
      const bool has_outer = (bits >> 8) % 2 == 0;
      t.diagonal.push_back(unit(bits) * double(1 + (bits >> 9) % 2));
      t.outer.push_back(is_sparse && !has_outer ? 0 : unit(bits >> 2) * double(1 + (bits >> 10) % 2));
      t.inner.push_back(is_sparse && has_outer ? 0 : unit(bits >> 4) * inner_size);
    }
    return t;
  }

  Number at(Index row, Index column) const {
    return row == column ? diagonal[row] : outer[row] * inner[column];
  }

  ExactTriangle conjugated() const {
    ExactTriangle t = *this;
    for (Vector* part : {&t.diagonal, &t.outer, &t.inner}) {
      for (Number& value : *part) value = std::conj(value);
    }
    return t;
  }

  /// Of a sparse triangle.
  ExactTriangle inverse() const {
    ExactTriangle t = *this;
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      t.diagonal[i] = 1.0 / diagonal[i];
      t.outer[i] *= -t.diagonal[i];
      t.inner[i] *= t.diagonal[i];
    }
    return t;
  }
};

/// `left` times the transpose of `right`.
class ExactProduct {
 public:
  ExactProduct(ExactTriangle left, ExactTriangle right) : left_(std::move(left)), right_(std::move(right)) {
    for (std::size_t k = 0; k < std::min(left_.inner.size(), right_.inner.size()); ++k)
      sums_.push_back(sums_.back() + left_.inner[k] * right_.inner[k]);
  }

  ExactTriangle::Number at(Index row, Index column) const {
    const Index last = std::min(row, column);
    return left_.outer[row] * right_.outer[column] * sums_[last] +
           left_.at(row, last) * right_.at(column, last);
  }

 private:
  ExactTriangle left_, right_;
  ExactTriangle::Vector sums_ = {0};
};

/// A B and an X with `forward` times the transpose of `backward` times X equal to B. Both triangles are
/// sparse.
class ExactSolution {
 public:
  using Number = ExactTriangle::Number;

  ExactSolution(Type type, const ExactTriangle& forward, const ExactTriangle& backward, Index columns,
                std::uint64_t seed)
      : factors_(ExactTriangle::drawn(type, columns, seed + 1, 1, false).outer) {
    // Both come from the vector between the two solves, so that neither grows with the order.
    const ExactTriangle::Vector between =
        ExactTriangle::drawn(type, std::ssize(forward.diagonal), seed, 1, false).outer;
    Number sum = 0;
    for (std::size_t i = 0; i < between.size(); ++i) {
      b_.push_back(forward.diagonal[i] * between[i] + forward.outer[i] * sum);
      sum += forward.inner[i] * between[i];
    }
    x_.resize(between.size());
    sum = 0;
    for (std::size_t i = between.size(); i-- > 0;) {
      x_[i] = (between[i] - backward.inner[i] * sum) / backward.diagonal[i];
      sum += backward.outer[i] * x_[i];
    }
  }

  Number b(Index row, Index column) const { return b_[row] * factors_[column]; }
  Number x(Index row, Index column) const { return x_[row] * factors_[column]; }

 private:
  ExactTriangle::Vector factors_, b_, x_;
};

}  // namespace tw::triangular
