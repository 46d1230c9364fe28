#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem/host_matrix.hpp"

// Checksums for factorizations: both sides of an identity such as A = L U are applied to one random vector,
// on the host and in extended precision. That takes the square of the order, where the whole product takes
// its cube.
namespace tw::check {

struct ProbeElement {
  long double re = 0, im = 0;
  /// The same sum over absolute values, which bounds what rounding may have done.
  long double size = 0;
};

struct Probe : std::vector<ProbeElement> {
  using vector::vector;
  /// Values from 1/2 to 1, with random signs.
  static Probe drawn(Index length);
};

Probe operator+(Probe one, const Probe& other);

enum class Diagonal : std::uint8_t { stored, unit, zero };

/// A triangle of a matrix, or without `uplo` all of it.
struct Part {
  std::optional<Uplo> uplo;
  Diagonal diagonal = Diagonal::stored;
};

Probe times(const HostMatrix& matrix, Part part, Trans trans, const Probe& x);
inline Probe times(const HostMatrix& matrix, const Probe& x) { return times(matrix, {}, Trans::n, x); }

double largest_element(const HostMatrix& matrix, Part part);

/// Nothing if each element of `got` is within 16 roundings of `type`, times its size, of `expected`.
std::optional<std::string> mismatch(Type type, const Probe& got, const Probe& expected,
                                    std::string_view what);

}  // namespace tw::check
