#include "cublas/core/lt_algorithms.hpp"

namespace tw::cublas {
namespace {

/// Bounds the memory of a program whose sizes never repeat.
constexpr std::size_t kMostSuggestions = 1 << 16;

std::size_t hash_of_algorithm(const cublasLtMatmulAlgo_t& algorithm, const LtAlgorithms::Sizes& sizes = {}) {
  const std::pair both(algorithm, sizes);
  static_assert(sizeof both == sizeof algorithm + sizeof sizes);
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&both), sizeof both});
}

}  // namespace

LtAlgorithms::Sizes LtAlgorithms::sizes_of(cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t d,
                                           const LtReaders& readers) {
  const auto read = [&](cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name) {
    Index size = 0;
    std::size_t written = 0;
    readers.layout(layout, name, &size, sizeof size, &written);
    return size;
  };
  return {read(a, CUBLASLT_MATRIX_LAYOUT_ROWS), read(a, CUBLASLT_MATRIX_LAYOUT_COLS),
          read(d, CUBLASLT_MATRIX_LAYOUT_ROWS), read(d, CUBLASLT_MATRIX_LAYOUT_COLS)};
}

void LtAlgorithms::note_suggested(std::span<const cublasLtMatmulHeuristicResult_t> suggestions,
                                  const Sizes& sizes) {
  const std::lock_guard lock(mutex_);
  on_trial_.reset();
  if (is_favourite_.size() >= kMostSuggestions) {
    is_favourite_.clear();
    tried_.clear();
  }
  for (const cublasLtMatmulHeuristicResult_t& suggestion : suggestions)
    is_favourite_[hash_of_algorithm(suggestion.algo, sizes)] |= &suggestion == suggestions.data();
}

void LtAlgorithms::note_chosen(const cublasLtMatmulAlgo_t& algorithm) {
  const std::lock_guard lock(mutex_);
  chosen_.insert(hash_of_algorithm(algorithm));
}

bool LtAlgorithms::leaves_choice(const cublasLtMatmulAlgo_t& algorithm, const Sizes& sizes,
                                 const Problem& problem, void* stream) {
  const std::lock_guard lock(mutex_);
  const std::size_t key = hash_of_algorithm(algorithm, sizes);
  if (on_trial_ == std::pair(key, stream)) return false;
  on_trial_.reset();
  const auto found = is_favourite_.find(key);
  if (found == is_favourite_.end() || chosen_.contains(hash_of_algorithm(algorithm))) return false;
  if (found->second) return true;
  std::unordered_set<std::size_t>& tried = tried_[problem];
  if (tried.insert(key).second) on_trial_ = {key, stream};
  return !on_trial_ && tried.size() >= 2;
}

}  // namespace tw::cublas
