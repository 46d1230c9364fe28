#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <streambuf>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "problem/error.hpp"
#include "shapes/shapes.hpp"

// What every reader works with: lines that come in, and distinct problems that go out.
namespace tw::formats {

constexpr Index kMaxProblems = 1'000'000;
/// Of a row of a CSV, or one call in a log.
constexpr std::size_t kMaxRecordBytes = kMiB;

/// A text file read a line at a time, in bounded memory. Lines end with LF, CRLF or CR.
class Lines {
 public:
  /// `-` is standard input.
  explicit Lines(const std::string& path);

  /// Moves to the next line, or returns false at the end.
  bool next();
  /// Makes `next` stay on this line once.
  void hold() { held_ = true; }
  /// Valid until `next`. Has no line ending and no byte-order mark.
  std::string_view text() const { return text_; }
  /// From 1.
  Index number() const { return number_; }
  /// Whether the file ends in the middle of this line.
  bool unfinished() const { return unfinished_; }
  /// Refuses a larger file: at once where its size is known, else when that much has been read.
  void limit_to(Index bytes);

 private:
  bool refill();
  void require_within_limit(Index bytes) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::string_view text_;
  Index number_ = 0;
  Index bytes_read_ = 0;
  std::optional<Index> most_bytes_;
  bool held_ = false;
  bool unfinished_ = false;
  bool after_carriage_return_ = false;
};

/// Text that was read already, then the remaining lines, for a parser that takes a stream.
class LineBuffer : public std::streambuf {
 public:
  LineBuffer(std::string start, Lines& lines) : lines_(lines), text_(std::move(start)) {}

 protected:
  /// Hands out a line, or a few KiB of a long one.
  int_type underflow() override;

 private:
  Lines& lines_;
  std::string text_;
  std::size_t position_ = 0;
};

/// The distinct problems seen so far, in order of first appearance.
class ShapeSet {
 public:
  /// Normalizes and adds a problem, with no calls yet. Returns its place in the set.
  std::size_t add(const Problem& problem, std::string_view group = "");
  const Shape& operator[](std::size_t place) const { return shapes_[place]; }
  void add_calls(std::size_t place, Index calls);
  /// A problem keeps a few dozen hints. Returns false once the set as a whole has been offered too many.
  bool add_hints(std::size_t place, const std::vector<std::string>& hints);
  std::vector<Shape> take();

 private:
  std::vector<Shape> shapes_;
  std::unordered_map<Problem, std::size_t, ProblemHash> places_;
  std::size_t hints_offered_ = 0;
};

/// One file being read. An Error that escapes its reader is reported at the current line.
struct Source {
  Lines lines;
  ShapeSet& shapes;
  /// What the file holds that has no meaning here. One warning lists it all.
  std::set<std::string> ignored;

  void ignore(std::string what);
};

/// The calls that a log has for one problem.
struct Record {
  /// A library can log each call in all of these ways at once. It then still counts once.
  enum class Layer : std::uint8_t { trace, bench, profile };

  Problem problem;
  Index calls = 1;
  std::string group;
  Layer layer = Layer::trace;
};

/// Adds the records that `parse` makes of each remaining line. A line that ends with a backslash goes on in
/// the next. A program repeats a few calls many times, so most lines are only looked up.
void read_records(Source& source, const std::function<std::vector<Record>(std::string_view)>& parse);

/// An Error about some other line than the current one.
class ErrorAtLine : public Error {
 public:
  ErrorAtLine(Index line, const std::string& message) : Error(TW_INVALID_ARGUMENT, message), line_(line) {}
  /// 0 stands for the whole file.
  Index line() const { return line_; }

 private:
  Index line_;
};

}  // namespace tw::formats
