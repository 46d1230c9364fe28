// Householder QR of a tile in registers.
#include "portable/qr/tile.h"

// Scaling a column changes no reflector. Done once at the start, it spares each step the search for a scale.
FUNCTION void scale_columns(LOCAL Exchange* shared, Tile tile) {
  FOR_COLUMNS(q, 0) {
    Real largest = 0;
    FOR_ROWS(r, 0) largest = with_largest_part(largest, tile[q][r]);
    shared->partial[column_of(q)][own_lane()] = make_value(largest, 0);
  }
  sync_block();
  FOR_COLUMNS_IN_CHARGE(c, 0) {
    Real largest = 0;
    EACH for (int lane = 0; lane < LANES; ++lane) largest =
        fmax(largest, real_part(shared->partial[c][lane]));
    shared->exponent[c] = scaling_exponent(largest);
  }
  sync_block();
  FOR_COLUMNS(q, 0) {
    const Real scale = two_to(shared->exponent[column_of(q)]);
    FOR_ROWS(r, 0) tile[q][r] = times_real(tile[q][r], scale);
  }
}

// One round of sums gives both the norm of column j's tail and that tail's products with the other columns.
// The column itself stays as it is.
FUNCTION void eliminate(LOCAL Exchange* shared, Tile tile, int phase, int j, GLOBAL Value* tau,
                        bool is_real) {
  LOCAL Value* vector = shared->vector[j % 2];
  const int pivot = opaque(j - own_lane());
  if (column_of(phase) == j) {
    FOR_ROWS(r, phase) {
      const bool is_below = r * LANES >= (phase + 1) * GROUPS || r * LANES > pivot;
      (vector + own_lane())[r * LANES] = is_below ? tile[phase][r] : ZERO;
    }
  }
  sync_block();
  share_products(shared, tile, vector, phase);
  FOR_ROWS(r, phase) {
    if (r * LANES < (phase + 1) * GROUPS && r * LANES == pivot) {
      FOR_COLUMNS(q, phase)(shared->pivot_row + own_group())[q * GROUPS] = tile[q][r];
    }
  }
  sync_block();
  FOR_COLUMNS_IN_CHARGE(c, j) {
    const Value tail_product = product_of(shared, c);
    const Reflector h = reflector_of(shared->pivot_row[j], real_part(product_of(shared, j)));
    const Value product = multiply_add(conjugate(h.inverse), tail_product, shared->pivot_row[c]);
    shared->weight[c] = multiply(h.inverse, multiply(conjugate(h.tau), product));
    if (c == j) {
      vector[j] = h.head;
      shared->inverse[j] = h.inverse;
      shared->beta[j] = h.beta;
      if (is_real) *tau = h.tau;
    }
  }
  sync_block();
  update_tile(shared, tile, vector, phase, j + 1);
}

// Leaves R and the tails of k reflectors, as GEQRF does. Only a real task writes tau.
FUNCTION void factor_tile(LOCAL Exchange* shared, Tile tile, int k, GLOBAL Value* tau, Index inc,
                          bool is_real) {
  scale_columns(shared, tile);
  EACH for (int phase = 0; phase < COLUMNS; ++phase) {
    _Pragma("unroll 1") for (int j = phase * GROUPS; j < min(k, (phase + 1) * GROUPS); ++j)
        eliminate(shared, tile, phase, j, tau + j * inc, is_real);
  }
  FOR_COLUMNS(q, 0) {
    const int c = opaque(column_of(q)), diagonal = opaque(c - own_lane());
    const Real unscale = two_to(-shared->exponent[c]), beta = c < k ? shared->beta[c] : 0;
    const Value inverse = c < k ? shared->inverse[c] : ZERO;
    FOR_ROWS(r, 0) {
      const bool is_below = r * LANES >= (q + 1) * GROUPS || r * LANES > diagonal;
      const Value in_r = r * LANES == diagonal ? make_value(beta, 0) : tile[q][r];
      tile[q][r] = is_below ? multiply(tile[q][r], inverse) : times_real(in_r, unscale);
    }
  }
}
