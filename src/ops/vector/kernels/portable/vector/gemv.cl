// GEMV for GPUs. A block is `down` threads along A's columns, by `across` threads along its rows, by
// `together` matrices of a batch. In a step, a thread loads PACKS Packs of each of up to COLUMNS columns.
//
// A block's outputs are one of `tiles` runs of y, summed over one of `splits` chunks of x. With several
// chunks it writes partial sums, and `sum_splits.cl` follows. conj(A) x is worked out as conj(A conj(x)).
// Constants: TRANSPOSED, THREADS, RESIDENTS, WIDTH (which divides m), PACKS, COLUMNS, ONCE.
#include "portable/vector/lanes.h"
#include "portable/vector/packs.h"

#define ROWS (PACKS * WIDTH)
#define SUMS (TRANSPOSED ? COLUMNS : ROWS)

// A block may live for one step, so it cannot afford real divisions. `inverse` is 2^31 / the divisor + 1.
FUNCTION uint small_quotient(uint dividend, Index inverse) { return (ulong)dividend * (uint)inverse >> 31; }

// A thread's part of a step, from its first elements of A and x. Its Packs are `next_pack` elements apart.
typedef struct {
  GLOBAL const Value* a;
  GLOBAL const Value* x;
  Index next_column, next_x;
  int next_pack;
  bool conjugated;
} Step;

// Of its elements, those in the first `columns` columns and less than `rows` rows down exist. With `is_whole`
// all do. That is only for threads of one Pack: with more, a ragged column would send a warp both ways.
FUNCTION void add_step(Value* own, const Step* step, bool is_whole, int rows, int columns) {
  Pack packs[COLUMNS][PACKS];
  GLOBAL const Value* from = step->a;
  UNROLL for (int c = 0; c < COLUMNS; ++c, from += step->next_column) {
    UNROLL for (int p = 0; p < PACKS; ++p) {
      const bool exists = is_whole || (c < columns && (p == 0 || p * step->next_pack < rows));
      GLOBAL const Value* at = from + p * step->next_pack;
      packs[c][p] = ONCE ? load_once(at, exists) : load_pack(at, exists);
    }
  }
#if TRANSPOSED
  UNROLL for (int p = 0; p < PACKS; ++p) {
    const Pack factors =
        load_pack(step->x + p * step->next_x, is_whole || p == 0 || p * step->next_pack < rows);
    UNROLL for (int i = 0; i < WIDTH; ++i) {
      const Value factor = conjugate_if(step->conjugated, factors.at[i]);
      UNROLL for (int c = 0; c < COLUMNS; ++c) own[c] = multiply_add(packs[c][p].at[i], factor, own[c]);
    }
  }
#else
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    const Value factor =
        is_whole || c < columns ? conjugate_if(step->conjugated, step->x[c * step->next_x]) : ZERO;
    UNROLL for (int i = 0; i < ROWS; ++i) own[i] =
        multiply_add(packs[c][i / WIDTH].at[i % WIDTH], factor, own[i]);
  }
#endif
}

