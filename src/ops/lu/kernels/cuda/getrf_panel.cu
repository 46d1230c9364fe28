// LU of a panel that lies in the registers of one block, or of one cluster.
//
// Its speed is that of the chain of columns: find the pivot, spread its row, update. A block does that with
// two barriers. The blocks of a cluster then send each other their best rows, straight into shared memory,
// and each picks the same winner.
//
// Every update also moves a row one place down its registers, so the next column is always `row[0]` and the
// loop over columns stays rolled. Finished elements wait in shared memory until their row's position is
// known.
//
// Constants: WIDTH (the most columns), ROWS (for each thread), THREADS (the most), CLUSTERED and WIDE_PIVOTS.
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
  alignas(16) Divisor divisor;
  alignas(16) Value row[WIDTH];
};

// Pairs go by the column's parity. No warp or block is ever two columns ahead of another, since it needs that
// one's bid for the column between.
struct Exchange {
  Bid bids[2][32];
  Nominee own;
  Nominee inbox[2][CLUSTERED ? MOST_BLOCKS : 1];
  ulong arrivals[2];
};

class Panel {
 public:
  FUNCTION Panel(Exchange& exchange) : exchange_(exchange) {
    if (threadIdx.x < 32) exchange.bids[0][threadIdx.x] = exchange.bids[1][threadIdx.x] = {};
    __syncthreads();
    if (!CLUSTERED) return;
    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks_));
    blocks_ = pinned(blocks_);
    rank_ = pinned(cluster_rank());
    if (threadIdx.x == 0) {
      arrival(0).init(1);
      arrival(1).init(1);
    }
    publish_barriers();
    cluster_arrive();
  }

  FUNCTION uint entry() const { return blockIdx.x / blocks_; }

  FUNCTION void load(const Value* panel, Index ld, int rows, int columns) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const int row = rank_ * ROWS * blockDim.x + local_row(r), count = row < rows ? columns : 0;
      positions_[r] = row < rows ? row : -1;
      const Value* element = panel + row;
      UNROLL for (int k = 0; k < WIDTH; ++k, element = stepped(element, ld)) rows_[r][k] =
          k < count ? *element : ZERO;
    }
    if (CLUSTERED) cluster_wait();
  }

  // LIVE registers of a row are in use.
  template <int LIVE = WIDTH>
  FUNCTION void factor(int columns) {
    const int end = min(columns, WIDTH - LIVE + PHASE);
    _Pragma("unroll 1") for (int j = WIDTH - LIVE; j < end; ++j) {
      nominate<LIVE>(j);
      const int winner = elect(j);
      eliminate<LIVE>(j, CLUSTERED ? exchange_.inbox[j % 2][winner] : exchange_.own, winner == rank_);
    }
    if constexpr (LIVE > PHASE) factor<LIVE - PHASE>(columns);
  }

  FUNCTION void store(Value* panel, Index ld, int columns) const {
    __syncthreads();
    UNROLL for (int r = 0; r < ROWS; ++r) {
      if (positions_[r] < 0) continue;
      Value* element = panel + positions_[r];
      _Pragma("unroll 8") for (int k = 0; k < columns; ++k, element += ld)* element =
          finished(local_row(r), k);
    }
  }

  FUNCTION void report(Pivot* pivots, int* info, int first, int columns) const {
    if (rank_ == 0 && threadIdx.x < columns) pivots[first + threadIdx.x] = first + own_partner_ + 1;
    if (rank_ == 0 && threadIdx.x == 0) report_failure(info, first, failed_);
  }

 private:
  FUNCTION static int local_row(int r) { return r * blockDim.x + threadIdx.x; }
  FUNCTION Value& finished(int local_row, int column) const { return finished_[local_row + column * pitch_]; }
  FUNCTION Barrier arrival(int parity) const { return {shared_address(&exchange_.arrivals[parity])}; }

  // Puts the block's best row in `own`, and in a cluster sends it to every block.
  template <int LIVE>
  FUNCTION void nominate(int j) {
    Bid best = bid_of(rows_[0][0], positions_[0], j, local_row(0));
    Value element = rows_[0][0];
    UNROLL for (int r = 1; r < ROWS; ++r) {
      const Bid bid = bid_of(rows_[r][0], positions_[r], j, local_row(r));
      const bool is_better = bid.beats(best);
      element = is_better ? rows_[r][0] : element;
      best = is_better ? bid : best;
    }
    const bool leads_warp = winner_bit(best) >> lane_index() & 1;
    if (leads_warp) exchange_.bids[j % 2][warp_] = best;
    __syncthreads();
    // Every thread divides by its own element while the bids are compared, in case it wins.
    const Divisor divisor = quick_divisor_of(is_zero(element) ? ONE : element);
    if (winner_bit(exchange_.bids[j % 2][lane_index()]) != 1u << warp_) return;

    UNROLL for (int r = 0; r < ROWS; ++r) {
      if (!leads_warp || best.owner != local_row(r)) continue;
      exchange_.own.bid = best;
      exchange_.own.divisor = divisor;
      UNROLL for (int k = 0; k < LIVE; ++k) exchange_.own.row[k] = rows_[r][k];
    }
    if (CLUSTERED) send<LIVE>(j);
  }

  template <int LIVE>
  FUNCTION void send(int j) {
    constexpr int CHUNKS = (sizeof(Nominee) - (WIDTH - LIVE) * sizeof(Value)) / sizeof(uint4);
    const Barrier arrived = arrival(j % 2);
    __syncwarp();
    UNROLL for (int first = 0; first < CHUNKS; first += 32) {
      const int chunk = min(first + lane_index(), CHUNKS - 1);
      const uint4 words = reinterpret_cast<const uint4*>(&exchange_.own)[chunk];
      const uint inbox = shared_address(&exchange_.inbox[j % 2][rank_]) + chunk * sizeof(uint4);
      if (first + lane_index() >= CHUNKS) break;
      UNROLL for (int to = 0; to < MOST_BLOCKS; ++to) {
        if (to == blocks_) break;
        store_remote(in_block(inbox, to), words, {in_block(arrived.address, to)});
      }
    }
    if (lane_index() == 0) arrived.arrive_expecting(CHUNKS * blocks_ * sizeof(uint4));
  }

  // Waits for the nominees, and returns the rank of the block that has the best.
  FUNCTION int elect(int j) {
    if (!CLUSTERED) {
      __syncthreads();
      return 0;
    }
    arrival(j % 2).wait(j / 2 % 2);
    return winning_lane(lane_index() < blocks_ ? exchange_.inbox[j % 2][lane_index()].bid : Bid{});
  }

  // Finished rows take the update too, since nothing reads their registers again.
  template <int LIVE>
  FUNCTION void eliminate(int j, const Nominee& pivot, bool is_own) {
    const Bid bid = pivot.bid;
    const Divisor divisor = pivot.divisor;
    const Value row_of_u = pivot.row[threadIdx.x % WIDTH];
    Value multipliers[ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) multipliers[r] = divided(rows_[r][0], divisor);
    UNROLL for (int k = 1; k < LIVE; ++k) {
      const Value upper = pivot.row[k];
      UNROLL for (int r = 0; r < ROWS; ++r) rows_[r][k - 1] =
          minus_product(rows_[r][k], multipliers[r], upper);
    }
    UNROLL for (int r = 0; r < ROWS; ++r) {
      positions_[r] = after_interchange(positions_[r], j, bid.position);
      if (positions_[r] > j) finished(local_row(r), j) = multipliers[r];
    }
    if (is_own && j + threadIdx.x < WIDTH) finished(bid.owner, j + threadIdx.x) = row_of_u;
    if (threadIdx.x == j) own_partner_ = bid.position;
    if (bid.is_zero() && failed_ == 0) failed_ = j + 1;
  }

  Exchange& exchange_;
  Value* const finished_ = pinned_shared<Value>(dynamic_shared);
  const int pitch_ = pinned(GETRF_PANEL_PITCH(ROWS * blockDim.x));
  const int warp_ = pinned(threadIdx.x / 32);
  int blocks_ = 1, rank_ = 0;
  Value rows_[ROWS][WIDTH];
  int positions_[ROWS];
  int own_partner_ = 0;  // thread j keeps that of column j
  int failed_ = 0;       // the first column whose pivot is 0, counted from 1
};

KERNEL(THREADS) getrf_panel(GETRF_PANEL_PARAMETERS) {
  __shared__ __align__(16) char exchange[sizeof(Exchange)];
  Panel panel(*pinned_shared<Exchange>(exchange));
  await_previous_kernel();
  const uint entry = panel.entry();
  panel.load(matrix_at(Value, a, entry), a.ld, rows, columns);
  panel.factor(columns);
  panel.store(matrix_at(Value, a, entry), a.ld, columns);
  panel.report(matrix_at(Pivot, pivots, entry), matrix_at(int, info, entry), first, columns);
}
