#pragma once

#include "measure/check_kernels.hpp"

namespace tw::check {

struct Factor {
  Matrix matrix;
  Trans trans = Trans::n;
};

/// The length of the sums in a problem's product.
Index depth_of(const Problem& problem);

/// Works out a problem's products on the device, more precisely than the problem's own type does.
class Reference {
 public:
  Reference(const DeviceInfo& device, const Problem& problem);

  /// Sums come in slices of K, which the reader adds up.
  Index slices() const { return slices_; }
  Index slice_size() const;
  /// The memory for one set of sums, and what `multiply` takes besides. Not bounded by any Index.
  double sums_bytes() const;
  double working_bytes() const;

  /// `is_exact` says that plain sums of these factors lose nothing.
  void multiply(Kernels& kernels, const Factor& left, const Factor& right, bool is_exact, Address sums);
  /// Frees the working memory.
  void release();

 private:
  double expanded_bytes(Index lines) const;

  Type type_;
  Type real_;
  Index batch_;
  // These count real numbers, not complex ones.
  Index rows_;
  Index columns_;
  Index depth_;
  Index row_tiles_;
  Index column_tiles_;
  Index slab_;  ///< How much of K is expanded at a time.
  Index slices_;
  Buffer left_;
  Buffer right_;
};

}  // namespace tw::check
