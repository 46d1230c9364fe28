// Batches of small real products on the tensor cores, with one product for each warp.
// Constants: M, N, K, WARPS, and A_BY_COLUMN and its like for B, C and D.
//
// Odd sizes leave columns that neither TMA nor ldmatrix can read. So a matrix is copied to shared memory as
// it lies, and each lane picks its fragments' elements from there.
#include "cuda/tiny_mma/atom.cuh"
#include "cuda/tiny_mma/staged.cuh"
#include "portable/gemm.h"

typedef Staged<In, TRANS_A ? K : M, TRANS_A ? M : K, A_BY_COLUMN> StagedA;
typedef Staged<In, TRANS_B ? N : K, TRANS_B ? K : N, B_BY_COLUMN> StagedB;
typedef Staged<Out, M, N, C_BY_COLUMN> StagedC;
typedef Staged<Out, M, N, D_BY_COLUMN> StagedD;

constexpr int ATOMS_M = (M + 15) / 16, ATOMS_N = (N + 7) / 8;
// The results take the place of the factors.
constexpr int FACTOR_BYTES = StagedA::BYTES + StagedB::BYTES, RESULT_BYTES = StagedC::BYTES + StagedD::BYTES;
constexpr int WARP_BYTES = FACTOR_BYTES > RESULT_BYTES ? FACTOR_BYTES : RESULT_BYTES;

FUNCTION void multiply(Sum (&sums)[ATOMS_M][ATOMS_N][4], const StagedA& a, const StagedB& b) {
  UNROLL for (int depth = 0; depth < K; depth += MMA_K) {
    Factor of_a[ATOMS_M][4];
    UNROLL for (int i = 0; i < ATOMS_M; ++i) {
      UNROLL for (int w = 0; w < 4; ++w) of_a[i][w] =
          factor_at<M, TRANS_A, A_BY_COLUMN>(a, 16 * i + w % 2 * 8, depth + w / 2 * MMA_K / 2);
    }
    UNROLL for (int j = 0; j < ATOMS_N; ++j) {
      const Factor of_b[2] = {factor_at<N, !TRANS_B, B_BY_COLUMN>(b, 8 * j, depth),
                              factor_at<N, !TRANS_B, B_BY_COLUMN>(b, 8 * j, depth + MMA_K / 2)};
      UNROLL for (int i = 0; i < ATOMS_M; ++i) mma(sums[i][j], of_a[i], of_b);
    }
  }
}

// Calls `use(sum, row, column)` for this lane's sums that lie inside the result.
template <class Use>
FUNCTION void for_sums(const Sum (&sums)[ATOMS_M][ATOMS_N][4], Use use) {
  UNROLL for (int i = 0; i < 2 * ATOMS_M; ++i) {
    UNROLL for (int j = 0; j < 2 * ATOMS_N; ++j) {
      const int top = 8 * i, left = j / 2 * 8 + j % 2;
      const int row = top + lane_index() / 4, column = left + lane_index() % 4 * 2;
      if (top < M && left < N && (top + 8 <= M || row < M) && (left + 7 <= N || column < N))
        use(sums[i / 2][j / 2][i % 2 * 2 + j % 2], row, column);
    }
  }
}

KERNEL(32 * WARPS) tiny_mma_gemm(GEMM_PARAMETERS) {
  char* const room = dynamic_shared + threadIdx.x / 32 * WARP_BYTES;
  const Index entry = block_index() * WARPS + threadIdx.x / 32;
  await_previous_kernel();
  if (entry >= batch) return;

  const StagedA staged_a(room, matrix_at(const In, a, entry), a.ld);
  const StagedB staged_b(room + StagedA::BYTES, matrix_at(const In, b, entry), b.ld);
  staged_a.start_fetch();
  staged_b.start_fetch();
  const Epilogue epilogue = epilogue_of(entry);
  const StagedC staged_c(room + StagedD::BYTES, epilogue.c, epilogue.ldc);
  if (!is_zero(epilogue.beta)) staged_c.start_prefetch();
  await_copies<0>();
  __syncwarp();
  Sum sums[ATOMS_M][ATOMS_N][4] = {};
  multiply(sums, staged_a, staged_b);
  __syncwarp();

  const StagedD staged_d(room, epilogue.d, epilogue.ldd);
  if (is_zero(epilogue.beta)) {
    for_sums(sums, [&](Value sum, int row, int column) {
      staged_d.at(row, column) = to_out(biased_and_activated(&epilogue, times_alpha(&epilogue, sum), row));
    });
  } else {
    staged_c.start_fetch();
    await_copies<0>();
    __syncwarp();
    for_sums(sums, [&](Value sum, int row, int column) {
      staged_d.at(row, column) = to_out(result_given_c(&epilogue, sum, staged_c.at(row, column), row));
    });
  }
  __syncwarp();
  staged_d.write_back();
}
