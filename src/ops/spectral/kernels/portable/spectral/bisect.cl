// The values alone of a tridiagonal or bidiagonal matrix, by bisection. A thread finds one, to its last bit.
// Constants: HERMITIAN and THREADS. IN_TYPE is real.
#include "portable/spectral/numbers.h"

// A count is one long chain of divisions. Three of them at once take little longer, and give two bits.
#define PARTS 4
#define FOR_CUTS(k) UNROLL for (int k = 1; k < PARTS; ++k)

// How many values are at most `sign` times each cut: as many as the shifted matrix has negative pivots.
// The singular values and their negatives are the eigenvalues of the band, laid beside a diagonal of zeros.
FUNCTION void count_values(GLOBAL const Real* band, int order, Real sign, const Real* cuts, int* counts) {
  const int stride = HERMITIAN ? 2 : 1;
  Real pivots[PARTS];
  FOR_CUTS(k) {
    pivots[k] = 1;
    counts[k] = HERMITIAN ? 0 : -order;
  }
  for (int i = 0; i < 2 * order; i += stride) {
    const Real diagonal = HERMITIAN ? band[i] : 0, beside = i > 0 ? band[i - 1] : 0;
    FOR_CUTS(k) {
      const Real pivot = diagonal - sign * cuts[k] - beside * (beside / pivots[k]);
      pivots[k] = fabs(pivot) < LEAST_NORMAL ? -LEAST_NORMAL : pivot;
      counts[k] += pivot < LEAST_NORMAL;
    }
  }
}

KERNEL(THREADS) bisect(BISECT_PARAMETERS) {
  await_previous_kernel();
  const Index index = block_index() * THREADS + thread_index(), entry = index / order;
  if (entry >= batch) return;
  const int n = (int)order, rank = (int)(index % order);
  GLOBAL const Real* elements = matrix_at(Real, band, entry);

  // `low` and `high` bound the value's size. One that is under `low` from the start counts as 0.
  Real low = LEAST_ACCURATE, high = 0, cuts[PARTS + 1];
  int counts[PARTS];
  for (int i = 0; i < 2 * n; ++i) high = fmax(high, 4 * fabs(elements[i]));
  FOR_CUTS(k) cuts[k] = low;
  count_values(elements, n, 1, cuts, counts);
  const bool is_positive = counts[1] <= rank;
  if (HERMITIAN) count_values(elements, n, -1, cuts, counts);
  const bool is_negative = HERMITIAN && counts[1] > rank;

  while ((is_positive || is_negative) && low < between(low, high) && between(low, high) < high) {
    cuts[0] = low;
    cuts[PARTS] = high;
    UNROLL for (int reach = PARTS / 2; reach > 0; reach /= 2) {
      UNROLL for (int k = reach; k < PARTS; k += 2 * reach) cuts[k] =
          between(cuts[k - reach], cuts[k + reach]);
    }
    count_values(elements, n, is_negative ? -1 : 1, cuts, counts);
    FOR_CUTS(k) {
      if (!(low < cuts[k] && cuts[k] < high)) continue;
      if ((counts[k] > rank) == is_negative) {
        low = cuts[k];
      } else {
        high = cuts[k];
      }
    }
  }
  matrix_at(Real, found, entry)[rank] = is_negative ? -low : is_positive ? high : 0;
}
