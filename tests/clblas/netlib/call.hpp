#pragma once

#include <clBLAS.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <tuple>
#include <vector>

namespace netlib {

/// One buffer holds every operand of a call, so each has an offset.
struct Session {
  static constexpr size_t kBytes = 1 << 14;

  Session() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr);
    scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr);
    clblasSetup();
  }

  cl_command_queue queue;
  cl_mem buffer;
  cl_mem scratch;
  unsigned calls = 0;
};

inline Session& session() {
  static Session one;
  return one;
}

enum class Storage : char { full, band, packed };

/// The stored elements of a column-major matrix. A leading dimension is not looked at where it is packed.
struct Shape {
  Storage storage;
  int rows, columns, below, above, ld;

  Shape transposed() const {
    return {storage, columns, rows, above, below, storage == Storage::full ? columns + (ld - rows) : ld};
  }
  int position(int i, int j) const {
    if (storage == Storage::packed) return i + (below > 0 ? j * (2 * rows - j - 1) : j * (j + 1)) / 2;
    return (storage == Storage::band ? above + i - j : i) + j * ld;
  }
};

/// One call of Fortran BLAS, made through clBLAS. Calls are row-major and column-major in no set order, with
/// the matrix stored to suit, so that the testers judge both.
class Call {
 public:
  clblasOrder order() const { return order_; }

  template <class T>
  auto values(T* host, int count = 1, int step = 1) {
    const size_t first = begin<T>(std::max(count, 0) * step);
    for (int i = 0; i < count; ++i) link(host + i * step, first + i * step);
    return std::tuple(session().buffer, first);
  }

  template <class T>
  auto vector(T* host, int count, int inc) {
    return std::tuple_cat(values(host, count, std::abs(inc)), std::tuple(inc));
  }

  template <class T>
  auto packed(T* host, const Shape& shape) {
    const Shape stored = order_ == clblasRowMajor ? shape.transposed() : shape;
    const bool is_valid =
        std::min({shape.rows, shape.columns, shape.below, shape.above}) >= 0 &&
        shape.ld >= (shape.storage == Storage::band ? shape.below + shape.above + 1 : shape.rows);
    const size_t first = begin<T>(is_valid ? stored.ld * stored.columns : 0);
    for (int j = 0; is_valid && j < shape.columns; ++j) {
      for (int i = std::max(j - shape.above, 0); i < std::min(j + shape.below + 1, shape.rows); ++i)
        link(host + shape.position(i, j),
             first + (order_ == clblasRowMajor ? stored.position(j, i) : stored.position(i, j)));
    }
    return std::tuple(session().buffer, first);
  }

  template <class T>
  auto matrix(T* host, const Shape& shape) {
    return std::tuple_cat(packed(host, shape),
                          std::tuple(size_t(order_ == clblasRowMajor ? shape.transposed().ld : shape.ld)));
  }

  /// A call that clBLAS refuses goes to `reference`, which may report a bad argument, but must compute
  /// nothing.
  void run(const auto& routine, const auto& arguments, const std::function<void()>& reference) {
    Session& s = session();
    clEnqueueWriteBuffer(s.queue, s.buffer, CL_FALSE, 0, image_.size(), image_.data(), 0, nullptr, nullptr);
    const clblasStatus status = std::apply(
        [&](auto... args) { return routine(args..., 1, &s.queue, 0, nullptr, nullptr); }, arguments);
    std::vector<char> after(image_.size());
    clEnqueueReadBuffer(s.queue, s.buffer, CL_TRUE, 0, after.size(), after.data(), 0, nullptr, nullptr);
    if (status != clblasSuccess) reference();
    for (const auto& [host, place, bytes] : links_) {
      if (std::memcmp(host, &image_[place], bytes) != 0)
        stop("clBLAS refused a call that has a result", status);
    }
    for (const auto& [host, place, bytes] : links_) {
      if (status != clblasSuccess || std::memcmp(host, &after[place], bytes) == 0) continue;
      std::memcpy(host, &after[place], bytes);
      std::memcpy(&image_[place], host, bytes);
    }
    if (after != image_) stop("clBLAS wrote outside its result", status);
  }

 private:
  struct Link {
    void* host;
    size_t place;
    size_t bytes;
  };

  [[noreturn]] static void stop(const char* why, int status) {
    std::fprintf(stderr, "%s (status %d)\n", why, status);
    std::abort();
  }

  /// Room for so many elements, after a gap. What is not linked is NaN.
  template <class T>
  size_t begin(int count) {
    const size_t first = image_.size() / sizeof(T) + 2;
    image_.resize((first + count) * sizeof(T), '\xff');
    return first;
  }

  template <class T>
  void link(T* host, size_t position) {
    links_.push_back({host, position * sizeof(T), sizeof(T)});
    std::memcpy(&image_[position * sizeof(T)], host, sizeof(T));
  }

  clblasOrder order_ = __builtin_parity(session().calls++) != 0 ? clblasRowMajor : clblasColumnMajor;
  std::vector<char> image_;
  std::vector<Link> links_;
};

}  // namespace netlib
