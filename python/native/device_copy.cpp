#include "device_copy.hpp"

#include <algorithm>
#include <cstring>

namespace tw::python {
namespace {

/// One matrix that stands for a whole batch stays one.
Index stored_count(const Matrices& matrices) { return matrices.batch_stride == 0 ? 1 : matrices.batch; }

Matrices densely_packed(Matrices matrices) {
  const bool by_rows = matrices.layout() == TW_ROW_MAJOR;
  matrices.row_stride = by_rows ? matrices.columns : 1;
  matrices.column_stride = by_rows ? 1 : matrices.rows;
  if (matrices.batch_stride != 0) matrices.batch_stride = matrices.rows * matrices.columns;
  return matrices;
}

void copy_elements(Matrices to, Matrices from) {
  if (to.layout() == TW_COLUMN_MAJOR) {
    std::swap(to.rows, to.columns);
    std::swap(to.row_stride, to.column_stride);
    std::swap(from.row_stride, from.column_stride);
  }
  const Index element = to.element();
  const Index run = to.column_stride == 1 && from.column_stride == 1 ? to.columns : 1;
  for (Index matrix = 0; matrix < stored_count(to); ++matrix) {
    for (Index row = 0; row < to.rows; ++row) {
      for (Index column = 0; column < to.columns; column += run) {
        const auto place = [&](const Matrices& in) {
          return in.data +
                 (matrix * in.batch_stride + row * in.row_stride + column * in.column_stride) * element;
        };
        std::memcpy(place(to), place(from), run * element);
      }
    }
  }
}

}  // namespace

DeviceCopy::DeviceCopy(Device& device, const Matrices& like)
    : dense_(densely_packed(like)),
      bytes_(stored_count(like) * like.rows * like.columns * like.element()),
      buffer_(device.allocate(std::max<Index>(bytes_, 1))) {}

Matrices DeviceCopy::at(void* data) const {
  Matrices placed = dense_;
  placed.data = static_cast<std::byte*>(data);
  return placed;
}

void DeviceCopy::upload(Stream& stream, const Matrices& from) const {
  if (bytes_ == 0) return;
  if (from == at(from.data)) return stream.upload({buffer_.get()}, from.data, bytes_);
  std::vector<std::byte> packed(bytes_);
  copy_elements(at(packed.data()), from);
  stream.upload({buffer_.get()}, packed.data(), bytes_);
}

void DeviceCopy::download(Stream& stream, const Matrices& to) const {
  if (to == at(to.data)) return stream.download(to.data, {buffer_.get()}, bytes_);
  std::vector<std::byte> packed(bytes_);
  stream.download(packed.data(), {buffer_.get()}, bytes_);
  copy_elements(to, at(packed.data()));
}

}  // namespace tw::python
