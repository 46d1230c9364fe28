#pragma once

#include "properties/harness/case.hpp"

namespace tw::test {

using Exact = std::complex<long double>;

/// The nearest value that `type` holds.
Exact rounded_to(Type type, Exact value);
void write_element(Type type, std::byte* to, Exact value);
Exact read_element(Type type, const std::byte* from);

/// A batch of matrices in host memory, laid out as the caller's buffer is, with room before and after.
struct HostMatrix {
  HostMatrix(Type element, Extent size, Index batch, bool is_row_major, const Storage& where,
             std::byte filler);

  std::size_t position(Index entry, Index row, Index column) const {
    return (storage.offset + starts[entry] +
            (row_major ? row * storage.ld + column : column * storage.ld + row)) *
           size_of(type);
  }
  Exact get(Index entry, Index row, Index column) const {
    return read_element(type, &bytes[position(entry, row, column)]);
  }
  void set(Index entry, Index row, Index column, Exact value) {
    write_element(type, &bytes[position(entry, row, column)], value);
  }

  Type type;
  Extent extent;
  bool row_major;
  Storage storage;
  std::vector<Index> starts;  ///< Of each matrix, past the offset.
  std::vector<std::byte> bytes;
};

using HostOperands = std::map<Slot, HostMatrix>;

}  // namespace tw::test
