// One merge of divide and conquer (Cuppen; Gu and Eisenstat). Each function does one column's share of a
// phase.
//
// A node has the columns from `first` to `end`. In its children's vectors, its matrix is diagonal but for a
// term of rank one, z. A node of a bidiagonal matrix has one row less than columns, and the merge adds the
// row between its children. So its last right vector is a null vector, and its last left one only holds a
// place. Values are in no order: each root goes to the column of its pole.
#include "portable/spectral/secular.h"

#define TOLERANCE (2 * ULP)  // what deflation may neglect, in a node that is scaled to a size of 1

typedef struct {
  int first, middle, end;
  GLOBAL const Real* band;
  GLOBAL Real* reals;
  GLOBAL int* indices;
  Index ld;  // of both tables
} Merge;

// By column:
#define VALUES (m.reals)
#define POLE_OF (m.indices)  // its pole, or -1 where it is deflated
// By pole, from the node's first column on:
#define POLES (m.reals + m.ld)
#define Z (m.reals + 2 * m.ld)
#define ORIGINS (m.reals + 3 * m.ld)
#define OFFSETS (m.reals + 4 * m.ld)
#define COLUMNS (m.indices + m.ld)
// By deflating rotation, likewise:
#define COSINES (m.reals + 5 * m.ld)
#define SINES (m.reals + 6 * m.ld)
#define KEPT (m.indices + 2 * m.ld)
#define ZEROED (m.indices + 3 * m.ld)
// For the node:
#define FIRST_POLE (m.indices[4 * m.ld + m.first])
#define END_POLE (m.indices[5 * m.ld + m.first])
#define END_ROTATION (m.indices[6 * m.ld + m.first])
#define EXPONENT (m.indices[7 * m.ld + m.first])

FUNCTION Real beside_of(Merge m) { return m.band[2 * m.middle - 1]; }
// The column whose pole is 0 and whose left vector is the new row.
FUNCTION bool is_hub(Merge m, int column) { return !HERMITIAN && column == m.middle - 1; }

FUNCTION Secular secular_of(Merge m) {
  const Secular s = {POLES, Z, FIRST_POLE, END_POLE};
  return s;
}
FUNCTION Root root_at(Merge m, int pole) {
  const Root root = {ORIGINS[pole], OFFSETS[pole]};
  return root;
}

// The children's null vectors come first.
FUNCTION Real key_of(Merge m, int column) {
  return is_hub(m, column) ? -2 : !HERMITIAN && column == m.end - 1 ? -1 : VALUES[column];
}

FUNCTION void sort_pole(Merge m, int column, GLOBAL const Real* basis, Index ld) {
  const Real key = key_of(m, column);
  int ahead = 0;
  FOR_LANES(i, m.first, m.end) ahead += precedes(key_of(m, i), i, key, column);
  const int pole = m.first + (int)lanes_sum(ahead);
  if (own_lane() != 0) return;
  const bool is_upper = column < m.middle;
  const Real factor = HERMITIAN ? (is_upper ? 1 : copysign((Real)1, beside_of(m)))
                                : (is_upper ? m.band[2 * m.middle - 2] : beside_of(m));
  POLES[pole] = HERMITIAN ? key : fmax(key, (Real)0);
  Z[pole] = factor * basis[(is_upper ? m.middle - 1 : m.middle) + column * ld];
  COLUMNS[pole] = column;
  POLE_OF[column] = -1;
}

