#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tw {

/// A file that is replaced whole or not at all: it is written aside, and `finish` renames it. It never
/// replaces a store. `-` is standard output; that, a pipe and a device are written in place.
///
/// A path that cannot be used throws an Error with TW_INVALID_ARGUMENT at once, and a failed write throws a
/// std::system_error. Both name the file.
class OutputFile {
 public:
  /// Nothing is on the disk until the first write, so this also serves to try a path before long work.
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// A failure is kept for `close`, so any thread may write.
  void write(std::string_view text);
  /// Gets every byte onto the disk, still aside. Close several files, then finish them, to replace all or
  /// none.
  void close();
  void finish();

 private:
  void open();
  void discard();
  void note_failure(bool failed);

  std::string path_;
  std::filesystem::path target_;  ///< With links followed. Empty for what is written in place.
  std::filesystem::path aside_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  bool is_closed_ = false;
  int failure_ = 0;  ///< The first `errno`.
};

void write_file(const std::string& path, std::string_view contents);

/// Whether it is an SQLite file, as a store is.
bool is_database(const std::filesystem::path& file);

/// The absolute path of the file that `path` names or would make. Links are followed, even to a missing file.
std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace tw
