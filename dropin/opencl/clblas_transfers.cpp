// clBLAS's helpers that make, move and fill matrices. They compute nothing, so a real clBLAS behind us gets
// them.

#include <clBLAS.h>

#include <array>
#include <climits>
#include <utility>

#include "common/target.hpp"

namespace tw::dropin {
namespace {

/// A place in a matrix of `rows` by `columns`, in a buffer or in host memory.
template <class Memory>
struct Corner {
  Memory memory;
  size_t offset, ld, rows, columns;
  size_t row = 0;
  size_t column = 0;

  Corner transposed() const { return {memory, offset, ld, columns, rows, column, row}; }
  bool has_room(size_t height, size_t width) const {
    return rows < INT_MAX && columns < INT_MAX && row < rows && column < columns && height <= rows - row &&
           width <= columns - column;
  }
  std::array<size_t, 3> origin(size_t element) const { return {(offset + row) * element, column, 0}; }
};
using HostSource = Corner<const void*>;
using HostTarget = Corner<void*>;
using InBuffer = Corner<cl_mem>;

/// In place of a source: one element, over and over.
struct Pattern {
  const void* element;

  Pattern transposed() const { return *this; }
  static bool has_room(size_t /*height*/, size_t /*width*/) { return true; }
};

struct Ordering {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event = nullptr;
  bool blocks = true;
};

/// Bytes in a column, columns, and 1.
using Region = std::array<size_t, 3>;

cl_int enqueue_transfer(const HostSource& from, const InBuffer& to, size_t element, const Region& region,
                        const Ordering& o) {
  return clEnqueueWriteBufferRect(o.queue, to.memory, CL_FALSE, to.origin(element).data(),
                                  from.origin(element).data(), region.data(), to.ld * element, 0,
                                  from.ld * element, 0, from.memory, o.wait_count, o.wait_list, o.event);
}

cl_int enqueue_transfer(const InBuffer& from, const HostTarget& to, size_t element, const Region& region,
                        const Ordering& o) {
  return clEnqueueReadBufferRect(o.queue, from.memory, CL_FALSE, from.origin(element).data(),
                                 to.origin(element).data(), region.data(), from.ld * element, 0,
                                 to.ld * element, 0, to.memory, o.wait_count, o.wait_list, o.event);
}

cl_int enqueue_transfer(const InBuffer& from, const InBuffer& to, size_t element, const Region& region,
                        const Ordering& o) {
  return clEnqueueCopyBufferRect(o.queue, from.memory, to.memory, from.origin(element).data(),
                                 to.origin(element).data(), region.data(), from.ld * element, 0,
                                 to.ld * element, 0, o.wait_count, o.wait_list, o.event);
}

/// OpenCL fills only a run of bytes, so columns with gaps are filled in turn, each after the one before.
cl_int enqueue_transfer(const Pattern& from, const InBuffer& to, size_t element, const Region& region,
                        const Ordering& o) {
  const bool has_gaps = region[0] != to.ld * element;
  const size_t runs = has_gaps ? region[1] : 1;
  cl_event latest = nullptr;
  cl_int status = CL_SUCCESS;
  for (size_t run = 0; run < runs && status == CL_SUCCESS; ++run) {
    cl_event before = std::exchange(latest, nullptr);
    status = clEnqueueFillBuffer(o.queue, to.memory, from.element, element,
                                 (to.offset + to.row + (to.column + run) * to.ld) * element,
                                 region[0] * (region[1] / runs), run == 0 ? o.wait_count : 1,
                                 run == 0 ? o.wait_list : &before, run + 1 == runs ? o.event : &latest);
    if (before != nullptr) clReleaseEvent(before);
  }
  return status;
}

clblasStatus transfer(clblasOrder order, size_t element, const auto& from, const auto& to, size_t rows,
                      size_t columns, Ordering ordering) {
  if (order == clblasRowMajor)
    return transfer(clblasColumnMajor, element, from.transposed(), to.transposed(), columns, rows, ordering);
  const bool is_empty = rows == 0 || columns == 0;
  if (!is_empty && !(from.has_room(rows, columns) && to.has_room(rows, columns))) return clblasInvalidValue;
  cl_event end = nullptr;
  if (ordering.blocks) ordering.event = &end;
  cl_int status = is_empty ? clEnqueueMarkerWithWaitList(ordering.queue, ordering.wait_count,
                                                         ordering.wait_list, ordering.event)
                           : enqueue_transfer(from, to, element, {rows * element, columns, 1}, ordering);
  if (end != nullptr) {
    status = clWaitForEvents(1, &end);
    clReleaseEvent(end);
  }
  return static_cast<clblasStatus>(status);
}

size_t dense_ld(clblasOrder order, size_t rows, size_t columns) {
  return order == clblasRowMajor ? columns : rows;
}
size_t matrix_bytes(clblasOrder order, size_t rows, size_t columns, size_t element, size_t ld) {
  return ld * (order == clblasRowMajor ? rows : columns) * element;
}

cl_mem create_matrix(cl_context context, clblasOrder order, size_t rows, size_t columns, size_t element,
                     size_t ld, size_t* bytes, cl_int* status) {
  if (ld < dense_ld(order, rows, columns)) {
    if (status != nullptr) *status = clblasInvalidValue;
    return nullptr;
  }
  const size_t size = matrix_bytes(order, rows, columns, element, ld);
  if (bytes != nullptr) *bytes = size;
  return clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, status);
}

}  // namespace
}  // namespace tw::dropin

