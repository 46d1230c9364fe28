#pragma once

#include <map>
#include <string>
#include <string_view>

#include "problem/arithmetic.hpp"
#include "problem/types.hpp"

namespace tw {

/// A kernel to compile: a file under `kernels/`, its entry point, and the constants that the host adds.
struct KernelSource {
  std::string file;
  std::string entry;
  std::map<std::string, std::string> constants;
  std::string body;  ///< For a kernel from outside the library: its text, which follows `file`'s.

  KernelSource& define(const std::string& constant, std::string value);
  KernelSource& define(const std::string& constant, Index value);
  /// As `kernels/portable/types.h` spells types: `TYPE_F16`.
  KernelSource& define(const std::string& constant, Type type);

  /// The text to compile: the constants, then the file with each `#include "..."` put in place, once.
  std::string text() const;

  auto operator<=>(const KernelSource&) const = default;
};

/// A compiled kernel, as its back end wrote it.
using Binary = std::string;

/// 32 hexadecimal digits of a hash of `bytes`, for keys and checksums.
std::string digest(std::string_view bytes);

/// Under `profile --disassemble`, kernels are compiled afresh with line tables, and kept out of the store.
bool wants_source_lines();

}  // namespace tw
