#include "shapes/source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <utility>

#include "problem/text.hpp"

namespace tw::formats {
namespace {

constexpr std::size_t kChunkBytes = 64 * kKiB;
constexpr std::size_t kMaxLineBytes = 16 * kMiB;
constexpr std::size_t kMaxHints = 64;
constexpr std::size_t kMaxHintsInAll = 1 << 20;
constexpr std::size_t kMaxRememberedBytes = 16 * kMiB;
constexpr std::size_t kMaxIgnored = 256;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::size_t find_line_end(std::string_view text) {
  const std::size_t feed = text.find('\n');
  return std::min(feed, text.substr(0, feed).find('\r'));
}

}  // namespace

Lines::Lines(const std::string& path) : file_(stdin, [](std::FILE* /*borrowed*/) { return 0; }) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rbe"), std::fclose};
  require(file_ != nullptr, "cannot read {}: {}", path, std::strerror(errno));
}

bool Lines::refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > kMaxLineBytes) throw ErrorAtLine(number_ + 1, "the line is longer than 16 MiB");
  buffer_.resize(kept + std::max(kept, kChunkBytes));
  buffer_.resize(kept + std::fread(&buffer_[kept], 1, buffer_.size() - kept, file_.get()));
  if (std::ferror(file_.get()) != 0) throw ErrorAtLine(0, std::strerror(errno));
  return buffer_.size() > kept;
}

bool Lines::next() {
  if (std::exchange(held_, false)) return true;
  const auto rest = [this] { return std::string_view(buffer_).substr(position_); };
  if (rest().empty()) refill();
  if (after_carriage_return_ && rest().starts_with('\n')) ++position_;
  std::size_t end = find_line_end(rest());
  while (end == std::string_view::npos && refill()) end = find_line_end(rest());
  if (rest().empty()) return false;

  text_ = rest().substr(0, end);
  unfinished_ = end == std::string_view::npos;
  after_carriage_return_ = !unfinished_ && rest()[end] == '\r';
  position_ += text_.size() + (unfinished_ ? 0 : 1);
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  ++number_;
  return true;
}

std::size_t ShapeSet::add(const Problem& problem, std::string_view group) {
  const auto [entry, is_new] = places_.try_emplace(normalized(problem), shapes_.size());
  if (is_new) {
    require(std::ssize(shapes_) < kMaxProblems, "there are more than {} distinct problems", kMaxProblems);
    shapes_.push_back({.problem = entry->first, .calls = 0});
  }
  if (shapes_[entry->second].group.empty()) shapes_[entry->second].group = group;
  return entry->second;
}

void ShapeSet::add_calls(std::size_t place, Index calls) {
  Index& total = shapes_[place].calls;
  total += std::min(calls, std::numeric_limits<Index>::max() - total);
}

bool ShapeSet::add_hints(std::size_t place, const std::vector<std::string>& hints) {
  if ((hints_offered_ += hints.size()) > kMaxHintsInAll) return hints.empty();
  std::vector<std::string>& known = shapes_[place].hints;
  for (const std::string& hint : hints) {
    if (known.size() < kMaxHints && std::ranges::find(known, hint) == known.end()) known.push_back(hint);
  }
  return true;
}

std::vector<Shape> ShapeSet::take() {
  for (Shape& shape : shapes_) shape.calls = std::max<Index>(shape.calls, 1);
  places_.clear();
  return std::exchange(shapes_, {});
}

void Source::ignore(std::string what) {
  ignored.insert(ignored.size() < kMaxIgnored || ignored.contains(what) ? std::move(what) : "others");
}

void read_records(Source& source, const std::function<std::optional<Record>(std::string_view)>& parse) {
  std::unordered_map<std::string, std::pair<std::size_t, Index>> remembered;
  std::size_t remembered_bytes = 0;
  std::string line;
  while (source.lines.next()) {
    line = trimmed(source.lines.text());
    while (line.ends_with('\\') && line.size() < kMaxLineBytes && source.lines.next()) {
      line.back() = ' ';
      line += trimmed(source.lines.text());
    }
    auto known = remembered.find(line);
    if (known == remembered.end()) {
      const std::optional<Record> record = line.empty() || line[0] == '#' ? std::nullopt : parse(line);
      if (!record) continue;
      if ((remembered_bytes += line.size()) > kMaxRememberedBytes) {
        remembered.clear();
        remembered_bytes = line.size();
      }
      known = remembered.try_emplace(line, source.shapes.add(record->problem, record->group), record->calls)
                  .first;
    }
    source.shapes.add_calls(known->second.first, known->second.second);
  }
}

}  // namespace tw::formats
