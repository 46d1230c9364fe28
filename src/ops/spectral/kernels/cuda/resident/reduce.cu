// Householder reduction to tridiagonal or bidiagonal form, many columns in one launch. The matrix stays in
// the shared memory of its blocks; where it does not fit, the columns that finish first stay in global
// memory. Constants: HERMITIAN, TEAM, TEAMS, ROWS (for each thread) and COLUMNS (that a team holds at a
// time).
//
// A step passes once over the rest of the matrix. It applies the update that the step before left pending,
// and multiplies by the new reflector. The teams then exchange the next column and that product through
// `mail`, and each works out the next reflector for itself, in its registers.
#include "cuda/resident/teams.cuh"
#include "portable/spectral/householder.h"

#define FOR_ROWS(r, i) UNROLL for (int r = 0, i = Team::member(); r < ROWS; ++r, i += TEAM)
#define FOR_LIVE_ROWS(r, i, top) FOR_ROWS(r, i) if ((uint)(i - (top)) < (uint)(a_.rows - (top)))
#define FOR_HELD(k) UNROLL for (int k = 0; k < COLUMNS; ++k)

typedef Value Group[COLUMNS][ROWS];

// A thread's elements of a group in shared memory. With each column's address opaque, the compiler keeps it
// in a register, and does not multiply it out again for every row.
class NearGroup {
 public:
  FUNCTION NearGroup(Value* first, int pitch) {
    FOR_HELD(k) {
      addresses_[k] = __cvta_generic_to_shared(first + k * pitch + Team::member());
      asm("" : "+r"(addresses_[k]));
    }
  }
  FUNCTION Value& at(int k, int r) const {
    return static_cast<Value*>(__cvta_shared_to_generic(addresses_[k]))[r * TEAM];
  }

 private:
  uint addresses_[COLUMNS];
};

// A column's factors in the pending update: it loses `update` times the first, and a Hermitian matrix also
// loses the previous reflector times the second.
struct alignas(HERMITIAN ? 2 * alignof(Value) : alignof(Value)) Factors {
  Value of[HERMITIAN ? 2 : 1];
};

// One launch's corner of the operands.
struct Corner {
  Value* matrix;
  Index ld;
  Value* right;  // the reflectors from the right, as columns
  Index right_ld;
  Value* left_tau;
  Value* right_tau;
  Real* band;
  int rows, columns;
};

class Reduction {
 public:
  // A team's columns lie in slots, which it sweeps in groups of COLUMNS. The first `distant` slots, a whole
  // number of groups, are not in shared memory. Zeros fill the last group.
  FUNCTION Reduction(const Corner& corner, Crew crew, int distant, Value* shared, Value* global_mail)
      : a_(corner), crew_(crew), team_(shared), distant_(distant) {
    shared += TEAMS * RESIDENT_PARTIAL_ELEMENTS(WARPS);
    factors_ = pinned_shared<Factors>(shared + team_.in_block() * RESIDENT_FACTOR_ELEMENTS(slots_));
    shared += TEAMS * RESIDENT_FACTOR_ELEMENTS(slots_);
    near_ = pinned_shared<Value>(shared + team_.in_block() * (slots_ - distant) * a_.rows);
    mail_ = crew.blocks() == 1 ? shared + TEAMS * (slots_ - distant) * a_.rows : global_mail;
    for (int slot = Team::member(); slot < slots_; slot += TEAM) factors_[slot] = {};
    FOR_ROWS(r, i) {
      column_[r] = i < a_.rows ? a_.matrix[i] : ZERO;
      update_[r] = previous_[r] = ZERO;
    }
    for (int first = distant; first < slots_; first += COLUMNS) {
      Group held;
      fetch(held, first, 0);
      const NearGroup near = near_group(first);
      FOR_LIVE_ROWS(r, i, 0) FOR_HELD(k) near.at(k, r) = held[k][r];
    }
  }

  // One more sweep after the last step only brings the rest up to date.
  FUNCTION void run(int steps) {
    for (int j = 0; j < a_.columns; ++j) {
      const bool is_over = j == steps;
      if (is_over) keep_column(j);
      const Reflector h = reflect(j, is_over);
      sweep(j, h);
      if (is_over) return write_back(j);
      crew_.sync();
      keep_column(j);
      if constexpr (HERMITIAN) {
        advance_hermitian(j, h);
      } else {
        advance_bidiagonal(j);
      }
    }
  }

