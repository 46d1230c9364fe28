#pragma once

#include <cstdint>
#include <initializer_list>

namespace tw {

/// A set of an enumeration's values, for tables that are written as constants.
template <class Enum>
class Set {
 public:
  constexpr Set() = default;
  constexpr Set(std::initializer_list<Enum> values) {
    for (const Enum value : values) insert(value);
  }

  constexpr void insert(Enum value) { bits_ |= bit(value); }
  constexpr bool contains(Enum value) const { return (bits_ & bit(value)) != 0; }
  constexpr bool contains(Set other) const { return (other.bits_ & ~bits_) == 0; }
  constexpr Set operator|(Set other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  static constexpr std::uint64_t bit(Enum value) { return std::uint64_t{1} << static_cast<int>(value); }

  std::uint64_t bits_ = 0;
};

}  // namespace tw
