// LAPACK's choice of a pivot, among rows that lie in the registers of different lanes.
//
// Rows never move between lanes. Each remembers its `position`, the row that it would be in after the
// interchanges so far, and is written there at the end.
#include "cuda/reciprocals.cuh"
#include "cuda/warp.cuh"

// A row's claim to be the pivot. The larger magnitude wins, and of equal ones the lower position.
struct alignas(16) Bid {
  // The magnitude's bits, which order as it does. 1 is added to `high`, so that 0 means no bid.
  uint high = 0, low = 0;
  int position = 0x7fffffff;
  int owner = -1;  // for the caller to find the row by

  FUNCTION bool is_zero() const { return high == 1 && low == 0; }

  FUNCTION bool beats(const Bid& other) const {
    const ulong own = (ulong)high << 32 | low, theirs = (ulong)other.high << 32 | other.low;
    return (own > theirs) | ((own == theirs) & (position < other.position));  // with no branch
  }
};

// Rows above the diagonal are finished, and make no bid. As in LAPACK, NaN wins only on the diagonal.
FUNCTION Bid bid_of(Value element, int position, int diagonal, int owner) {
  constexpr uint SIGN = 1u << 31;
  const Real size = IS_COMPLEX ? magnitude(element) : real_part(element);
#if IS_DOUBLE
  const uint high = __double2hiint(size) & ~SIGN, low = __double2loint(size);
#else
  const uint high = as_uint(size) & ~SIGN, low = 0;
#endif
  const bool counts = position >= diagonal && (size == size || position == diagonal);
  return {counts ? high + 1 : position >= diagonal, counts ? low : 0, position, owner};
}

template <int LANES>
FUNCTION uint team_maximum(uint value) {
  if constexpr (LANES == 32) {
    value = __reduce_max_sync(WHOLE_WARP, value);
  } else {
    UNROLL for (int reach = LANES / 2; reach > 0; reach /= 2) value =
        max(value, __shfl_xor_sync(WHOLE_WARP, value, reach));
  }
  return value;
}

// A bit for each lane of this lane's team.
template <int LANES>
FUNCTION uint team_ballot(bool vote) {
  return __ballot_sync(WHOLE_WARP, vote) >> (lane_index() & -LANES) & WHOLE_WARP >> (32 - LANES);
}

// Out of line, since the high words nearly always decide.
template <int LANES>
__device__ __noinline__ uint break_tie(bool leads, uint low, int position) {
  if (IS_DOUBLE) leads &= low == team_maximum<LANES>(leads ? low : 0);
  const uint earliness = leads ? ~position | 1u << 31 : 0;
  const uint leaders = team_ballot<LANES>(earliness == team_maximum<LANES>(earliness));
  return leaders & -leaders;
}

// One bit, for the lane of this lane's team that holds the best bid. The whole warp must call it.
template <int LANES = 32>
FUNCTION uint winner_bit(const Bid& bid) {
  const bool leads = bid.high == team_maximum<LANES>(bid.high);
  const uint leaders = team_ballot<LANES>(leads);
  const bool is_tied = (leaders & (leaders - 1)) != 0;
  if (LANES == 32 ? is_tied : __any_sync(WHOLE_WARP, is_tied))
    return break_tie<LANES>(leads, bid.low, bid.position);
  return leaders;
}

template <int LANES = 32>
FUNCTION int winning_lane(const Bid& bid) {
  return 31 - __clz(winner_bit<LANES>(bid));
}

// A row's position after the rows at `diagonal` and `partner` trade places.
FUNCTION int after_interchange(int position, int diagonal, int partner) {
  return position == partner ? diagonal : position == diagonal ? partner : position;
}