 private:
  FUNCTION bool is_scribe() const { return own_team_ == 0 && Team::member() == 0; }
  FUNCTION bool owns(int column) const { return (column & (crew_.teams() - 1)) == own_team_; }
  FUNCTION int column_in(int slot) const { return (slot << team_bits_) + own_team_; }
  // The first slot of the group that holds this team's first column after j.
  FUNCTION int first_group(int j) const { return ((j + crew_.teams() - own_team_) >> team_bits_) & -COLUMNS; }
  FUNCTION Value* near_column(int slot) const { return near_ + (slot - distant_) * a_.rows; }
  FUNCTION NearGroup near_group(int first) const { return {near_column(first), a_.rows}; }
  FUNCTION Value* distant_column(int slot) const { return a_.matrix + column_in(slot) * a_.ld; }

  // Steps take turns with two pairs of lines, since a team may be a step ahead of another.
  FUNCTION Value* mailed_column(int j) const { return mail_ + j % 2 * (a_.rows + 1); }
  FUNCTION Value* mailed_product(int j) const { return mail_ + (2 + j % 2) * (a_.rows + 1); }
  FUNCTION Value* mailed_share(int team) const { return mail_ + (4 + team) * (a_.rows + 1); }

  FUNCTION void keep_column(int j) const {
    if (!owns(j)) return;
    Value* const column = stepped(a_.matrix + j * a_.ld, Team::member());
    FOR_LIVE_ROWS(r, i, j) column[r * TEAM] = column_[r];
  }

  // From global memory, with zeros for the columns that do not exist.
  FUNCTION void fetch(Group& held, int first, int top) const {
    const Value* column = stepped(distant_column(first), Team::member());
    FOR_HELD(k) {
      const bool exists = column_in(first + k) < a_.columns;
      FOR_ROWS(r, i) held[k][r] = exists && i >= top && i < a_.rows ? column[r * TEAM] : ZERO;
      column = stepped(column, a_.ld << team_bits_);
    }
  }

  // A group is about a cache line for each thread.
  FUNCTION void prefetch_group(int first, int top) const {
    const int slot = first + Team::member() % COLUMNS,
              row = top + Team::member() / COLUMNS * (128 / (int)sizeof(Value));
    if (column_in(slot) < a_.columns && row < a_.rows) fetch_ahead(distant_column(slot) + row);
  }

  // To global memory, where the columns up to j hold their reflectors.
  FUNCTION void put(const Group& held, int first, int j) const {
    Value* column = stepped(distant_column(first), Team::member());
    FOR_HELD(k) {
      if (column_in(first + k) > j && column_in(first + k) < a_.columns)
        FOR_LIVE_ROWS(r, i, j + HERMITIAN) column[r * TEAM] = held[k][r];
      column = stepped(column, a_.ld << team_bits_);
    }
  }

  FUNCTION void write_back(int j) const {
    for (int first = max(first_group(j), distant_); first < slots_; first += COLUMNS) {
      Group held;
      const NearGroup near = near_group(first);
      FOR_LIVE_ROWS(r, i, j + HERMITIAN) FOR_HELD(k) held[k][r] = near.at(k, r);
      put(held, first, j);
    }
  }

  // Turns column j into its reflector.
  FUNCTION Reflector reflect(int j, bool is_over) {
    const int top = j + HERMITIAN;
    Value terms[4] = {ZERO, ZERO, ZERO, ZERO};
    FOR_ROWS(r, i) {
      if (i > top) terms[0] = add(terms[0], make_value(squared(column_[r]), 0));
      if (i == top) terms[1] = column_[r];
      if (i == j) terms[2] = HERMITIAN ? column_[r] : update_[r];
    }
    const Value sums = team_.sums(terms);
    Reflector h = reflector_of(from_lane(sums, 1), real_part(from_lane(sums, 0)));
    in_row_j_ = from_lane(sums, 2);
    FOR_ROWS(r, i) column_[r] = i > top ? multiply(column_[r], h.factor) : i == top ? ONE : ZERO;
    if (is_over) {
      h.tau = ZERO;
    } else if (is_scribe()) {
      a_.left_tau[j] = h.tau;
      a_.band[2 * j + HERMITIAN] = h.beta;
      if (HERMITIAN) a_.band[2 * j] = real_part(in_row_j_);
    }
    return h;
  }

