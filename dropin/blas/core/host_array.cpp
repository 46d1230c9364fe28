#include "blas/core/host_array.hpp"

#include <cstring>

namespace tw::dropin {
namespace {

/// Calls `visit(place in the array, offset when packed, bytes)` for each stretch that is contiguous in both.
template <class Visit>
void for_each_run(const HostArray& array, Index first, Index end, const Visit& visit) {
  const Index element = size_of(array.type);
  for (Index number = first; number < end; ++number) {
    const Index column = number % array.extent.columns;
    const Index start = number / array.extent.columns * array.stride + column * array.ld;
    const Index top = array.triangle == Uplo::lower ? column : 0;
    const Index bottom = array.triangle == Uplo::upper ? column + 1 : array.extent.rows;
    const Index length = array.row_step == 1 ? bottom - top : 1;
    for (Index row = top; row < bottom; row += length) {
      visit(array.data + (start + row * array.row_step) * element,
            ((number - first) * array.extent.rows + row) * element, length * element);
    }
  }
}

/// Only infinities and NaNs have an exponent of all ones, and adding 1 to that carries into the sign.
bool are_finite(const std::byte* numbers, Index bytes, bool are_double) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const std::uint64_t exponents = are_double ? 0x7ff00000'00000000 : 0x7f800000'7f800000;
  const std::uint64_t ones = are_double ? 0x00100000'00000000 : 0x00800000'00800000;
  Words carries{};
  const auto add = [&](const std::byte* from, std::size_t length) {
    Words words{};
    std::memcpy(&words, from, length);
    carries |= (words & exponents) + ones;
  };
  const Index whole = round_down(bytes, sizeof(Words));
  for (Index offset = 0; offset < whole; offset += sizeof(Words)) add(numbers + offset, sizeof(Words));
  add(numbers + whole, bytes - whole);
  return ((carries[0] | carries[1]) & (exponents + ones)) == 0;
}

}  // namespace

void HostArray::pack(std::byte* packed, Index first, Index end) const {
  for_each_run(*this, first, end, [=](const std::byte* place, Index offset, Index length) {
    std::memcpy(packed + offset, place, length);
  });
}

void HostArray::unpack(const std::byte* packed, Index first, Index end) const {
  for_each_run(*this, first, end, [=](std::byte* place, Index offset, Index length) {
    std::memcpy(place, packed + offset, length);
  });
}

bool HostArray::is_finite(const std::byte* packed, Index first, Index end) const {
  bool finite = true;
  for_each_run(*this, first, end, [&](const std::byte* /*place*/, Index offset, Index length) {
    finite = finite && are_finite(packed + offset, length, is_double(type));
  });
  return finite;
}

}  // namespace tw::dropin
