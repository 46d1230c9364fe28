#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "problem/operation.hpp"

namespace tw {

/// A floating-point format that C++ lacks, as its bits. All exponents but the largest are as in IEEE 754.
template <class Bits, int kFractionBits, Bits kFirstNonFinite>
struct SmallFloat {
  static constexpr int kSign = 1 << (8 * sizeof(Bits) - 1);
  static constexpr int kOne = 1 << kFractionBits;
  static constexpr int kLeastExponent = 2 - kSign / kOne / 2;

  Bits bits = 0;

  SmallFloat() = default;
  /// The nearest value, with ties to even. What is out of range becomes NaN.
  explicit SmallFloat(std::complex<double> value) : bits(kSign - 1) {
    const double size = std::abs(value.real());
    if (!std::isfinite(size)) return;
    const int exponent = size == 0 ? kLeastExponent : std::max(std::ilogb(size), kLeastExponent);
    const auto magnitude =
        (exponent - kLeastExponent) * kOne + std::lrint(std::ldexp(size, kFractionBits - exponent));
    if (magnitude < kFirstNonFinite) bits = static_cast<Bits>(magnitude | (value.real() < 0 ? kSign : 0));
  }

  /// NaN for an infinity too.
  explicit operator std::complex<double>() const {
    const int magnitude = bits % kSign;
    if (magnitude >= kFirstNonFinite) return NAN;
    const int binade = std::max(magnitude / kOne - 1, 0);
    const double size = std::ldexp(magnitude - binade * kOne, binade + kLeastExponent - kFractionBits);
    return bits >= kSign ? -size : size;
  }
};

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
      case Type::f16:
        return use(SmallFloat<std::uint16_t, 10, 0x7c00>{});
      case Type::bf16:
        return use(SmallFloat<std::uint16_t, 7, 0x7f80>{});
      case Type::e4m3:
        return use(SmallFloat<std::uint8_t, 3, 0x7f>{});
      case Type::i8:
        return use(std::int8_t{});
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
