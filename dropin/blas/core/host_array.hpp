#pragma once

#include <optional>

#include "problem/problem.hpp"

namespace tw::dropin {

/// Matrices in the program's memory. A device sees them packed: column after column, with no gaps.
struct HostArray {
  std::byte* data = nullptr;
  Type type = Type::none;
  Extent extent;
  Index ld = 0;                  ///< Elements between columns. This and the other steps may be negative.
  std::optional<Uplo> triangle;  ///< The only part that may be touched.
  Index row_step = 1;
  Index batch = 1;
  Index stride = 0;
  Extent corner = {kMaxSize, kMaxSize};  ///< Only so many leading rows and columns may be touched.

  /// Columns count through the whole batch.
  Index columns() const { return extent.columns * batch; }
  Index column_bytes() const { return extent.rows * size_of(type); }
  Index bytes() const { return columns() * column_bytes(); }

  // Each of these works on the columns from `first` to before `end`, and `packed` is the place of `first`.

  /// Returns false for an infinity or a NaN in one of BLAS's types. A triangle's diagonal does not count,
  /// since a routine may ignore it, or its imaginary part.
  bool pack(std::byte* packed, Index first, Index end) const;
  /// Returns what `is_finite` would.
  bool unpack(const std::byte* packed, Index first, Index end) const;
  /// It has a meaning only for BLAS's four types.
  bool is_finite(const std::byte* packed, Index first, Index end) const;
};

}  // namespace tw::dropin