#define TW_LEAVE_TO_CLBLAS(function, ...) \
  if (auto* const real = tw::dropin::current_target().as<decltype(function)>()) return real(__VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
clblasStatus clblasMatrixSizeInfo(clblasOrder order, size_t rows, size_t columns, size_t element,
                                  size_t padding, size_t* ld, size_t* bytes) {
  const size_t padded = tw::dropin::dense_ld(order, rows, columns) + padding;
  if (ld != nullptr) *ld = padded;
  if (bytes != nullptr) *bytes = tw::dropin::matrix_bytes(order, rows, columns, element, padded);
  return clblasSuccess;
}

cl_mem clblasCreateMatrix(cl_context context, clblasOrder order, size_t rows, size_t columns, size_t element,
                          size_t padding, size_t* ld, size_t* bytes, cl_int* status) {
  TW_LEAVE_TO_CLBLAS(clblasCreateMatrix, context, order, rows, columns, element, padding, ld, bytes, status);
  const size_t padded = tw::dropin::dense_ld(order, rows, columns) + padding;
  if (ld != nullptr) *ld = padded;
  return tw::dropin::create_matrix(context, order, rows, columns, element, padded, bytes, status);
}

cl_mem clblasCreateMatrixWithLd(cl_context context, clblasOrder order, size_t rows, size_t columns,
                                size_t element, size_t ld, size_t* bytes, cl_int* status) {
  TW_LEAVE_TO_CLBLAS(clblasCreateMatrixWithLd, context, order, rows, columns, element, ld, bytes, status);
  return tw::dropin::create_matrix(context, order, rows, columns, element, ld, bytes, status);
}

cl_mem clblasCreateMatrixFromHost(cl_context context, clblasOrder order, size_t rows, size_t columns,
                                  size_t element, size_t ld, void* host, size_t host_offset, size_t host_ld,
                                  cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                  cl_int* status) {
  TW_LEAVE_TO_CLBLAS(clblasCreateMatrixFromHost, context, order, rows, columns, element, ld, host,
                     host_offset, host_ld, queue, wait_count, wait_list, status);
  cl_mem made = tw::dropin::create_matrix(context, order, rows, columns, element, ld, nullptr, status);
  if (made == nullptr) return nullptr;
  const clblasStatus written = transfer(
      order, element, tw::dropin::HostSource{host, host_offset, host_ld, rows, columns},
      tw::dropin::InBuffer{made, 0, ld, rows, columns}, rows, columns, {queue, wait_count, wait_list});
  if (status != nullptr) *status = written;
  if (written == clblasSuccess) return made;
  clReleaseMemObject(made);
  return nullptr;
}

#define TW_LIST(...) __VA_ARGS__
#define TW_QUEUE cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list

/// The three lists are in parentheses: a helper's parameters, their names, and the arguments of `transfer`.
#define TW_BLOCKING(name, parameters, names, arguments)                    \
  clblasStatus name(TW_LIST parameters, TW_QUEUE) {                        \
    using namespace tw::dropin;                                            \
    TW_LEAVE_TO_CLBLAS(name, TW_LIST names, queue, wait_count, wait_list); \
    return transfer(TW_LIST arguments, {queue, wait_count, wait_list});    \
  }
#define TW_ASYNC(name, parameters, names, arguments)                                  \
  clblasStatus name(TW_LIST parameters, TW_QUEUE, cl_event* event) {                  \
    using namespace tw::dropin;                                                       \
    TW_LEAVE_TO_CLBLAS(name, TW_LIST names, queue, wait_count, wait_list, event);     \
    return transfer(TW_LIST arguments, {queue, wait_count, wait_list, event, false}); \
  }
#define TW_BOTH(name, ...) TW_BLOCKING(name, __VA_ARGS__) TW_ASYNC(name##Async, __VA_ARGS__)

#define TW_PLACED(x) size_t x##_offset, size_t ld##x, size_t x##_rows, size_t x##_columns
#define TW_PLACE_OF(x) x, x##_offset, ld##x, x##_rows, x##_columns

#define TW_TRANSFERS(verb, From, To)                                                                         \
  TW_BOTH(clblas##verb##Vector, (size_t n, size_t element, From a, size_t a_offset, To b, size_t b_offset),  \
          (n, element, a, a_offset, b, b_offset),                                                            \
          (clblasColumnMajor, element, Corner<From>{a, a_offset, n, n, 1}, Corner<To>{b, b_offset, n, n, 1}, \
           n, 1))                                                                                            \
  TW_BOTH(clblas##verb##Matrix,                                                                              \
          (clblasOrder order, size_t m, size_t n, size_t element, From a, size_t a_offset, size_t lda, To b, \
           size_t b_offset, size_t ldb),                                                                     \
          (order, m, n, element, a, a_offset, lda, b, b_offset, ldb),                                        \
          (order, element, Corner<From>{a, a_offset, lda, m, n}, Corner<To>{b, b_offset, ldb, m, n}, m, n))  \
  TW_BOTH(clblas##verb##SubMatrix,                                                                           \
          (clblasOrder order, size_t element, From a, TW_PLACED(a), size_t a_row, size_t a_column, To b,     \
           TW_PLACED(b), size_t b_row, size_t b_column, size_t m, size_t n),                                 \
          (order, element, TW_PLACE_OF(a), a_row, a_column, TW_PLACE_OF(b), b_row, b_column, m, n),          \
          (order, element, Corner<From>{TW_PLACE_OF(a), a_row, a_column},                                    \
           Corner<To>{TW_PLACE_OF(b), b_row, b_column}, m, n))

TW_TRANSFERS(Write, const void*, cl_mem)
TW_TRANSFERS(Read, cl_mem, void*)
TW_TRANSFERS(Copy, cl_mem, cl_mem)

TW_BOTH(clblasFillVector, (size_t n, size_t element, cl_mem a, size_t offset, const void* value),
        (n, element, a, offset, value),
        (clblasColumnMajor, element, Pattern{value}, InBuffer{a, offset, n, n, 1}, n, 1))
TW_BOTH(clblasFillMatrix, (clblasOrder order, size_t element, cl_mem a, TW_PLACED(a), const void* value),
        (order, element, TW_PLACE_OF(a), value),
        (order, element, Pattern{value}, InBuffer{TW_PLACE_OF(a)}, a_rows, a_columns))

#define TW_FILL_PART(DEFINE, name, Place)                                                               \
  DEFINE(name,                                                                                          \
         (clblasOrder order, size_t element, cl_mem a, TW_PLACED(a), Place row, Place column, size_t m, \
          size_t n, const void* value),                                                                 \
         (order, element, TW_PLACE_OF(a), row, column, m, n, value),                                    \
         (order, element, Pattern{value}, InBuffer{TW_PLACE_OF(a), size_t(row), size_t(column)}, m, n))
TW_FILL_PART(TW_BLOCKING, clblasFillSubMatrix, size_t)
TW_FILL_PART(TW_ASYNC, clblasFillSubMatrixAsync, int)
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
