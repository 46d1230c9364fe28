// LU of a panel that lies in the registers of one block, or of one cluster.
//
// Its speed is that of the chain of columns: find the pivot, spread its row, update. A block does that with
// two barriers. The blocks of a cluster then send each other their best rows, straight into shared memory,
// and each picks the same winner.
//
// Every update also moves a row one place down its registers, so the next column is always `row[0]` and the
// loop over columns stays rolled. Finished elements wait in shared memory until their row's position is
// known. Constants: WIDTH (the most columns), ROWS (for each thread), THREADS (the most), CLUSTERED and
// WIDE_PIVOTS.
#include "cuda/pivot_search.cuh"
#include "cuda/ptx/cluster.cuh"
#include "lu_layout.h"

constexpr int MOST_BLOCKS = 8;
// The loop is compiled anew for every so many columns, so that it does not update registers that are empty.
constexpr int PHASE = WIDTH > 32 ? 16 : WIDTH > 4 ? 8 : 4;
static_assert(WIDTH % PHASE == 0 && THREADS <= 1024);

// A block's best row.
struct alignas(16) Nominee {
  Bid bid;
  Value row[WIDTH];
};

struct Exchange {
  Bid bids[32];
  Nominee own;
  // By the column's parity. A block is never two columns ahead, since it needs every nominee of the one
  // between.
  Nominee inbox[2][CLUSTERED ? MOST_BLOCKS : 1];
  ulong arrivals[2];
};

