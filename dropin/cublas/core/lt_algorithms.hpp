#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "cublas/core/lt_translation.hpp"

namespace tw::cublas {

/// Tells an algorithm that a program has chosen from one that it only passes on. Frameworks ask cuBLASLt for
/// its favourite before each call, and any kernel will do for them. But a program that rules out splitting K,
/// so that a row's result does not depend on the batch, passes an algorithm that looks just the same. Only
/// how it came by that shows the difference. Thread-safe.
class LtAlgorithms {
 public:
  /// The rows and columns of A and D.
  using Sizes = std::array<Index, 4>;
  static Sizes sizes_of(cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t d, const LtReaders& readers);

  /// What cuBLASLt has suggested for these sizes with splitting allowed, its favourite first.
  void note_suggested(std::span<const cublasLtMatmulHeuristicResult_t> suggestions, const Sizes& sizes);
  /// The program has forbidden splitting, or has looked at or set how this algorithm splits.
  void note_chosen(const cublasLtMatmulAlgo_t& algorithm);
  /// Notes a call, and says whether any kernel will do for it. That holds for the favourite. A program that
  /// has tried two of the later suggestions is looking for the fastest, so it holds for one that it comes
  /// back to. Its trials run on cuBLASLt, because it may save what it finds for a run without us.
  bool leaves_choice(const cublasLtMatmulAlgo_t& algorithm, const Sizes& sizes, const Problem& problem,
                     void* stream);

 private:
  std::mutex mutex_;
  std::unordered_map<std::size_t, bool> is_favourite_;  ///< By the hash of a suggestion with its sizes.
  /// Those hashes, without the favourites'.
  std::unordered_map<Problem, std::unordered_set<std::size_t>, ProblemHash> tried_;
  /// The last one that was new and its stream, until the program changes either or asks for suggestions.
  std::optional<std::pair<std::size_t, void*>> on_trial_;
  std::unordered_set<std::size_t> chosen_;  ///< Hashes of an algorithm.
};

}  // namespace tw::cublas
