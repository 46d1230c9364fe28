#include "ops/gemm/families/portable/bank_padding.hpp"

#include <algorithm>

namespace tw {
namespace {

double bank_cycles(const BankPattern& pattern, Index pitch, Index size) {
  constexpr int kLanes = 32;
  constexpr int kBanks = 32;
  const bool m_matters = pattern.m_role != BankPattern::unused;
  const bool n_matters = pattern.n_role != BankPattern::unused;
  const Index m_step = pattern.m_role == BankPattern::row ? 1 : pitch;
  const Index n_step = pattern.n_role == BankPattern::row ? 1 : pitch;
  // A thread that walks down a column alone loads several elements at once.
  const bool shares_columns = (pattern.m_role == BankPattern::row && pattern.threads_m > 1) ||
                              (pattern.n_role == BankPattern::row && pattern.threads_n > 1);
  const int bytes = shares_columns
                        ? pattern.element_bytes
                        : alignment_of((pattern.extent.rows | pitch | size) * pattern.element_bytes);
  std::array<int, kBanks> words{};
  for (int lane = 0; lane < kLanes; ++lane) {
    const Index i = lane % pattern.threads_m;
    const Index j = lane / pattern.threads_m % pattern.threads_n;
    if ((!m_matters && i > 0) || (!n_matters && j > 0)) continue;  // it gets a broadcast
    const Index offset = lane / (pattern.threads_m * pattern.threads_n) * size + i * m_step + j * n_step;
    for (int word = 0; word < ceil_div(bytes, 4); ++word)
      ++words[(offset * pattern.element_bytes / 4 + word) % kBanks];
  }
  return std::max<double>(std::ranges::max(words), bytes / 8.0) * pattern.element_bytes / bytes;
}

}  // namespace

BankPadding best_padding(const BankPattern& pattern) {
  const auto [rows, columns] = pattern.extent;
  const Index step = pattern.in_chunks ? kMaxAlignment / pattern.element_bytes : 1;
  const Index most_for_column = rows % step == 0 ? step : 0;
  const Index most_for_matrix = rows * columns % step == 0 ? std::min(7 * step, rows * columns / 2) : 0;
  BankPadding best{rows, rows * columns, bank_cycles(pattern, rows, rows * columns)};
  for (Index pitch = rows; pitch <= rows + most_for_column; pitch += step) {
    for (Index size = pitch * columns; size <= pitch * columns + most_for_matrix; size += step) {
      const double cycles = bank_cycles(pattern, pitch, size);
      if (cycles < best.cycles) best = {pitch, size, cycles};
    }
  }
  return best;
}

}  // namespace tw