// How many of a thread's columns, which are `across` apart, lie in the next `left`.
FUNCTION int columns_in(int left, int across) {
  int count = 0;
  UNROLL for (int c = 0; c < COLUMNS; ++c) count += c * across < left;
  return count;
}

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS)
gemv(SCALAR(alpha), SCALAR(beta), MATRIX(a), MATRIX(x), MATRIX(y), MATRIX(partials), Index m, Index n,
     Index batch, Index conjugated, Index down, Index across, Index together, Index outputs, Index tiles,
     Index splits, Index chunk, Index down_inverse, Index across_inverse, Index outputs_inverse) {
  SHARED Value sums[THREADS * (SUMS + 1)];
  const int strip = small_quotient(thread_index(), down_inverse), along = thread_index() - strip * (int)down;
  const int member = small_quotient(strip, across_inverse), aside = strip - member * (int)across;
  const uint block = block_index();
  const uint layer = tiles == 1 ? block : block < (uint)tiles ? 0 : block / (uint)tiles;
  const uint group = splits == 1 ? layer : layer < (uint)splits ? 0 : layer / (uint)splits;
  const int split = layer - group * (uint)splits, first_entry = group * (uint)together;
  const int members = least(together, batch - first_entry), pitch = (int)outputs * (int)together | 1;
  const int length = TRANSPOSED ? n : m, first_output = (block - layer * (uint)tiles) * (uint)outputs;
  const int outputs_here = least(outputs, length - first_output);
  const int first = split * (int)chunk, depth = least(chunk, (TRANSPOSED ? m : n) - first);
  await_previous_kernel();

  Value own[SUMS];
  UNROLL for (int i = 0; i < SUMS; ++i) own[i] = ZERO;
  const int row = along * WIDTH, next_pack = (int)down * WIDTH;
  if (member < members && (TRANSPOSED ? aside : row) < outputs_here && !is_zero(scalar_of(alpha))) {
    const Index incx = TRANSPOSED && WIDTH > 1 ? 1 : inc_of(x);
    const Index corner = TRANSPOSED ? first + first_output * ld_of(a) : first_output + first * ld_of(a);
    Step step = {
        matrix_at(const Value, a, first_entry + member) + corner + row + aside * ld_of(a),
        vector_at(const Value, x, first_entry + member) + ((Index)first + (TRANSPOSED ? row : aside)) * incx,
        across * ld_of(a),
        (TRANSPOSED ? next_pack : across) * incx,
        next_pack,
        conjugated != 0};
#if TRANSPOSED
    const int columns = columns_in(outputs_here - aside, across);
    for (int rows = depth - row; rows > 0; rows -= PACKS * next_pack) {
      if (PACKS == 1 && columns == COLUMNS) {
        add_step(own, &step, true, rows, columns);
      } else {
        add_step(own, &step, false, rows, columns);
      }
      step.a += PACKS * next_pack;
      step.x += PACKS * step.next_x;
    }
#else
    const int rows = outputs_here - row;
    for (int left = depth - aside; left > 0; left -= COLUMNS * (int)across) {
      if (PACKS == 1 && left > (COLUMNS - 1) * (int)across) {
        add_step(own, &step, true, rows, COLUMNS);
      } else {
        add_step(own, &step, false, rows, columns_in(left, across));
      }
      step.a += COLUMNS * step.next_column;
      step.x += COLUMNS * step.next_x;
    }
#endif
  }

  if (member < together) {
    LOCAL Value* lane = sums + (TRANSPOSED ? along : aside) * pitch + member * (int)outputs;
    UNROLL for (int i = 0; i < SUMS; ++i) {
      if (!TRANSPOSED) lane[i / WIDTH * next_pack + row + i % WIDTH] = own[i];
      if (TRANSPOSED && i * (int)across < (int)outputs) lane[i * (int)across + aside] = own[i];
    }
  }
  const int lanes = fold_lanes(sums, TRANSPOSED ? down : across, pitch);

  const Value of_sum = splits == 1 ? scalar_of(alpha) : ONE, of_y = splits == 1 ? scalar_of(beta) : ZERO;
  const Index next_y = splits == 1 ? inc_of(y) : 1;
#define OUTPUTS_OF(entry)                                           \
  (splits == 1 ? vector_at(Value, y, entry) + first_output * next_y \
               : matrix_at(Value, partials, entry) + (Index)split * length + first_output)
  if (together == 1) {
    GLOBAL Value* to = OUTPUTS_OF(first_entry);
    for (int i = thread_index(); i < outputs_here; i += THREADS)
      store_product(to + i * next_y, of_sum, conjugate_if(conjugated, sum_of_lanes(sums, lanes, pitch, i)),
                    of_y);
    return;
  }
  for (int output = thread_index(); output < members * (int)outputs; output += THREADS) {
    const int later = small_quotient(output, outputs_inverse), i = output - later * (int)outputs;
    if (i >= outputs_here) continue;
    store_product(OUTPUTS_OF(first_entry + later) + i * next_y, of_sum,
                  conjugate_if(conjugated, sum_of_lanes(sums, lanes, pitch, output)), of_y);
  }
}
