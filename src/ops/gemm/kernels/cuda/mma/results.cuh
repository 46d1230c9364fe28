// From the sums of mma.sync to D.
#include "portable/gemm.h"

// Else the compiler works a column's address out again, behind a branch, for each of its elements.
template <class Element>
FUNCTION Element* computed_once(Element* pointer) {
  asm volatile("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// A warp holds DOWN x ACROSS squares of 8 x 8, the first at (row, column) and the others ROW_STEP and
// COLUMN_STEP apart. `sum_at(i, j, e)` is a lane's sum in row lane / 4 and column 2 (lane % 4) + e of square
// (i, j).
template <int DOWN, int ACROSS, int ROW_STEP, int COLUMN_STEP, class SumAt>
FUNCTION void write_results(const Epilogue& epilogue, int row, int column, int m, int n, SumAt sum_at) {
  const int first_row = row + threadIdx.x % 32 / 4, first_column = column + threadIdx.x % 4 * 2;
  const auto row_of = [&](int i) { return first_row + i * ROW_STEP; };
  const auto column_of = [&](int j, int e) { return first_column + j * COLUMN_STEP + e; };
  const auto is_written = [&](int i, int s) { return row_of(i) < m && s < n && is_kept(row_of(i), s); };
  const bool reads_c = !is_zero(epilogue.beta);
  Value bias[DOWN];
  UNROLL for (int i = 0; i < DOWN * HAS_BIAS; ++i) bias[i] = from_out(epilogue.bias[min(row_of(i), m - 1)]);

  // C may be D, so a load never moves past a store. Each strip of 8 columns is read before the one to
  // its left is written.
  Out olds[2][2][DOWN] = {};
  const auto read_strip = [&](int j) {
    UNROLL for (int e = 0; e < 2; ++e) {
      const Out* c = computed_once(epilogue.c + first_row + column_of(j, e) * epilogue.ldc);
      UNROLL for (int i = 0; i < DOWN; ++i) olds[j % 2][e][i] =
          reads_c && is_written(i, column_of(j, e)) ? c[i * ROW_STEP] : Out{};
    }
  };
  const auto write_strip = [&](int j, bool is_plain) {
    if (!is_plain && j + 1 < ACROSS) read_strip(j + 1);
    UNROLL for (int e = 0; e < 2; ++e) {
      Out* d = computed_once(epilogue.d + first_row + column_of(j, e) * epilogue.ldd);
      UNROLL for (int i = 0; i < DOWN; ++i) {
        Value result = sum_at(i, j, e);
        if (!is_plain)
          result = add(times_alpha(&epilogue, result), scaled(epilogue.beta, from_out(olds[j % 2][e][i])));
        result = activate(HAS_BIAS ? add(result, bias[i]) : result);
        if (is_written(i, column_of(j, e))) d[i * ROW_STEP] = to_out(result);
      }
    }
  };
  // A plain product takes a fraction of the instructions, and leaves the f64 units to other warps.
  if (!reads_c && is_zero(add(epilogue.alpha, negate(ONE)))) {
    UNROLL for (int j = 0; j < ACROSS; ++j) write_strip(j, true);
  } else {
    read_strip(0);
    UNROLL for (int j = 0; j < ACROSS; ++j) write_strip(j, false);
  }
}
