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

void LtAlgorithms::note_suggested(const cublasLtMatmulAlgo_t& algorithm, const Sizes& sizes) {
  const std::lock_guard lock(mutex_);
  if (suggested_.size() >= kMostSuggestions) suggested_.clear();
  suggested_.insert(hash_of_algorithm(algorithm, sizes));
}

void LtAlgorithms::note_chosen(const cublasLtMatmulAlgo_t& algorithm) {
  const std::lock_guard lock(mutex_);
  chosen_.insert(hash_of_algorithm(algorithm));
}

bool LtAlgorithms::is_chosen(const cublasLtMatmulAlgo_t& algorithm, const Sizes& sizes) const {
  const std::lock_guard lock(mutex_);
  return chosen_.contains(hash_of_algorithm(algorithm)) ||
         !suggested_.contains(hash_of_algorithm(algorithm, sizes));
}

}  // namespace tw::cublas
