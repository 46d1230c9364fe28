#pragma once

#include "ops/spectral/kernels/spectral_layout.h"
#include "plan/family.hpp"

namespace tw::spectral {

/// A reduction has several launches for each column.
constexpr Index kLargestReducedOrder = Index{1} << 15;
/// Beyond any device, and small enough that a plan's sizes cannot overflow.
constexpr Index kLargestWorkspace = Index{1} << 48;

/// A batch of matrices, in an operand or in scratch.
struct Matrices {
  View view;
  Type type = Type::f32;
  Index ld = 0;
  Index stride = 0;

  Matrices at(Index row, Index column) const {
    return {{view.slot, view.offset + (row + column * ld) * size_of(type)}, type, ld, stride};
  }
  MatrixArgument argument() const { return {view, ld, stride}; }
  Layout layout() const { return {ld, stride}; }
};

/// Reflectors as GEQRF leaves them. They skip the first `skipped` rows of what they are applied to.
struct Reflectors {
  Matrices vectors;
  Matrices tau;
  Index count = 0;
  Index skipped = 0;
};

/// The square matrix of vectors that a smaller problem has given.
struct SmallVectors {
  Matrices matrices;
  int how = 0;  ///< PLACE_REAL and PLACE_ORDERED.
};

/// Builds the steps that every plan with a reduction has around it. It starts with a scaled copy of A, which
/// is never wide: a wide A is replaced by its conjugate transpose, whose left vectors are A's right ones.
class Frame {
 public:
  enum class Side : std::uint8_t { left, right };

  Frame(const Problem& problem, const DeviceInfo& device, int threads);

  const Problem& problem() const { return problem_; }
  const DeviceInfo& device() const { return device_; }
  /// For kernels that give a thread an element or a column.
  int threads() const { return threads_; }
  bool is_hermitian() const { return problem_.op == Op::syev; }
  Index rows() const { return std::max(problem_.m, problem_.n); }
  Index order() const { return std::min(problem_.m, problem_.n); }
  const Matrices& work() const { return work_; }

  /// Scratch for each entry of the batch, with aligned columns.
  Matrices reserve(Type type, Index rows, Index columns);
  /// A kernel of `portable/spectral/FILE.cl`.
  KernelSource kernel(const std::string& file, std::string entry, Type type, int threads) const;
  void add(Launch launch) { plan_.steps.emplace_back(std::move(launch)); }
  void add(const Child& child) { plan_.add_child(problem_, child); }

  /// The square on top of the copy, with zeros under its diagonal.
  Matrices triangle();
  /// Sorts the values that were found, and writes them and `info`. A child may have written `info` before.
  void finish_values(const Matrices& found, bool keeps_info);
  /// After that: applies the reflectors to the small vectors, and writes the result where the caller wants
  /// it.
  void finish_vectors(Side side, const SmallVectors& small, const Reflectors& reflectors);

  Plan plan() && { return std::move(plan_); }

  /// The time of the frame's own launches, in microseconds.
  static double estimate(const Problem& problem, const DeviceInfo& device);

 private:
  Matrices operand(Slot slot) const;
  /// How many blocks share an element-wise pass over one matrix.
  Index teams_for(Extent extent) const;
  void place(const Matrices& source, Extent known, const Matrices& target, Extent extent, int how);

  const Problem& problem_;
  const DeviceInfo& device_;
  int threads_;
  Plan plan_;
  Matrices peaks_, work_, order_;
};

}  // namespace tw::spectral
