// Batches of tiny products on a GPU, at the speed of its memory. M, N and K are constants.
//
// A block takes GROUP consecutive entries. It reads their operands into shared memory as one long run,
// computes THREAD_M x THREAD_N sums a thread, and sends the results back through shared memory as one run
// too.
#include "portable/gemm.h"

#define A_ROWS (TRANS_A ? K : M)
#define A_COLUMNS (TRANS_A ? M : K)
#define B_ROWS (TRANS_B ? N : K)
#define B_COLUMNS (TRANS_B ? K : N)
#define D_ROWS M
#define D_COLUMNS N
#define WIDTH (16 / (int)sizeof(In))
#define THREADS_M ((M + THREAD_M - 1) / THREAD_M)
#define THREADS_N ((N + THREAD_N - 1) / THREAD_N)

// A dense, aligned batch moves in 16-byte chunks, all of a thread's loads ahead of its first store.
#define ROUNDS(size) ((GROUP * (size) + WIDTH * THREADS - 1) / (WIDTH * THREADS))
#define MOST_ROUNDS ROUNDS(M > N ? M * K : N * K)

FUNCTION void read_chunks(uint4* chunks, GLOBAL const In* from, int size, int count) {
  UNROLL for (int round = 0; round < ROUNDS(size); ++round) {
    const int chunk = round * THREADS + thread_index();
    if (chunk < count * size / WIDTH) chunks[round] = ((GLOBAL const uint4*)from)[chunk];
  }
}

// Where element i of a run of matrices lies in shared memory. The host pads columns to X_PITCH and matrices
// to X_SIZE against bank conflicts.
#define PLACE(X, i)                                \
  ((i) + (i) / X##_ROWS * (X##_PITCH - X##_ROWS) + \
   (i) / (X##_ROWS * X##_COLUMNS) * (X##_SIZE - X##_PITCH * X##_COLUMNS))

#define KEEP_CHUNKS(to, chunks, x, X)                                                                       \
  {                                                                                                         \
    const uint elements = count * X##_ROWS * X##_COLUMNS, last = elements / WIDTH * WIDTH + thread_index(); \
    UNROLL for (int round = 0; round < ROUNDS(X##_ROWS * X##_COLUMNS); ++round) {                           \
      const uint i = (round * THREADS + thread_index()) * WIDTH;                                            \
      if (i + WIDTH <= elements) *(LOCAL uint4*)(to + PLACE(X, i)) = chunks[round];                         \
    }                                                                                                       \
    if (last < elements) to[PLACE(X, last)] = matrix_at(const In, x, first)[last];                          \
  }

// Any other batch moves an element at a time.
#define GATHER(to, x, X)                                                                                \
  _Pragma("unroll 4") for (uint i = thread_index(); i < count * X##_ROWS * X##_COLUMNS; i += THREADS) { \
    const uint column = i / X##_ROWS;                                                                   \
    to[PLACE(X, i)] = matrix_at(                                                                        \
        const In, x, first + column / X##_COLUMNS)[i % X##_ROWS + column % X##_COLUMNS * ld_of(x)];     \
  }

KERNEL(THREADS) tiny_gemm(GEMM_PARAMETERS) {
  SHARED uint4 memory[SHARED_CHUNKS];
  LOCAL In* const a_tiles = (LOCAL In*)memory;
  LOCAL In* const b_tiles = a_tiles + (GROUP * A_SIZE + WIDTH - 1) / WIDTH * WIDTH;
  LOCAL Value* const results = (LOCAL Value*)memory;
  const Index first = block_index() * GROUP;
  const int count = min((Index)GROUP, batch - first);
  await_previous_kernel();

  uint4 a_chunks[MOST_ROUNDS], b_chunks[MOST_ROUNDS];
  if (A_DENSE) read_chunks(a_chunks, matrix_at(const In, a, first), M * K, count);
  if (B_DENSE) read_chunks(b_chunks, matrix_at(const In, b, first), N * K, count);
  if (D_DENSE && !is_zero(scalar_of(beta))) {
    const int apart = 64 / sizeof(Out);
    for (int i = thread_index() * apart; i < count * M * N; i += THREADS * apart)
      fetch_ahead(matrix_at(const Out, c, first) + i);
  }
  if (!A_DENSE) GATHER(a_tiles, a, A)
  if (!B_DENSE) GATHER(b_tiles, b, B)
  if (A_DENSE) KEEP_CHUNKS(a_tiles, a_chunks, a, A)
  if (B_DENSE) KEEP_CHUNKS(b_tiles, b_chunks, b, B)
  sync_block();

  // A thread's rows and columns are interleaved with its neighbours', which spreads them over the banks.
  const int mine = thread_index() / (THREADS_M * THREADS_N);
  const int row = thread_index() % THREADS_M, column = thread_index() / THREADS_M % THREADS_N;
  Value sums[THREAD_M][THREAD_N];
  UNROLL for (int i = 0; i < THREAD_M * THREAD_N; ++i) sums[i / THREAD_N][i % THREAD_N] = ZERO;
  if (mine < count) {
    LOCAL const In* my_a = a_tiles + mine * A_SIZE;
    LOCAL const In* my_b = b_tiles + mine * B_SIZE;
#pragma unroll 4
    for (int p = 0; p < K; ++p) {
      UNROLL for (int j = 0; j < THREAD_N; ++j) {
        const Value y = b_value(my_b[(int)b_index(p, min(column + j * THREADS_N, N - 1), B_PITCH)]);
        UNROLL for (int i = 0; i < THREAD_M; ++i) {
          sums[i][j] = multiply_add(a_value(my_a[(int)a_index(min(row + i * THREADS_M, M - 1), p, A_PITCH)]),
                                    y, sums[i][j]);
        }
      }
    }
  }
  sync_block();

  UNROLL for (int i = 0; i < THREAD_M * THREAD_N; ++i) {
    const int r = row + i / THREAD_N * THREADS_M, s = column + i % THREAD_N * THREADS_N;
    if (mine < count && r < M && s < N)
      results[mine * D_SIZE + s * D_PITCH + r] = sums[i / THREAD_N][i % THREAD_N];
  }
  sync_block();

  Epilogue epilogue = epilogue_of(first);
#if D_DENSE  // the group's results are the columns of one wide matrix
  if (!is_zero(epilogue.beta)) {
    // C may be D, so a load never moves past a store. All of a thread's loads come first.
    Out old[THREAD_M * THREAD_N];
    UNROLL for (int j = 0; j < THREAD_M * THREAD_N; ++j) old[j] =
        epilogue.c[min(thread_index() + j * THREADS, count * M * N - 1)];
    UNROLL for (int j = 0; j < THREAD_M * THREAD_N; ++j) {
      const uint i = thread_index() + j * THREADS;
      if (i < count * M * N)
        epilogue.d[i] = to_out(result_given_c(&epilogue, results[PLACE(D, i)], old[j], i % M));
    }
    return;
  }
#endif
#pragma unroll 4
  for (uint i = thread_index(); i < count * M * N; i += THREADS) {
#if D_DENSE
    epilogue.d[i] =
        to_out(biased_and_activated(&epilogue, times_alpha(&epilogue, results[PLACE(D, i)]), i % M));
#else
    epilogue.c = matrix_at(const Out, c, first + i / (M * N));
    epilogue.d = matrix_at(Out, d, first + i / (M * N));
    store_result(&epilogue, results[PLACE(D, i)], i % M, i / M % N);
#endif
  }
}