// For the lanes of one column, which fetch the poles together and then take them in turn. Drops each pole
// whose z is negligible, or can be rotated into that of a close pole.
FUNCTION void deflate(Merge m) {
  const Real coupling = fmax(fabs(beside_of(m)), HERMITIAN ? 0 : fabs(m.band[2 * m.middle - 2]));
  const int exponent = exponent_of(fmax(coupling, fmax(fabs(POLES[m.first]), fabs(POLES[m.end - 1]))));
  const Real weight = HERMITIAN ? sqrt(ldexp(coupling, -exponent)) : 1;
  const bool writes = own_lane() == 0;
  int end = m.first, rotations = m.first;
  Real last_pole = 0, last_z = 0;  // of the last one that stays
  int last_column = 0;
  for (int start = m.first; start < m.end; start += LANES) {
    const int mine = min(start + own_lane(), m.end - 1), own_column = COLUMNS[mine];
    const Real own_pole = ldexp(POLES[mine], -exponent);
    const Real own_z = HERMITIAN ? weight * Z[mine] : ldexp(Z[mine], -exponent);
    sync_lanes();
    for (int lane = 0; lane < min(LANES, m.end - start); ++lane) {
      const Real pole = in_lane(own_pole, lane), z = in_lane(own_z, lane);
      const int column = in_lane(own_column, lane);
      if (weight * fabs(z) <= TOLERANCE && !is_hub(m, column)) continue;
      if (end > m.first && pole - last_pole <= TOLERANCE) {
        const Real length = sqrt(fma(z, z, last_z * last_z));
        if (writes) {
          COSINES[rotations] = last_z / length;
          SINES[rotations] = z / length;
          KEPT[rotations] = last_column;
          ZEROED[rotations] = column;
          Z[end - 1] = length;
        }
        last_z = length;
        ++rotations;
      } else {
        if (writes) {
          POLES[end] = pole;
          Z[end] = z;
          COLUMNS[end] = column;
          POLE_OF[column] = end;
        }
        last_pole = pole, last_z = z, last_column = column;
        ++end;
      }
    }
  }
  if (!writes) return;
  // The hub had to stay until now, to take the poles that are close to 0.
  const bool drops_hub = !HERMITIAN && fabs(Z[m.first]) <= TOLERANCE;
  if (drops_hub) {
    VALUES[m.middle - 1] = ldexp(fabs(Z[m.first]), exponent);
    POLE_OF[m.middle - 1] = -1;
  }
  FIRST_POLE = m.first + drops_hub;
  END_POLE = end;
  END_ROTATION = rotations;
  EXPONENT = exponent;
}

FUNCTION void find_root(Merge m, int pole) {
  if (pole < FIRST_POLE || pole >= END_POLE) return;
  const Root root = solve_secular(secular_of(m), pole);
  if (own_lane() != 0) return;
  ORIGINS[pole] = root.origin;
  OFFSETS[pole] = root.offset;
  VALUES[COLUMNS[pole]] = ldexp(value_of(root), EXPONENT);
}

// Replaces z by the one for which the computed roots are exact. Only then are the vectors orthogonal.
FUNCTION void refit_weight(Merge m, int pole) {
  if (pole < FIRST_POLE || pole >= END_POLE) return;
  const Real mine = POLES[pole];
  Real product = 1;
  // The factors over 1 come to at most the reciprocal of the least distance, so nothing underflows on the
  // way.
  FOR_LANES(i, FIRST_POLE, END_POLE)
  product *= gap_of(mine, root_at(m, i)) * quick_reciprocal(i == pole ? -1 : distance_of(mine, POLES[i]));
  product = lanes_product(product);
  if (own_lane() == 0) Z[pole] = copysign(sqrt(product), Z[pole]);
}

FUNCTION Real component(Merge m, int pole, Root root, Real scale, bool is_left) {
  if (is_left && is_hub(m, COLUMNS[pole])) return 0;
  return (is_left ? POLES[pole] : 1) * Z[pole] * (scale * quick_reciprocal(gap_of(POLES[pole], root)));
}

// One column of the matrix that turns the children's vectors into the node's. Its elements lie `ld` apart.
FUNCTION void make_vector(Merge m, int column, bool is_left, GLOBAL Real* vector, Index ld) {
  const int pole = POLE_OF[column], first = FIRST_POLE, end = END_POLE;
  if (pole >= 0 || (is_left && is_hub(m, column))) {
    const Root zero = {0, 0};
    const Root root = pole >= 0 ? root_at(m, pole) : zero;
    // It keeps the largest component's square in range.
    const Real scale = is_left && root.origin == 0 ? 1 : fabs(root.offset);
    Real squares = 0;
    FOR_LANES(i, first, end) {
      const Real x = component(m, i, root, scale, is_left);
      squares = fma(x, x, squares);
    }
    const Real shrink = 1 / sqrt(lanes_sum(squares) + (is_left ? scale * scale : 0));
    FOR_LANES(i, first, end) vector[COLUMNS[i] * ld] = component(m, i, root, scale, is_left) * shrink;
    sync_lanes();
    if (is_left && own_lane() == 0) vector[(m.middle - 1) * ld] = -scale * shrink;
  }
  if (own_lane() != 0) return;
  for (int i = END_ROTATION - 1; i >= m.first; --i) {
    if (is_left && is_hub(m, KEPT[i])) continue;  // two columns were joined, but no rows
    const Real kept = vector[KEPT[i] * ld], zeroed = vector[ZEROED[i] * ld];
    vector[KEPT[i] * ld] = fma(COSINES[i], kept, -SINES[i] * zeroed);
    vector[ZEROED[i] * ld] = fma(SINES[i], kept, COSINES[i] * zeroed);
  }
}
