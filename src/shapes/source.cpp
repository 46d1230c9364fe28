#include "shapes/source.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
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

void require_short(std::size_t bytes, Index line) {
  if (bytes > kMaxLineBytes) throw ErrorAtLine(line, "the line is longer than 16 MiB");
}

void add_saturating(Index& total, Index more) {
  total += std::min(more, std::numeric_limits<Index>::max() - total);
}

}  // namespace

Lines::Lines(const std::string& path) : file_(stdin, [](std::FILE* /*borrowed*/) { return 0; }) {
  if (path != "-") file_ = {std::fopen(path.c_str(), "rbe"), std::fclose};
  require(file_ != nullptr, "cannot read {}: {}", path, std::strerror(errno));
}

void Lines::limit_to(Index bytes) {
  most_bytes_ = bytes;
  if (struct stat status{}; fstat(fileno(file_.get()), &status) == 0) require_within_limit(status.st_size);
}

void Lines::require_within_limit(Index bytes) const {
  if (most_bytes_ && bytes > *most_bytes_)
    throw ErrorAtLine(0, fmt::format("a file of this kind may have {} MiB at most", *most_bytes_ / kMiB));
}

bool Lines::refill() {
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  require_short(kept, number_ + 1);
  buffer_.resize(kept + std::max(kept, kChunkBytes));
  buffer_.resize(kept + std::fread(&buffer_[kept], 1, buffer_.size() - kept, file_.get()));
  if (std::ferror(file_.get()) != 0) throw ErrorAtLine(0, std::strerror(errno));
  require_within_limit(bytes_read_ += static_cast<Index>(buffer_.size() - kept));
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
  require_short(text_.size(), number_ + 1);
  unfinished_ = end == std::string_view::npos;
  after_carriage_return_ = !unfinished_ && rest()[end] == '\r';
  position_ += text_.size() + (unfinished_ ? 0 : 1);
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
  ++number_;
  return true;
}

LineBuffer::int_type LineBuffer::underflow() {
  constexpr std::size_t kLeastBytes =
      8;  // a parser reads a few to look for a byte-order mark, and puts them back
  if (position_ == text_.size()) {
    std::string more;
    while (more.size() < kLeastBytes && lines_.next()) more.append(lines_.text()).push_back('\n');
    if (more.empty()) return traits_type::eof();
    text_ = std::move(more);
    position_ = 0;
  }
  char* const first = &text_[position_];
  position_ = std::min<std::size_t>(position_ + 4 * kKiB, text_.size());
  setg(first, first, text_.data() + position_);
  return traits_type::to_int_type(*first);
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

void ShapeSet::add_calls(std::size_t place, Index calls) { add_saturating(shapes_[place].calls, calls); }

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

void read_records(Source& source, const std::function<std::vector<Record>(std::string_view)>& parse) {
  std::unordered_map<std::size_t, std::array<Index, 3>> calls_by_layer;  // by place in the set
  struct Tally {
    Index* total;
    Index calls;
  };
  std::unordered_map<std::string, std::vector<Tally>> remembered;
  std::size_t remembered_bytes = 0;
  std::string line;
  while (source.lines.next()) {
    line = trimmed(source.lines.text());
    while (line.ends_with('\\') && source.lines.next()) {
      line.back() = ' ';
      line += trimmed(source.lines.text());
      require_short(line.size(), source.lines.number());
    }
    auto known = remembered.find(line);
    if (known == remembered.end()) {
      std::vector<Tally> tallies;
      for (const Record& record : line.empty() || line[0] == '#' ? std::vector<Record>() : parse(line)) {
        auto& totals = calls_by_layer[source.shapes.add(record.problem, record.group)];
        tallies.push_back({&totals[static_cast<std::size_t>(record.layer)], record.calls});
      }
      if (tallies.empty()) continue;
      if ((remembered_bytes += line.size()) > kMaxRememberedBytes) {
        remembered.clear();
        remembered_bytes = line.size();
      }
      known = remembered.try_emplace(line, std::move(tallies)).first;
    }
    for (const Tally& tally : known->second) add_saturating(*tally.total, tally.calls);
  }
  for (const auto& [place, totals] : calls_by_layer) source.shapes.add_calls(place, std::ranges::max(totals));
}

}  // namespace tw::formats
