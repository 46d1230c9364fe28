// A large batch of tiny GEMMs on a CPU. The sizes are constants, nothing is packed, and a work-item does a
// run of entries.
//
// Constants: M, N and K; LANES, such that a Vector is no longer than a column; COLUMNS, summed at once.
#include "opencl/vector_epilogue.h"
#include "portable/gemm.h"

#define VECTORS ((M + WIDTH - 1) / WIDTH)

// The last Vector of a column overlaps the one before it, so that none reaches past the end.
FUNCTION int row_of(int vector) { return min(vector * WIDTH, M - WIDTH); }

FUNCTION Vector load_a(GLOBAL const In* a, Index lda, int row, int p) {
#if TRANS_A
  Lanes column;
  UNROLL for (int i = 0; i < WIDTH; ++i) column.at[i] = from_in(a[a_index(row + i, p, lda)]);
  return column.whole;
#else
  return load_in(a + a_index(row, p, lda));
#endif
}

FUNCTION void multiply_columns(const Epilogue* e, const Vector* a, GLOBAL const In* b, Index ldb, int first) {
  Vector sums[COLUMNS][PARTS][VECTORS] = {0};
#pragma unroll 4
  for (int p = 0; p < K; ++p) {
    UNROLL for (int j = 0; j < COLUMNS; ++j) {
      const Value factor = from_in(b[b_index(p, N % COLUMNS ? min(first + j, N - 1) : first + j, ldb)]);
      UNROLL for (int part = 0; part < PARTS; ++part) {
        UNROLL for (int v = 0; v < VECTORS; ++v) sums[j][part][v] +=
            a[p * VECTORS + v] * part_of(factor, part);
      }
    }
  }
  UNROLL for (int j = 0; j < COLUMNS; ++j) {
    if (N % COLUMNS && first + j >= N) continue;
    Vector results[VECTORS];  // D may be C, so an overlap is read twice before it is written
    UNROLL for (int v = 0; v < VECTORS; ++v) {
      const Vector whole = join_parts(sums[j][0][v], sums[j][PARTS - 1][v], CONJ_A, CONJ_B);
      results[v] = results_of(e, whole, row_of(v), first + j);
    }
    UNROLL for (int v = 0; v < VECTORS; ++v) store_out(e->d + row_of(v) + (first + j) * e->ldd, results[v]);
  }
}

KERNEL(1) small_gemm(GEMM_PARAMETERS, Index run) {
  const Index end = min((block_index() + 1) * run, batch);
  ROLLED for (Index entry = block_index() * run; entry < end; ++entry) {
    GLOBAL const In* const a = matrix_at(const In, a, entry);
    Vector columns_of_a[K * VECTORS];
    ROLLED for (int p = 0; p < K; ++p) {
      UNROLL for (int v = 0; v < VECTORS; ++v) columns_of_a[p * VECTORS + v] =
          load_a(a, ld_of(a), row_of(v), p);
    }
    const Epilogue epilogue = epilogue_of(entry);
    ROLLED for (int first = 0; first < N; first += COLUMNS) {
      multiply_columns(&epilogue, columns_of_a, matrix_at(const In, b, entry), ld_of(b), first);
    }
  }
}
