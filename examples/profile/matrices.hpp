#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kSize = 128;
constexpr int kRepeats = 5;
constexpr std::size_t kBytes = sizeof(float) * kSize * kSize;

/// Square, column-major operands whose product is known and exact in f32.
struct Matrices {
  Matrices() {
    for (int column = 0; column < kSize; ++column) {
      for (int row = 0; row < kSize; ++row) {
        a[row + column * kSize] = static_cast<float>(row + 1);
        b[row + column * kSize] = static_cast<float>(row + column);
      }
    }
  }

  /// Prints the verdict, and returns the exit status.
  int check() const {
    int wrong = 0;
    for (int column = 0; column < kSize; ++column) {
      for (int row = 0; row < kSize; ++row) {
        const int expected = (row + 1) * (kSize * column + kSize * (kSize - 1) / 2);
        wrong += c[row + column * kSize] != static_cast<float>(expected);
      }
    }
    std::puts(wrong == 0 ? "correct" : "wrong");
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  std::vector<float> a = std::vector<float>(kSize * kSize);
  std::vector<float> b = a;
  std::vector<float> c = a;
};

/// Each of these APIs returns 0 for success.
inline void check_status(int status, const char* call) {
  if (status == 0) return;
  std::fprintf(stderr, "%s gave %d\n", call, status);
  std::exit(EXIT_FAILURE);
}
#define CHECK(call) check_status(call, #call)
