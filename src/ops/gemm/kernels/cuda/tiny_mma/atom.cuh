// One warp-wide multiply of a 16 x MMA_K by an MMA_K x 8 fragment, whose lanes pick their own elements.
#include "cuda/ptx/mma_16_bit.cuh"
#include "cuda/ptx/mma_f64.cuh"
#include "cuda/warp.cuh"

// `factor_at` gives a lane's share of the piece of 8 lines by MMA_K / 2 that starts at (line, depth), in an
// operand with LINES lines along K. Lines past the last repeat it, and their results are dropped. Past K
// there are zeros.
template <int LINES>
FUNCTION int own_line_of(int line) {
  return line + 8 <= LINES ? line + lane_index() / 4 : min(line + lane_index() / 4, LINES - 1);
}

#if IN_TYPE == TYPE_F16 || IN_TYPE == TYPE_BF16

constexpr int MMA_K = 16;
typedef uint Factor;
typedef float Sum;
#define mma mma_16_bit

template <int LINES, bool ALONG_K, bool BY_COLUMN, class Operand>
FUNCTION Factor factor_at(const Operand& operand, int line, int depth) {
  if (line >= LINES || depth >= K) return 0;
  const int own_line = own_line_of<LINES>(line), own_depth = depth + lane_index() % 4 * 2;
  if constexpr (ALONG_K && BY_COLUMN) return *(const uint*)&operand.at(own_depth, own_line);
  const auto element = [&](int e) -> uint {
    if (depth + 8 > K && (depth + e >= K || own_depth + e >= K)) return 0;
    return ALONG_K ? operand.at(own_depth + e, own_line) : operand.at(own_line, own_depth + e);
  };
  return element(0) | element(1) << 16;
}

#else  // f32 is widened, as in the `mma` family

constexpr int MMA_K = 8;
typedef double Factor;
typedef double Sum;
#define mma mma_f64

template <int LINES, bool ALONG_K, bool BY_COLUMN, class Operand>
FUNCTION Factor factor_at(const Operand& operand, int line, int depth) {
  const int own_line = own_line_of<LINES>(line), own_depth = depth + lane_index() % 4;
  if (line >= LINES || depth >= K || (depth + 4 > K && own_depth >= K)) return 0;
  return ALONG_K ? operand.at(own_depth, own_line) : operand.at(own_line, own_depth);
}

#endif
