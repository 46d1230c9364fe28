#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "profile/section.hpp"

namespace tw::profile {

/// A report too large to hold in memory; `-` is standard output. It is opened at once, so that a bad path is
/// refused before the program runs, but what it held is lost only at the first write.
class OutputFile {
 public:
  explicit OutputFile(std::string path);

  void write(std::string_view text);
  /// Throws an Error that names the file if anything could not be written.
  void finish();

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool started_ = false;
};

/// A JSON value. Bytes that are not UTF-8 are replaced, and a number that is not finite is null.
std::string json_text(const Cell& value);

}  // namespace tw::profile
