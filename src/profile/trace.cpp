#include "profile/trace.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "problem/columns.hpp"
#include "profile/symbols.hpp"

namespace tw::profile {
namespace {

constexpr std::size_t kMostRemembered = 1 << 12;

std::string quoted_text(std::string_view text) { return json_text(std::string(text)); }

std::string exact_microseconds(Time time) {
  time = std::max<Time>(time, 0);
  return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

std::string describe_matrix_call(std::string_view key) {
  const std::optional<Problem> problem = problem_named(key);
  return problem ? describe(*problem) : std::string(key);
}

std::string naming(std::string_view name) {
  return fmt::format(R"(,"args":{{"name":{}}})", quoted_text(name));
}

}  // namespace

Trace::Trace(const std::string& path, Time start) : file_(path), start_(start), process_(getpid()) {}

void Trace::write_event(std::string_view phase, std::string_view category, std::string_view quoted_name,
                        std::int64_t track, Time time, std::string_view more) {
  file_.write(std::exchange(is_empty_, false) ? "{\"traceEvents\":[\n" : ",\n");
  file_.write(fmt::format(R"({{"ph":"{}","cat":"{}","name":{},"pid":{},"tid":{},"ts":{}{}}})", phase,
                          category, quoted_name, process_, track, exact_microseconds(time - start_), more));
}

void Trace::write_slice(const Record& record, std::string_view category, std::int64_t track,
                        std::string_view arguments) {
  const Event& event = record.event;
  std::string more = ",\"dur\":" + exact_microseconds(event.end - event.begin);
  if (!arguments.empty()) {
    more += fmt::format(R"(,"args":{{{}}})", arguments);
  } else if (!record.detail.empty()) {
    more += fmt::format(R"(,"args":{{"detail":{}}})", quoted_text(record.detail));
  }
  write_event("X", category, quoted_name(record), track, event.begin, more);
}

/// Slices on one track may not overlap, but work on one queue may; such a queue gets further tracks.
std::int64_t Trace::free_track(const std::string& place, const Event& event) {
  std::vector<Track>& tracks = tracks_[place];
  auto track =
      std::ranges::find_if(tracks, [&](const Track& each) { return each.busy_until <= event.begin; });
  if (track == tracks.end()) {
    track = tracks.insert(track, {next_track_++, 0});
    write_event("M", "names", R"("thread_name")", track->id, start_, naming(place));
  }
  track->busy_until = event.end;
  return track->id;
}

void Trace::write_device_work(const Record& record) {
  const Event& event = record.event;
  const bool is_kernel = event.kind == Kind::kernel;
  const std::int64_t track = free_track(std::string(record.place), event);
  write_slice(record, is_kernel ? "kernel" : "transfer", track,
              is_kernel ? "" : fmt::format(R"("bytes":{:.0f})", event.amount));
  if (event.launched == 0 || event.launched > event.begin) return;
  const std::string id = fmt::format(R"(,"id":{})", next_id_++);
  write_event("s", "launch", R"("launch")", event.thread, event.launched, id);
  write_event("f", "launch", R"("launch")", track, event.begin, id + R"(,"bp":"e")");
}

const std::string& Trace::quoted_name(const Record& record) {
  const Kind kind = record.event.kind;
  const bool is_site = kind == Kind::region || kind == Kind::region_work || kind == Kind::target_region;
  if (names_.size() > kMostRemembered) names_.clear();
  const auto [entry, is_new] = names_.try_emplace(
      fmt::format("{} {} {}", static_cast<int>(kind), is_site ? record.place : "", record.name));
  if (is_new) {
    entry->second = quoted_text(is_site                     ? describe_site(record.place, record.name)
                                : kind == Kind::kernel      ? demangled(record.name)
                                : kind == Kind::matrix_call ? describe_matrix_call(record.name)
                                                            : std::string(record.name));
  }
  return entry->second;
}

void Trace::add(const Record& record) {
  const Event& event = record.event;
  switch (event.kind) {
    case Kind::process:
      process_ = event.thread;
      tracks_.clear();
      return write_event("M", "names", R"("process_name")", process_, start_, naming(record.name));
    case Kind::kernel:
    case Kind::transfer:
      return write_device_work(record);
    case Kind::call:
      return write_slice(record, "call", event.thread);
    case Kind::range:
      return write_slice(record, "range", event.thread);
    case Kind::matrix_call:
      return write_slice(record, "matrix", event.thread);
    case Kind::region:
      return write_slice(record, "openmp", event.thread);
    case Kind::region_work:
      return write_slice(record, "openmp_work",
                         free_track(fmt::format("OpenMP work of thread {}", event.thread), event));
    case Kind::target_region:
      return write_slice(record, "openmp_target",
                         free_track(fmt::format("OpenMP device {:.0f}", event.amount), event));
    case Kind::free_range: {
      const std::string id = fmt::format(R"(,"id":{})", next_id_++);
      write_event("b", "range", quoted_name(record), event.thread, event.begin, id);
      return write_event("e", "range", quoted_name(record), event.thread, event.end, id);
    }
    case Kind::sample:
      if (!std::isfinite(event.amount)) return;
      return write_event("C", "sample", quoted_text(fmt::format("{} {}", record.place, record.name)),
                         process_, event.begin, fmt::format(R"(,"args":{{"value":{}}})", event.amount));
    default:
      return;
  }
}

void Trace::finish() {
  file_.write(is_empty_ ? "{\"traceEvents\":[]}\n" : "\n],\"displayTimeUnit\":\"ns\"}\n");
  file_.finish();
}

}  // namespace tw::profile
