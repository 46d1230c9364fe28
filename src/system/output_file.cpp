#include "system/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <utility>

#include "problem/error.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// `/dev/stdout` and `/dev/fd/3` lead here. They stand for a stream that is already open, not for its file.
bool is_open_stream(const fs::path& path) { return path.string().starts_with("/proc/"); }

}  // namespace

bool is_database(const fs::path& file) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return false;
  std::string header;
  std::ifstream stream(file, std::ios::binary);
  header.resize(sizeof "SQLite format 3");
  stream.read(header.data(), std::ssize(header));
  return header.starts_with("SQLite format 3");
}

fs::path real_path(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;  // opening the file reports it
  fs::path real = fs::absolute(path, ignored);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(real.parent_path(), ignored);
    if (!folder.empty()) real = folder / real.filename();
    if (is_open_stream(real) || !fs::is_symlink(real, ignored)) break;
    real = real.parent_path() / fs::read_symlink(real, ignored);
  }
  return real;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_ == "-") return;
  const auto require_that = [this](bool condition, int cause) {
    require(condition, "cannot write {}: {}", path_, std::strerror(cause));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  require_that(status.type() != fs::file_type::none && !path_.empty(), error.value());
  require_that(!is_directory(status) && !path_.ends_with('/'), EISDIR);
  require_that(!exists(status) || access(path_.c_str(), W_OK) == 0, EACCES);
  require(!is_database(path_), "{} is a store or another database, and will not be overwritten", path_);
  if (is_other(status) || is_open_stream(real_path(path_))) return;
  target_ = real_path(path_);
  open();
  discard();
  require_that(failure_ == 0, failure_);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::note_failure(bool failed) {
  if (failed && failure_ == 0) failure_ = errno;
}

void OutputFile::open() {
  if (path_ == "-") {
    file_ = {stdout, std::fflush};
  } else if (target_.empty()) {
    file_.reset(std::fopen(path_.c_str(), "ae"));
  } else {
    const fs::path aside = target_.parent_path() / fmt::format(".tilewright-{:08x}", std::random_device()());
    file_.reset(std::fopen(aside.c_str(), "wxe"));
    if (file_) aside_ = aside;
    if (struct stat old{}; file_ && stat(target_.c_str(), &old) == 0) {
      std::ignore = fchown(fileno(file_.get()), old.st_uid, old.st_gid);  // where we have the right
      fchmod(fileno(file_.get()), old.st_mode & ACCESSPERMS);
    }
  }
  note_failure(!file_);
}

void OutputFile::discard() {
  file_.reset();
  if (!aside_.empty()) unlink(std::exchange(aside_, {}).c_str());
}

void OutputFile::write(std::string_view text) {
  if (!file_ && failure_ == 0) open();
  if (failure_ == 0 && !text.empty())
    note_failure(std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size());
}

void OutputFile::close() {
  if (!std::exchange(is_closed_, true)) write("");
  if (file_) {
    note_failure(std::fflush(file_.get()) != 0);
    if (!aside_.empty()) note_failure(fsync(fileno(file_.get())) != 0);
    file_.reset();
  }
  if (failure_ == 0) return;
  throw std::system_error(failure_, std::generic_category(),
                          "cannot write " + (path_ == "-" ? "to standard output" : path_));
}

void OutputFile::finish() {
  close();
  if (aside_.empty()) return;
  if (std::rename(aside_.c_str(), target_.c_str()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot replace " + path_);
  aside_.clear();
}

void write_file(const std::string& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.finish();
}

}  // namespace tw
