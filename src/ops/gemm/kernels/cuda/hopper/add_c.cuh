// Adds beta C to a tile's sums.
//
// With C_STAGES, C follows the tile's last step through the ring, so that nobody waits for memory. It comes
// in panels: a swizzled line for each of the tile's columns of D. Otherwise each lane loads its own
// elements, C_BYTES at a time.
#include "cuda/hopper/elements.cuh"

#if C_STAGES
#define C_PARAMETERS , const __grid_constant__ TensorMap c_map
#else
#define C_PARAMETERS
#endif

constexpr int C_RUN = LINE_BYTES / sizeof(Out);
constexpr Element TILE_IN_D = in_d(TILE_ROWS, TILE_COLUMNS);
constexpr int C_PANELS = (TILE_IN_D.row + C_RUN - 1) / C_RUN;
constexpr int C_PANEL_BYTES = TILE_IN_D.column * LINE_BYTES;
constexpr int C_PANELS_IN_STAGE = C_STAGES > 0 ? STAGE_BYTES / C_PANEL_BYTES : 1;

// The producer's side.
struct FetcherOfC {
  const TensorMap& map;
  const ScalarParameter<Value>& beta;
  bool is_wanted;

  FUNCTION void start() { is_wanted = !is_zero(scalar_of(beta)); }

  // Blocks run in step, and memory could not bring all their tiles at once. So the panels come as far as the
  // L2 cache one by one, during the last steps.
  FUNCTION void before_step(const Work& work, int steps_left) const {
    constexpr int STEPS_APART = 3;
    if (!is_wanted || steps_left > STEPS_APART * C_PANELS || steps_left % STEPS_APART != 0) return;
    const Element corner = in_d(work.row, work.column);
    prefetch_box(map, corner.row + (steps_left / STEPS_APART - 1) * C_RUN, corner.column, work.entry);
  }

  FUNCTION void after_tile(const Work& work, Stage& stage) const {
    const Element corner = in_d(work.row, work.column);
    _Pragma("unroll 1") for (int first = 0; is_wanted && first < C_PANELS; first += C_PANELS_IN_STAGE) {
      const int panels = min(C_PANELS_IN_STAGE, C_PANELS - first);
      stage.empty().wait(stage.parity ^ 1);
      stage.full().arrive_expecting(panels * C_PANEL_BYTES);
      _Pragma("unroll 1") for (int i = 0; i < panels; ++i) {
        load_box(stage.x_tile() + i * C_PANEL_BYTES, map, corner.row + (first + i) * C_RUN, corner.column,
                 work.entry, stage.full(), EVICT_NORMAL);
      }
      stage.advance();
    }
  }
};

// The offset in shared memory of an element of the tile, whose first panel is in `first`.
FUNCTION uint staged_c_at(const Stage& first, uint row, uint column) {
  const uint panel = row / C_RUN, later = first.index + panel / C_PANELS_IN_STAGE;
  return (later < STAGES ? later : later - STAGES) * STAGE_BYTES + panel % C_PANELS_IN_STAGE * C_PANEL_BYTES +
         column * LINE_BYTES + (row % C_RUN * sizeof(Out) ^ column % 8 * 16);
}

FUNCTION void add_staged_c(Sums& sums, const Epilogue& epilogue, Stage& stage, const ClusterCoord& coord) {
  Stage first = stage;
  UNROLL for (int i = 0; i < C_STAGES; ++i, stage.advance()) stage.full().wait(stage.parity);
  const uint lane = threadIdx.x % 32;
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    const uint top = warp_top() + 64 * block;
    UNROLL for (int octet = 0; octet < OCTETS; ++octet) {
      Out old[4];
      if constexpr (sizeof(Out) == 2) {
        const uint offset = SWAP ? staged_c_at(first, 8 * octet, top + lane % 16)
                                 : staged_c_at(first, top + lane / 8 % 2 * 8, 8 * octet + lane % 8);
        uint low, high;
        load_matrices<!SWAP>(low, high, shared_address(dynamic_shared) + offset);
        UNROLL for (int i = 0; i < 4; ++i) old[i] = (i < 2 ? low : high) >> i % 2 * 16;
      } else {
        UNROLL for (int i = 0; i < 4; ++i) {
          const Element at = in_d(top + i / 2 * 8 + lane / 4, 8 * octet + lane % 4 * 2 + i % 2);
          old[i] = *(const Out*)(dynamic_shared + staged_c_at(first, at.row, at.column));
        }
      }
      UNROLL for (int i = 0; i < 4; ++i) {
        Value& sum = sums[block][4 * octet + i];
        sum = multiply_add(epilogue.beta, from_out(old[i]), times_alpha(&epilogue, sum));
      }
    }
  }
  publish_to_copies();  // TMA must not refill the stages before the loads are done
  __syncwarp();
  UNROLL for (int i = 0; i < C_STAGES; ++i, first.advance()) release(first, coord);
}

FUNCTION void add_elements_of_c(Sums& sums, const Epilogue& epilogue, Element first, int m, int n) {
  constexpr bool IN_PAIRS = C_BYTES == sizeof(OutPair);
  const Out* c = epilogue.c + first.row + first.column * epilogue.ldc;
  const int rows = m - first.row, columns = C_STAGES > 0 || is_zero(epilogue.beta) ? 0 : n - first.column;
  UNROLL for (int block = 0; block < ROW_BLOCKS; ++block) {
    OutPair pair;
    UNROLL for (int i = 0; i < 4 * OCTETS; ++i) {
      const Element at = sum_offset(block, i);
      const bool is_inside = at.row < rows && at.column < columns;
      const Out* const from = c + at.column * epilogue.ldc + at.row;
      if (IN_PAIRS && i % 2 == 0) pair = load_pair_if(is_inside, from);
      const Out old = C_STAGES > 0 ? 0 : IN_PAIRS ? pair.values[i % 2] : load_if(is_inside, from);
      sums[block][i] = multiply_add(epilogue.beta, from_out(old), times_alpha(&epilogue, sums[block][i]));
    }
  }
}

// Returns what the sums must still be multiplied by. The usual call leaves them alone.
FUNCTION Value apply_beta(Sums& sums, const Epilogue& epilogue, const Work& work, Stage& stage,
                          const ClusterCoord& coord, int m, int n) {
  if (C_STAGES > 0 && !is_zero(epilogue.beta)) {
    add_staged_c(sums, epilogue, stage, coord);
    return ONE;
  }
  if (__builtin_expect(is_zero(epilogue.beta) && !is_zero(epilogue.alpha), 1)) return epilogue.alpha;
  add_elements_of_c(sums, epilogue, first_element(work), m, n);
  return ONE;
}
