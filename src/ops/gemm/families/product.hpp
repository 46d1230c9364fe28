#pragma once

#include <functional>

#include "ops/gemm/operation.hpp"
#include "plan/family.hpp"

// The host's side of `kernels/portable/gemm.h` and `epilogue.h`, shared by every GEMM family.
namespace tw {

/// What the shared epilogue and `matrix_at` give every kernel. The epilogue also masks GEMMT, so a family
/// need only skip tiles.
inline constexpr Set<Feature> kProductFeatures = {Feature::indirect, Feature::epilogue};

/// Whether K is the contiguous dimension of A or B.
bool is_k_contiguous(const Problem& problem, Slot slot);

/// The blocks that `kernels/portable/tile_order.h` needs for the whole batch. For GEMMT it takes tile sizes
/// that are powers of two.
double tile_count(const Problem& problem, Index tile_m, Index tile_n);

/// One launch's share of a product: all of it, or partial sums over `slices` equal stretches of K.
struct Product {
  Problem problem;  ///< For partial sums: no epilogue, and a dense output of the accumulator's type.
  Index slices = 1;
  Index slice_k = 0;
  MatrixArgument d;  ///< Slice s of batch entry e writes matrix `e * slices + s`.

  /// Defines what `epilogue.h` and `gemm.h` need.
  KernelSource kernel(std::string file, std::string entry) const;
  /// For `GEMM_PARAMETERS`. A kernel's further parameters follow these.
  std::vector<Argument> arguments() const;
};

/// All of a problem as one Product.
Product whole_product(const Problem& problem);
/// Defines what `epilogue.h` needs.
KernelSource epilogue_kernel(const Problem& problem, std::string file, std::string entry);
/// For `EPILOGUE_PARAMETERS`.
std::vector<Argument> epilogue_arguments(const Problem& problem);

/// Split-K through scratch: partial sums, then a kernel that adds them in a fixed order.
class SplitK {
 public:
  /// At most `wanted` slices, none empty, each but the last a multiple of `tile_k` deep.
  SplitK(const Problem& problem, Index wanted, Index tile_k);

  Index slices() const { return slices_; }
  Index slice_k() const { return slice_k_; }
  Index scratch_bytes() const;
  /// The extra time for writing and adding partial sums, in microseconds; 0 for one slice.
  double estimate(const DeviceInfo& device) const;
  /// The main launch, and the reduction where there are several slices.
  Plan plan(const DeviceInfo& device, const std::function<Launch(const Product&)>& multiply) const;

 private:
  const Problem& problem_;
  Index slice_k_;
  Index slices_;
};

}  // namespace tw