  FUNCTION void sweep(int j, const Reflector& h) {
    FOR_ROWS(r, i) share_[r] = ZERO;
    row_squares_ = 0;
    const int start = first_group(j), distant_groups = max(distant_ - start, 0) / COLUMNS;
    // Steps go forth and back by turns, so each starts with the columns that the cache has kept.
    const int stride = j % 2 == 0 ? COLUMNS : -COLUMNS;
    for (int left = distant_groups, first = j % 2 == 0 ? start : distant_ - COLUMNS; left > 0;
         --left, first += stride) {
      if (left > 1) prefetch_group(first + stride, j);
      sweep_group<false>(first, j, h);
    }
    for (int first = max(start, distant_); first < slots_; first += COLUMNS) sweep_group<true>(first, j, h);

    if (owns(j + 1) && j + 1 < a_.columns) {
      const int slot = (j + 1) >> team_bits_;
      const Value* const next = slot < distant_ ? distant_column(slot) : near_column(slot);
      Value elements[ROWS];
      FOR_LIVE_ROWS(r, i, j + HERMITIAN) elements[r] = next[i];
      FOR_LIVE_ROWS(r, i, j + HERMITIAN) mailed_column(j)[i] = elements[r];
    }
    if constexpr (!HERMITIAN) {
      FOR_LIVE_ROWS(r, i, j + 1) mailed_share(own_team_)[i] = share_[r];
      if (Team::member() == 0) mailed_share(own_team_)[a_.rows] = make_value(row_squares_, 0);
    }
  }

  // Finished columns in shared memory go along with their group, but change no result.
  template <bool IS_NEAR>
  FUNCTION void sweep_group(int first, int j, const Reflector& h) {
    const int top = j + HERMITIAN;
    const NearGroup near = near_group(IS_NEAR ? first : distant_);
    Group held;
    if constexpr (IS_NEAR) {
      FOR_LIVE_ROWS(r, i, top) FOR_HELD(k) held[k][r] = near.at(k, r);
    } else {
      fetch(held, first, top);
    }
    // What is worked out once for a column is the job of one lane in every COLUMNS.
    const int slot = first + lane_index() % COLUMNS, own = column_in(slot);
    const bool is_live = own > j && own < a_.columns, writes = is_live && Team::member() < COLUMNS;
    const Value own_factor = HERMITIAN ? ZERO : factors_[slot].of[0];
    const Value stale = HERMITIAN || !is_live ? ZERO
                        : IS_NEAR             ? near_column(slot)[j]
                                              : distant_column(slot)[j];

    Factors factors[COLUMNS];
    Value terms[COLUMNS];
    FOR_HELD(k) factors[k] = factors_[first + k], terms[k] = ZERO;
    FOR_LIVE_ROWS(r, i, top) FOR_HELD(k) {
      held[k][r] = minus_product(held[k][r], update_[r], factors[k].of[0]);
      if (HERMITIAN) held[k][r] = minus_product(held[k][r], previous_[r], factors[k].of[HERMITIAN]);
      terms[k] = multiply_add(conjugate(column_[r]), held[k][r], terms[k]);
      if (HERMITIAN && IS_NEAR) near.at(k, r) = held[k][r];
    }
    if (HERMITIAN && !IS_NEAR) put(held, first, j);
    const Value product = team_.sums(terms);

    if constexpr (HERMITIAN) {
      if (writes) mailed_product(j)[own] = conjugate(product);
    } else {
      // The reflector from the left is applied at once, which finishes row j.
      const Value weight = is_live ? multiply(conjugate(h.tau), product) : ZERO;
      const Value in_row = is_live ? minus(minus_product(stale, in_row_j_, own_factor), weight) : ZERO;
      if (Team::member() < COLUMNS) factors_[slot].of[0] = in_row;
      if (writes && j > 0)
        a_.right[own + (j - 1) * a_.right_ld] = multiply(conjugate(own_factor), right_factor_);
      Value losses[COLUMNS], tail[COLUMNS];
      FOR_HELD(k) {
        losses[k] = from_lane(weight, k);
        tail[k] = from_lane(own > j + 1 ? conjugate(in_row) : ZERO, k);
        row_squares_ += squared(tail[k]);
      }
      FOR_LIVE_ROWS(r, i, top) FOR_HELD(k) {
        held[k][r] = minus_product(held[k][r], column_[r], losses[k]);
        share_[r] = multiply_add(held[k][r], tail[k], share_[r]);
        if (IS_NEAR) near.at(k, r) = held[k][r];
      }
      if (!IS_NEAR) put(held, first, j);
    }
  }

