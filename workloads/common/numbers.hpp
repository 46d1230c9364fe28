#pragma once

#include <sys/mman.h>

#include <cmath>
#include <cstdint>
#include <new>
#include <vector>

#include "problem/arithmetic.hpp"

// The OpenMP versions' inner loops get AVX2 and FMA where the processor has them. Clang cannot clone
// templates.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__clang__)
#define TW_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TW_VECTORISED
#endif

namespace tw::workloads {

/// Leaves memory untouched, so that each page is first met by a thread that works on it, and asks for huge
/// pages.
template <class T>
struct UntouchedAllocator {
  using value_type = T;

  T* allocate(std::size_t count) {
    void* const memory =
        mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) { munmap(memory, count * sizeof(T)); }
  void construct(T* /*element*/) {}
  bool operator==(const UntouchedAllocator&) const = default;
};

/// An array that may hold gigabytes.
template <class Real>
using Numbers = std::vector<Real, UntouchedAllocator<Real>>;

/// Fixed random numbers in [least, most), which can be drawn in any order.
struct Uniform {
  std::uint64_t seed = 0;
  double least = 0;
  double most = 1;
  double grid = 0;  ///< Unless it is 0, the numbers are multiples of this.

  double operator[](Index index) const {
    std::uint64_t bits = ((seed << 48) + index + 1) * 0x9e3779b97f4a7c15U;  // SplitMix64
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    const double value =
        least + (most - least) * static_cast<double>(static_cast<Index>(bits >> 11)) * 0x1p-53;
    return grid == 0 ? value : std::floor(value / grid) * grid;
  }
};

/// Between two points of so many coordinates, worked out in `Sum`.
template <class Sum, int kCoordinates, class Real>
Sum squared_distance(const Real* one, const Real* other) {
  Sum sum = 0;
  for (int d = 0; d < kCoordinates; ++d) sum += (Sum{one[d]} - other[d]) * (Sum{one[d]} - other[d]);
  return sum;
}

}  // namespace tw::workloads
