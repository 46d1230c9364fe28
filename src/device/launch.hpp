#pragma once

#include <array>
#include <variant>
#include <vector>

#include "device/kernel_source.hpp"
#include "problem/arguments.hpp"

// A kernel launch as plain data. It names the call's slots and scalars, so one Launch serves every call of
// a Problem. `kernels/portable/dialect.h` is the kernel's side of each argument.
namespace tw {

/// A place in one of the call's slots. Under a table of pointers or offsets, that place in every matrix.
struct View {
  Slot slot = Slot::scratch;
  Index offset = 0;  ///< Bytes.
};

/// Kernel side: `MATRIX(name)`. Also carries vectors and raw scratch. An absent slot arrives as null.
struct MatrixArgument {
  View view;
  Index ld = 0;
  Index stride = 0;
};

/// Kernel side: `SCALAR(name)`.
struct ScalarArgument {
  enum class Source : std::uint8_t { constant, alpha, beta, reports_nan };

  Type type = Type::f32;  ///< The kernel's `Value`.
  Source source = Source::constant;
  double constant = 0;
  bool conjugate = false;
  bool real = false;     ///< In device memory the scalar is real, although `type` is complex.
  bool nonzero = false;  ///< The kernel gets 1 in place of any value but 0.
};

/// A ScalarArgument as one call's kernels receive it.
struct BoundScalar {
  enum Flag : std::int32_t { kConjugate = 1, kReal = 2, kNonzero = 4 };

  alignas(8) std::array<std::byte, 16> value{};  ///< In the argument's type.
  Address device;
  std::int32_t flags = 0;  ///< What the kernel does to a value from `device`.
};
BoundScalar bind(const ScalarArgument& scalar, const Arguments& arguments);

/// CUDA's descriptor for bulk copies of boxes of a batch of matrices. Index 0 is the contiguous dimension.
struct TensorMapArgument {
  View view;
  Type type = Type::f16;
  std::array<Index, 3> sizes{};
  std::array<Index, 2> stride_bytes{};
  std::array<int, 2> box{};
  int swizzle_bytes = 128;
  int fetch_bytes = 128;  ///< What a miss brings into the L2 cache: 128 or 256.
};

/// An integer arrives as a 64-bit `Index`.
using Argument = std::variant<Index, MatrixArgument, ScalarArgument, TensorMapArgument>;

/// Grids and blocks have one dimension.
struct Launch {
  KernelSource kernel;
  Index blocks = 1;
  int threads = 1;
  std::vector<Argument> arguments;
  Index shared_bytes = 0;  ///< CUDA: dynamic shared memory.
  int cluster = 1;         ///< CUDA: blocks in a cluster.
  bool persistent =
      false;  ///< CUDA: the kernel loops over its work, so launch no more clusters than fit at once.
  bool cooperative = false;  ///< CUDA: the blocks wait for each other, so all must start together.
  bool may_overlap = true;   ///< CUDA: it may start before the last kernel ends.
};

/// All the launches of one call, which run in order.
struct Schedule {
  std::vector<Launch> launches;
  Index scratch_bytes = 0;
  Index batch = 1;  ///< The length of an Address's table.
};

/// The scratch slot's address, and every region in it, is a multiple of this.
constexpr Index kScratchAlignment = 256;

}  // namespace tw
