#pragma once

#include <complex>
#include <optional>

#include "runtime/handle.hpp"

// The host's side of `kernels/check/`.
namespace tw::check {

/// Which triangle of a matrix is stored, and what the rest stands for. Without kSymmetric or kHermitian:
/// zeros.
enum Form : int { kLower = 1, kUpper = 2, kUnit = 4, kSymmetric = 8, kHermitian = 16 };

/// A strided batch of matrices in device memory.
struct Matrix {
  Address first;
  Type type = Type::f32;
  Index rows = 0;
  Index columns = 0;
  Index batch = 1;
  Index ld = 1;
  Index stride = 0;
  int form = 0;

  Index elements() const { return rows * columns * batch; }
};

/// What `data.h` draws.
struct Data {
  enum Kind : std::uint8_t { integers, uniform, constant };

  Kind kind = integers;
  Index seed = 0;
  float scale = 0;
};

/// A kernel's arguments, in order, with the memory that they name.
class Inputs {
 public:
  template <class... Values>
  explicit Inputs(const Values&... values) {
    (add(values), ...);
  }

  void add(std::integral auto value) { list.emplace_back(static_cast<Index>(value)); }
  void add(float value);
  void add(const Address& address);
  void add(const Matrix& matrix);
  void add(const Data& data);

  std::vector<Argument> list;
  Arguments memory;

 private:
  int slots_used_ = 0;
};

struct Finding {
  Index place = 0;
  std::complex<double> got;
  std::complex<double> expected;
};

enum class Step : std::uint8_t { fill, scan, expand, multiply, multiply_compensated, compare };

/// The reference product's tile.
constexpr Index kTileRows = 8;
constexpr Index kTileColumns = 4;

/// The type that references for problems of `type` are worked out in: f64, or f32 where that is absent or
/// slow.
Type reference_type(const DeviceInfo& device, Type type);

/// Runs the checking kernels for problems of one type, on a stream of its own.
class Kernels {
 public:
  Kernels(Handle& handle, Type type);

  Device& device() const { return handle_.device(); }
  Stream& stream() const { return *stream_; }
  Type real() const { return real_; }

  /// Compiles on all cores the kernels that a problem of this type will need.
  void load_all(Type type);
  /// Enqueues a kernel over `work` elements, or tiles.
  void run(Step step, Index work, const Inputs& inputs);
  /// Runs a kernel whose last parameter is a Finding, and waits.
  std::optional<Finding> find(Step step, Index work, Inputs inputs);

 private:
  Launch launch_of(Step step, Index work) const;

  Handle& handle_;
  Type real_;
  std::unique_ptr<Stream> stream_;
  Buffer finding_;
};

}  // namespace tw::check
