#pragma once

#include <tilewright/tilewright.h>

#include <functional>
#include <optional>

#include "problem/arguments.hpp"

namespace tw {

/// A checked call in the library's own terms: column-major, with offsets in bytes.
struct Call {
  Problem problem;
  Arguments arguments;
  Submission submission;
};

/// How the back end's memory is named.
struct Addressing {
  /// `data` is a pointer and a table holds pointers (CUDA), rather than a buffer and a host array of offsets.
  bool pointers = true;
  /// The bytes in a buffer, where they can be known.
  std::function<std::optional<Index>(void*)> size_of_buffer;
};

/// Throws an Error that names the caller's own argument, whatever the layout.
Call checked_call(const tw_call& given, const Addressing& addressing);

/// A row-major matrix is the column-major transpose, so solve the transposed problem. Layouts are left alone.
/// Returns whether A and B, or x and y, trade places.
bool transpose_problem(Problem& problem);

/// With an alpha of 0 nothing is multiplied, and A and B must not be read. Makes the problem that has
/// the same result with no product in it, unless the operation's kernels see to that.
void drop_product(Problem& problem, Arguments& arguments);

}  // namespace tw
