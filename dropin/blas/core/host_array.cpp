#include "blas/core/host_array.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

namespace tw::dropin {
namespace {

/// Calls `visit(place in the array, offset when packed, bytes)` for each stretch that is contiguous in both.
template <class Visit>
void for_each_run(const HostArray& array, Index first, Index end, const Visit& visit,
                  bool with_diagonal = true) {
  const Index gap = with_diagonal ? 0 : 1;
  const Index element = size_of(array.type);
  for (Index number = first; number < end; ++number) {
    const Index column = number % array.extent.columns;
    if (column >= array.corner.columns) continue;
    const Index start = number / array.extent.columns * array.stride + column * array.ld;
    const Index top = array.triangle == Uplo::lower ? column + gap : 0;
    const Index bottom =
        std::min(array.triangle == Uplo::upper ? column + 1 - gap : array.extent.rows, array.corner.rows);
    const Index length = array.row_step == 1 ? bottom - top : 1;
    for (Index row = top; row < bottom; row += length) {
      visit(array.data + (start + row * array.row_step) * element,
            ((number - first) * array.extent.rows + row) * element, length * element);
    }
  }
}

using Words = std::uint64_t __attribute__((vector_size(16)));

/// Only infinities and NaNs have an exponent of all ones, and adding 1 to that carries into the sign.
class FiniteTest {
 public:
  explicit FiniteTest(Type type)
      : exponents_(is_double(type) ? 0x7ff00000'00000000 : 0x7f800000'7f800000),
        ones_(is_double(type) ? 0x00100000'00000000 : 0x00800000'00800000) {}

  /// Takes in up to a vector of numbers, and returns them.
  Words read(const std::byte* numbers, std::size_t bytes = sizeof(Words)) {
    Words words{};
    std::memcpy(&words, numbers, bytes);
    carries_ |= (words & exponents_) + ones_;
    return words;
  }

  void read_all(const std::byte* numbers, Index bytes) {
    const Index whole = round_down(bytes, sizeof(Words));
    for (Index offset = 0; offset < whole; offset += sizeof(Words)) read(numbers + offset);
    read(numbers + whole, bytes - whole);
  }

  bool has_passed() const { return ((carries_[0] | carries_[1]) & (exponents_ + ones_)) == 0; }

 private:
  std::uint64_t exponents_;
  std::uint64_t ones_;
  Words carries_{};
};

/// Copies a stretch of `array`, and returns whether it is finite. An array too large for a
/// core's cache is written past it, which saves reading the old contents. The test then costs nothing, as
/// memory sets the pace.
bool copy_run(const HostArray& array, std::byte* to, const std::byte* from, Index bytes) {
  FiniteTest test(array.type);
  const auto copy_plainly = [&](Index start, Index end) {
    std::memcpy(to + start, from + start, end - start);
    test.read_all(from + start, end - start);
  };
  Index done = 0;
#ifdef __SSE2__
  constexpr Index kCacheLine = 64;
  const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % kCacheLine);
  if (array.bytes() >= 4 * kMiB && bytes >= kKiB && head % (is_double(array.type) ? 8 : 4) == 0) {
    copy_plainly(0, head);
    for (done = head; done + kCacheLine <= bytes; done += kCacheLine) {
#pragma GCC unroll 4
      for (Index part = 0; part < kCacheLine; part += sizeof(Words))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done + part),
                         __m128i(test.read(from + done + part)));
    }
  }
#endif
  copy_plainly(done, bytes);
  return test.has_passed();
}

/// Stores past the cache are in no order with later ones, which tell others that the bytes are there.
void finish_copying() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

bool are_runs_finite(const HostArray& array, const std::byte* packed, Index first, Index end,
                     bool with_diagonal) {
  FiniteTest test(array.type);
  const auto read = [&](const std::byte* /*place*/, Index offset, Index length) {
    test.read_all(packed + offset, length);
  };
  for_each_run(array, first, end, read, with_diagonal);
  return test.has_passed();
}

}  // namespace

bool HostArray::pack(std::byte* packed, Index first, Index end) const {
  bool finite = true;
  for_each_run(*this, first, end, [&](const std::byte* place, Index offset, Index length) {
    finite &= copy_run(*this, packed + offset, place, length);
  });
  finish_copying();
  if (finite || !is_blas_type(type)) return true;
  return triangle && are_runs_finite(*this, packed, first, end, /*with_diagonal=*/false);
}

bool HostArray::unpack(const std::byte* packed, Index first, Index end) const {
  bool finite = true;
  for_each_run(*this, first, end, [&](std::byte* place, Index offset, Index length) {
    finite &= copy_run(*this, place, packed + offset, length);
  });
  finish_copying();
  return finite;
}

bool HostArray::is_finite(const std::byte* packed, Index first, Index end) const {
  return are_runs_finite(*this, packed, first, end, /*with_diagonal=*/true);
}

}  // namespace tw::dropin