class Panel {
 public:
  FUNCTION Panel(Exchange& exchange) : exchange_(exchange) {
    if (!CLUSTERED) return;
    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks_));
    rank_ = cluster_rank();
    if (threadIdx.x < 2) arrival(threadIdx.x).init(1);
    publish_barriers();
    cluster_arrive();
  }

  FUNCTION uint entry() const { return blockIdx.x / blocks_; }
  FUNCTION bool is_first_thread() const { return threadIdx.x == 0 && rank_ == 0; }

  FUNCTION void load(const Value* panel, Index ld, int rows, int columns) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const int row = rank_ * ROWS * blockDim.x + local_row(r);
      positions_[r] = row < rows ? row : -1;
      UNROLL for (int k = 0; k < WIDTH; ++k) rows_[r][k] =
          row < rows && k < columns ? panel[row + k * ld] : ZERO;
    }
    if (CLUSTERED) cluster_wait();
  }

  // Returns the first column whose pivot is 0, counted from 1, or 0. LIVE registers of a row are in use.
  template <int LIVE = WIDTH>
  FUNCTION int factor(Pivot* pivots, int first, int columns, int failed = 0) {
    _Pragma("unroll 1") for (int j = WIDTH - LIVE; j < min(columns, WIDTH - LIVE + PHASE); ++j) {
      nominate<LIVE>(j);
      const int winner = CLUSTERED ? elect<LIVE>(j) : 0;
      const Nominee& pivot = CLUSTERED ? exchange_.inbox[j % 2][winner] : exchange_.own;
      if (is_zero(pivot.row[0]) && failed == 0) failed = j + 1;
      eliminate<LIVE>(j, pivot);
      if (is_first_thread()) pivots[first + j] = first + pivot.bid.position + 1;
      if (winner != rank_) continue;
      _Pragma("unroll 1") for (int k = threadIdx.x; k < WIDTH - j; k += blockDim.x)
          finished(pivot.bid.owner, j + k) = pivot.row[k];
    }
    if constexpr (LIVE > PHASE) return factor<LIVE - PHASE>(pivots, first, columns, failed);
    return failed;
  }

  FUNCTION void store(Value* panel, Index ld, int columns) const {
    __syncthreads();
    UNROLL for (int r = 0; r < ROWS; ++r) {
      if (positions_[r] < 0) continue;
      _Pragma("unroll 8") for (int k = 0; k < columns; ++k) panel[positions_[r] + k * ld] =
          finished(local_row(r), k);
    }
  }

 private:
  FUNCTION static int local_row(int r) { return r * blockDim.x + threadIdx.x; }
  FUNCTION static Value& finished(int local_row, int column) {
    return reinterpret_cast<Value*>(
        dynamic_shared)[local_row + column * GETRF_PANEL_PITCH(ROWS * blockDim.x)];
  }
  FUNCTION Barrier arrival(int parity) const { return {shared_address(&exchange_.arrivals[parity])}; }

  // Leaves the block's best row in `own`.
  template <int LIVE>
  FUNCTION void nominate(int j) {
    Bid best = bid_of(rows_[0][0], positions_[0], j, local_row(0));
    UNROLL for (int r = 1; r < ROWS; ++r) {
      const Bid bid = bid_of(rows_[r][0], positions_[r], j, local_row(r));
      if (bid.beats(best)) best = bid;
    }
    if (lane_index() == winning_lane(best)) exchange_.bids[threadIdx.x / 32] = best;
    __syncthreads();
    const Bid seen = lane_index() < blockDim.x / 32 ? exchange_.bids[lane_index()] : Bid{};
    if (winning_lane(seen) == threadIdx.x / 32) {
      const Bid bid = exchange_.bids[threadIdx.x / 32];
      if (lane_index() == 0) exchange_.own.bid = bid;
      UNROLL for (int r = 0; r < ROWS; ++r) {
        if (bid.owner != local_row(r)) continue;
        UNROLL for (int k = 0; k < LIVE; ++k) exchange_.own.row[k] = rows_[r][k];
      }
    }
    __syncthreads();
  }

  // Sends the block's nominee to every block, and returns the rank of the one that has the best.
  template <int LIVE>
  FUNCTION int elect(int j) {
    constexpr int CHUNKS = (sizeof(Bid) + LIVE * sizeof(Value)) / sizeof(uint4);
    const Barrier arrived = arrival(j % 2);
    const uint4* const own = reinterpret_cast<const uint4*>(&exchange_.own);
    const uint inbox = shared_address(&exchange_.inbox[j % 2][rank_]);
    _Pragma("unroll 1") for (int i = threadIdx.x; i < CHUNKS * blocks_; i += blockDim.x) {
      const int to = i / CHUNKS, chunk = i % CHUNKS;
      store_remote(in_block(inbox + chunk * sizeof(uint4), to), own[chunk], {in_block(arrived.address, to)});
    }
    if (threadIdx.x == blockDim.x - 1) arrived.arrive_expecting(CHUNKS * blocks_ * sizeof(uint4));
    arrived.wait(j / 2 % 2);
    return winning_lane(lane_index() < blocks_ ? exchange_.inbox[j % 2][lane_index()].bid : Bid{});
  }

  // Finished rows take the update too, since nothing reads their registers again.
  template <int LIVE>
  FUNCTION void eliminate(int j, const Nominee& pivot) {
    const Divisor divisor = divisor_of(is_zero(pivot.row[0]) ? ONE : pivot.row[0]);
    Value multipliers[ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) multipliers[r] = divided(rows_[r][0], divisor);
    UNROLL for (int k = 1; k < LIVE; ++k) {
      const Value upper = pivot.row[k];
      UNROLL for (int r = 0; r < ROWS; ++r) rows_[r][k - 1] =
          minus_product(rows_[r][k], multipliers[r], upper);
    }
    const int partner = pivot.bid.position;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      positions_[r] = after_interchange(positions_[r], j, partner);
      if (positions_[r] > j) finished(local_row(r), j) = multipliers[r];
    }
  }

  Exchange& exchange_;
  int blocks_ = 1, rank_ = 0;
  Value rows_[ROWS][WIDTH];
  int positions_[ROWS];
};

KERNEL(THREADS) getrf_panel(GETRF_PANEL_PARAMETERS) {
  __shared__ __align__(16) char exchange[sizeof(Exchange)];
  Panel panel(*reinterpret_cast<Exchange*>(exchange));
  await_previous_kernel();
  Value* const matrix = matrix_at(Value, a, panel.entry());
  panel.load(matrix, a.ld, rows, columns);
  const int failed = panel.factor(matrix_at(Pivot, pivots, panel.entry()), first, columns);
  panel.store(matrix, a.ld, columns);
  if (panel.is_first_thread()) report_failure(matrix_at(int, info, panel.entry()), first, failed);
}
