// A warp's product of a 16 x 8 and an 8 x 8 matrix on Hopper's f64 tensor cores, for any BLAS type. Single
// precision is widened, and a complex product is four real ones.
#include "cuda/ptx/mma_f64.cuh"
#include "cuda/warp.cuh"

// The COUNT elements of a matrix that one lane holds.
template <int COUNT>
struct Fragment {
  double re[COUNT], im[COUNT];

  FUNCTION void set(int i, Value v) {
    re[i] = real_part(v);
#if IS_COMPLEX
    im[i] = v.y;
#endif
  }

  FUNCTION Value value(int i) const { return make_value(re[i], IS_COMPLEX ? im[i] : 0); }

  // For sums that hold minus their matrix, since the instruction can only add. Subtracting from 0 never gives
  // -0.
  FUNCTION Value negated(int i) const {
    return make_value(0 - (Real)re[i], IS_COMPLEX ? 0 - (Real)im[i] : 0);
  }
};

using Left = Fragment<4>;
using Right = Fragment<2>;
using Sum = Fragment<4>;

// Each calls `visit(i, row, column)` for the elements that this lane holds.
FUNCTION void for_left(const auto& visit) {
  UNROLL for (int i = 0; i < 4; ++i) visit(i, lane_index() / 4 + i % 2 * 8, lane_index() % 4 + i / 2 * 4);
}
FUNCTION void for_right(const auto& visit) {
  UNROLL for (int i = 0; i < 2; ++i) visit(i, lane_index() % 4 + i * 4, lane_index() / 4);
}
FUNCTION void for_sum(const auto& visit) {
  UNROLL for (int i = 0; i < 4; ++i) visit(i, lane_index() / 4 + i / 2 * 8, lane_index() % 4 * 2 + i % 2);
}

// From a function of the row and the column.
FUNCTION Left left_of(const auto& element) {
  Left left;
  for_left([&](int i, int row, int column) { left.set(i, element(row, column)); });
  return left;
}
FUNCTION Right right_of(const auto& element) {
  Right right;
  for_right([&](int i, int row, int column) { right.set(i, element(row, column)); });
  return right;
}

FUNCTION Sum plus_product(Sum sum, const Left& left, const Right& right) {
  mma_f64(sum.re, left.re, right.re);
  if constexpr (IS_COMPLEX) {
    const double negated[2] = {-right.im[0], -right.im[1]};
    mma_f64(sum.im, left.re, right.im);
    mma_f64(sum.re, left.im, negated);
    mma_f64(sum.im, left.im, right.re);
  }
  return sum;
}
