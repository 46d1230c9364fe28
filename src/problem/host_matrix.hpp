#pragma once

#include <algorithm>
#include <complex>
#include <cstring>

#include "problem/operation.hpp"

namespace tw {

/// One matrix of an operand in host memory, whatever its type. It does not own the memory.
struct HostMatrix {
  std::byte* first = nullptr;
  Type type = Type::f32;
  Extent extent;
  Index ld = 1;

  std::byte* at(Index row, Index column) const { return first + (row + column * ld) * size_of(type); }

  std::complex<double> get(Index row, Index column) const {
    std::complex<double> value;
    with_element([&](auto element) {
      std::memcpy(&element, at(row, column), sizeof element);
      value = std::complex<double>(element);
    });
    return value;
  }

  void set(Index row, Index column, std::complex<double> value) const {
    with_element([&]<class Element>(Element element) {
      if constexpr (std::is_arithmetic_v<Element>) {
        element = static_cast<Element>(value.real());
      } else {
        element = Element(value);
      }
      std::memcpy(at(row, column), &element, sizeof element);
    });
  }

 private:
  void with_element(const auto& use) const {
    switch (type) {
      case Type::f64:
        return use(double{});
      case Type::c32:
        return use(std::complex<float>{});
      case Type::c64:
        return use(std::complex<double>{});
      case Type::i32:
        return use(std::int32_t{});
      case Type::i64:
        return use(std::int64_t{});
      default:
        return use(float{});
    }
  }
};

/// The first row of a column that an operand stores, and the one past its last.
inline std::pair<Index, Index> stored_rows(const Problem& problem, const Operand& operand, Index column) {
  const Index rows = operand.extent(problem).rows;
  if (operand.structure == Structure::general) return {0, rows};
  const Index unit = problem.diag == Diag::unit ? 1 : 0;
  return problem.uplo == Uplo::lower ? std::pair(column + unit, rows)
                                     : std::pair(Index{0}, column + 1 - unit);
}

}  // namespace tw
