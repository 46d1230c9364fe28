#include "properties/harness/host_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tw::test {
namespace {

/// A floating-point type of 8 or 16 bits, as the ascending list of its finite magnitudes.
class NarrowFormat {
 public:
  NarrowFormat(int exponent_bits, int fraction_bits, bool has_infinity)
      : sign_(1U << (exponent_bits + fraction_bits)) {
    const unsigned one = 1U << fraction_bits;
    const int bias = (1 << (exponent_bits - 1)) - 1;
    for (unsigned bits = 0; bits < sign_ - (has_infinity ? one : 1); ++bits) {
      const int exponent = static_cast<int>(bits / one);
      values_.push_back(
          std::ldexp(bits % one + (exponent > 0 ? one : 0), std::max(exponent, 1) - bias - fraction_bits));
    }
  }

  /// Whatever is not finite reads as NaN, which no test expects.
  double decode(unsigned bits) const {
    const double magnitude = bits % sign_ < values_.size() ? values_[bits % sign_] : NAN;
    return bits >= sign_ ? -magnitude : magnitude;
  }

  unsigned encode(double value) const {
    if (std::isnan(value)) return sign_ - 1;
    const double size = std::abs(value);
    auto bits =
        static_cast<unsigned>(std::lower_bound(values_.begin(), values_.end() - 1, size) - values_.begin());
    if (bits > 0) {
      const double middle = (values_[bits - 1] + values_[bits]) / 2;
      if (size < middle || (size == middle && bits % 2 == 1)) --bits;
    }
    return bits + (value < 0 ? sign_ : 0);
  }

 private:
  unsigned sign_;
  std::vector<double> values_;
};

const NarrowFormat& format_of(Type type) {
  static const NarrowFormat f16(5, 10, true);
  static const NarrowFormat bf16(8, 7, true);
  static const NarrowFormat e4m3(4, 3, false);
  return type == Type::f16 ? f16 : type == Type::bf16 ? bf16 : e4m3;
}

template <class Stored, class Value>
void put(std::byte* to, Value value) {
  const auto stored = static_cast<Stored>(value);
  std::memcpy(to, &stored, sizeof stored);
}

template <class Stored>
Stored take(const std::byte* from) {
  Stored stored;
  std::memcpy(&stored, from, sizeof stored);
  return stored;
}

}  // namespace

void write_element(Type type, std::byte* to, Exact value) {
  const auto real = static_cast<double>(value.real());
  switch (type) {
    case Type::f16:
    case Type::bf16:
      return put<std::uint16_t>(to, format_of(type).encode(real));
    case Type::e4m3:
      return put<std::uint8_t>(to, format_of(type).encode(real));
    case Type::i8:
      return put<std::int8_t>(to, std::isnan(real) ? 99 : real);
    case Type::i32:
      return put<std::int32_t>(to, std::isnan(real) ? 1 << 30 : real);
    case Type::f64:
      return put<double>(to, real);
    case Type::c32:
      return put<std::complex<float>>(to, value);
    case Type::c64:
      return put<std::complex<double>>(to, value);
    default:
      return put<float>(to, real);
  }
}

Exact read_element(Type type, const std::byte* from) {
  switch (type) {
    case Type::f16:
    case Type::bf16:
      return format_of(type).decode(take<std::uint16_t>(from));
    case Type::e4m3:
      return format_of(type).decode(take<std::uint8_t>(from));
    case Type::i8:
      return take<std::int8_t>(from);
    case Type::i32:
      return take<std::int32_t>(from);
    case Type::f64:
      return take<double>(from);
    case Type::c32:
      return take<std::complex<float>>(from);
    case Type::c64:
      return take<std::complex<double>>(from);
    default:
      return take<float>(from);
  }
}

Exact rounded_to(Type type, Exact value) {
  std::array<std::byte, 16> element{};
  write_element(type, element.data(), value);
  return read_element(type, element.data());
}

HostMatrix::HostMatrix(Type element, Extent size, Index batch, bool is_row_major, const Storage& where,
                       std::byte filler)
    : type(element), extent(size), row_major(is_row_major), storage(where) {
  for (Index entry = 0; entry < batch; ++entry) starts.push_back(entry * storage.stride);
  const std::size_t end = extent.empty() || batch == 0
                              ? storage.offset * size_of(type)
                              : position(batch - 1, extent.rows - 1, extent.columns - 1);
  // An input ends with its last element half of the time, so that a memory checker sees a read past it.
  const Index guard = filler == std::byte{0xff} && (extent.rows + extent.columns) % 2 == 0 ? 0 : 512;
  bytes.assign(end + size_of(type) + guard, filler);
  if (storage.table) std::ranges::shuffle(starts, Random(bytes.size()));
}

}  // namespace tw::test
