#include "measure/reference.hpp"

#include <algorithm>

#include "problem/operation.hpp"

namespace tw::check {

Index depth_of(const Problem& problem) {
  if (is_vector(output_of(problem))) return extent_of(problem, Slot::x).columns;
  return operation_of(problem.op).has(Field::k) ? problem.k : extent_of(problem, Slot::a).rows;
}

Reference::Reference(const DeviceInfo& device, const Problem& problem)
    : type_(problem.type),
      real_(reference_type(device, type_)),
      batch_(problem.batch),
      rows_(extent_of(problem, output_of(problem)).rows * (is_complex(type_) ? 2 : 1)),
      columns_(extent_of(problem, output_of(problem)).columns),
      depth_(depth_of(problem) * (is_complex(type_) ? 2 : 1)),
      row_tiles_(ceil_div(rows_, kTileRows)),
      column_tiles_(ceil_div(columns_, kTileColumns)) {
  constexpr Index kLeastSlab = 16;
  constexpr Index kLeastSlice = 128;
  // A CPU does best with factors that stay in its caches, and a GPU with few launches.
  const Index budget = device.is_cpu ? 8 * kMiB : std::min(256 * kMiB, device.memory_bytes / 32);
  const double step_bytes =
      1.0 * batch_ * (row_tiles_ * kTileRows + column_tiles_ * kTileColumns) * size_of(real_);
  const auto fitting = static_cast<Index>(static_cast<double>(budget) / step_bytes);
  slab_ = std::min(std::max(fitting, batch_ > 1 ? kLeastSlab : kLeastSlice), std::max<Index>(depth_, 1));

  const double wanted_tiles = device.compute_units * (device.is_cpu ? 8.0 : 512.0);
  const auto wanted = static_cast<Index>(wanted_tiles / (1.0 * row_tiles_ * column_tiles_ * batch_));
  slices_ = std::max<Index>(std::min(wanted, slab_ / kLeastSlice), 1);
}

Index Reference::slice_size() const { return batch_ * row_tiles_ * column_tiles_ * kTileRows * kTileColumns; }

double Reference::sums_bytes() const {
  return 1.0 * slices_ * batch_ * row_tiles_ * column_tiles_ * kTileRows * kTileColumns * size_of(real_);
}

double Reference::expanded_bytes(Index lines) const { return 1.0 * batch_ * lines * slab_ * size_of(real_); }

double Reference::working_bytes() const {
  return expanded_bytes(row_tiles_ * kTileRows + column_tiles_ * kTileColumns);
}

void Reference::multiply(Kernels& kernels, const Factor& left, const Factor& right, bool is_exact,
                         Address sums) {
  if (!left_ || !right_) {
    left_ = kernels.device().allocate(static_cast<Index>(expanded_bytes(row_tiles_ * kTileRows)));
    right_ = kernels.device().allocate(static_cast<Index>(expanded_bytes(column_tiles_ * kTileColumns)));
  }
  const bool compensated = !is_exact && (is_double(type_) || real_ == Type::f32);
  const double largest_product = type_ == Type::i8 ? 128 * 128 : 16;
  const auto anchor = static_cast<float>(4 * largest_product * ceil_div(slab_, slices_));
  const Index tiles = slices_ * batch_ * row_tiles_ * column_tiles_;

  kernels.stream().fill(sums, 0, static_cast<Index>(sums_bytes()));
  for (Index first = 0; first < depth_; first += slab_) {
    const Index depth = std::min(slab_, depth_ - first);
    const auto expand = [&](const Factor& factor, bool is_left, Index width, Index panels, const Buffer& to) {
      const Index elements = batch_ * panels * width * depth;
      kernels.run(Step::expand, elements,
                  Inputs(elements, factor.matrix, is_left, is_left != (factor.trans == Trans::n),
                         factor.trans == Trans::c, width, panels, first, depth, Address{to.get()}));
    };
    expand(left, true, kTileRows, row_tiles_, left_);
    expand(right, false, kTileColumns, column_tiles_, right_);
    kernels.run(compensated ? Step::multiply_compensated : Step::multiply, tiles,
                Inputs(tiles, rows_, columns_, batch_, depth, slices_, anchor, Address{left_.get()},
                       Address{right_.get()}, sums));
  }
}

void Reference::release() { left_ = right_ = nullptr; }

}  // namespace tw::check