  // A loses v w' + w v', where w is tau A v plus a multiple of v that keeps the two from overlapping.
  FUNCTION void advance_hermitian(int j, const Reflector& h) {
    Value overlap[1] = {ZERO};
    const Value first_product = j + 1 < a_.rows ? mailed_product(j)[j + 1] : ZERO;
    FOR_ROWS(r, i) {
      const bool is_live = i > j && i < a_.rows;
      previous_[r] = column_[r];
      update_[r] = is_live ? mailed_product(j)[i] : ZERO;
      column_[r] = is_live ? mailed_column(j)[i] : ZERO;
      overlap[0] = multiply_add(conjugate(update_[r]), previous_[r], overlap[0]);
    }
    const Real shift = -squared(h.tau) / 2 * real_part(team_.sums(overlap));
    const Value first_update = multiply_add(h.tau, first_product, make_value(shift, 0));
    FOR_ROWS(r, i) {
      update_[r] = multiply_add(h.tau, update_[r], times_real(previous_[r], shift));
      column_[r] = minus_product(minus(column_[r], update_[r]), previous_[r], conjugate(first_update));
      if (i < a_.rows && owns(i)) {
        Factors& factors = factors_[i >> team_bits_];
        factors.of[0] = conjugate(previous_[r]);
        factors.of[HERMITIAN] = conjugate(update_[r]);
      }
    }
  }

  // The sweep has multiplied by row j as it stood. Its reflector differs from that only by a factor, and in
  // its first element, so the product needs no second sweep.
  FUNCTION void advance_bidiagonal(int j) {
    add_shares(j);
    crew_.sync();
    const bool has_next = j + 1 < a_.columns;
    Value product[ROWS];
    FOR_ROWS(r, i) {
      const bool is_live = has_next && i > j && i < a_.rows;
      product[r] = is_live ? mailed_product(j)[i] : ZERO;
      column_[r] = is_live ? mailed_column(j)[i] : ZERO;
    }
    const Reflector h =
        reflector_of(has_next ? conjugate(mailed_column(j)[j]) : ZERO, real_part(mailed_product(j)[a_.rows]));
    right_factor_ = h.factor;
    FOR_ROWS(r, i) {
      const Value loss = multiply(h.tau, multiply_add(product[r], h.factor, column_[r]));
      column_[r] = minus(column_[r], loss);
      update_[r] = multiply(loss, conjugate(h.factor));
    }
    if (!is_scribe()) return;
    a_.right_tau[j] = h.tau;
    a_.band[2 * j + 1] = h.beta;
  }

  // Each warp takes a few rows, and splits the teams among its lanes. The squares count as one more row.
  FUNCTION void add_shares(int j) const {
    const int part_bits = min(team_bits_, 3), height = 32 >> part_bits;
    const int warp = threadIdx.x / 32 * crew_.blocks() + crew_.block();
    for (int first = j + 1 + warp * height; first <= a_.rows; first += crew_.teams() * WARPS * height) {
      const int i = first + (lane_index() & (height - 1)), part = lane_index() >> (5 - part_bits);
      const Value* share = mailed_share(part) + min(i, a_.rows);
      Value sum = ZERO;
      _Pragma("unroll 8") for (int team = part; team < crew_.teams(); team += 8, share += 8 * (a_.rows + 1))
          sum = add(sum, *share);
      sum = sum_across(sum, height);
      if (lane_index() < height && i <= a_.rows) mailed_product(j)[i] = sum;
    }
  }

  const Corner a_;
  Crew crew_;
  Team team_;
  const int team_bits_ = 31 - __clz(crew_.teams());
  const int own_team_ = crew_.block() * TEAMS + team_.in_block();
  const int slots_ = (((a_.columns - 1) >> team_bits_) + COLUMNS) & -COLUMNS;
  const int distant_;
  Factors* factors_;  // by slot
  Value* near_;       // the slots in shared memory
  Value* mail_;

  Value column_[ROWS];  // column j, and then its reflector
  Value update_[ROWS], previous_[ROWS];
  Value share_[ROWS];          // this team's part of the matrix times row j
  Real row_squares_;           // and of that row's squares, but for its first
  Value in_row_j_;             // the diagonal element of a Hermitian matrix, and otherwise that of `update_`
  Value right_factor_ = ZERO;  // of the last reflector from the right
};

KERNEL_WITH_RESIDENTS(THREADS, 512 / THREADS) reduce_resident(RESIDENT_PARAMETERS) {
  LARGE_SHARED(Value, shared);
  await_previous_kernel();
  const Index entry = blockIdx.x / (uint)blocks;
  Value* const tau = matrix_at(Value, lines, entry);
  const Corner corner{matrix_at(Value, work, entry),
                      ld_of(work),
                      matrix_at(Value, right, entry),
                      ld_of(right),
                      tau + LINE_LEFT_TAU * ld_of(lines),
                      tau + LINE_RIGHT_TAU * ld_of(lines),
                      matrix_at(Real, band, entry),
                      (int)rows,
                      (int)columns};
  const Crew crew(blocks, is_cooperative ? matrix_at(uint, arrivals, entry) : nullptr);
  Reduction(corner, crew, distant, &shared, matrix_at(Value, mail, entry)).run(steps);
}
