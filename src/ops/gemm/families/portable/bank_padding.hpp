#pragma once

#include "problem/problem.hpp"

namespace tw {

/// How the threads of a block reach into a row of small matrices in shared memory. Each matrix has
/// `threads_m * threads_n` consecutive threads, the m index running fastest.
struct BankPattern {
  Extent extent;
  int element_bytes = 4;
  Index threads_m = 1;
  Index threads_n = 1;
  /// What a thread's m and n index select.
  enum Role : std::uint8_t { unused, row, column } m_role = unused, n_role = unused;
  bool in_chunks = false;  ///< The matrices arrive in 16-byte chunks, which padding must not cut.
};

struct BankPadding {
  Index pitch = 0;    ///< Elements from one column to the next.
  Index size = 0;     ///< Elements from one matrix to the next.
  double cycles = 0;  ///< That a warp takes for one element a thread.
};

/// The least padding with the fewest bank conflicts.
BankPadding best_padding(const BankPattern& pattern);

}  // namespace tw
