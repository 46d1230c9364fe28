#pragma once

#include <cstdint>
#include <ctime>
#include <string_view>

// What collectors write and reports read. The files last for one run, so both sides are always of one build.
namespace tw::profile {

/// Nanoseconds on CLOCK_MONOTONIC, which all processes share. Collectors convert device clocks to it.
using Time = std::int64_t;

inline Time now() {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * Time{1'000'000'000} + time.tv_nsec;
}

/// How `profile` instructs the collectors.
constexpr const char* kFolderVariable = "TILEWRIGHT_PROFILE_FOLDER";
constexpr const char* kCollectorVariable = "TILEWRIGHT_PROFILE_COLLECTOR";
constexpr const char* kExtrasVariable = "TILEWRIGHT_PROFILE_EXTRAS";  ///< Flags' names: `calls,trace`.
constexpr const char* kMetricsVariable = "TILEWRIGHT_PROFILE_METRICS";

enum class Kind : std::uint8_t {
  text,           ///< Gives the number in `name` to the text in `detail`. Readers never see these.
  process,        ///< First in each file; `thread` is the process id.
  call,           ///< Of a host API, named in `place`. With `--calls`, `detail` is `(arguments) = result`.
  kernel,         ///< `place` is the queue or stream, and `amount` the bytes of shared memory, if known.
  transfer,       ///< As a kernel; `name` is the direction, and `amount` the bytes.
  range,          ///< The user's, nested on one thread.
  free_range,     ///< The user's, free to overlap others.
  matrix_call,    ///< The host's side of it; `name` is the problem's key.
  matrix_work,    ///< Time spent computing one; `amount` is 1 for a call's first piece.
  region,         ///< OpenMP. `name` is an address in the module `place`; `amount` is the team's size.
  region_load,    ///< Follows its region: `end` is the slowest thread's working time, and `amount` the mean.
  region_work,    ///< One thread's stretch between barriers.
  target_region,  ///< As a region, offloaded to the device `amount`.
  metric,         ///< `amount` of the counter `place`, in one run of the kernel `name`.
  instructions,   ///< The same for a class of instructions.
  sample,         ///< `amount` of the quantity `name` on the device `place`, at `begin`.
  notice,         ///< For the user: something that could not be collected.
};

struct Event {
  Kind kind = Kind::notice;
  std::int32_t thread = 0;  ///< For work on a device, the thread that launched it.
  Time begin = 0;
  Time end = 0;
  Time launched = 0;  ///< Work on a device: a moment inside the call that launched it; 0 where unknown.
  Time queued = 0;
  Time submitted = 0;
  double amount = 0;
};

/// Names of transfers.
constexpr std::string_view kHostToDevice = "host to device";
constexpr std::string_view kDeviceToHost = "device to host";
constexpr std::string_view kDeviceToDevice = "device to device";
constexpr std::string_view kAnyCopy = "copy";
constexpr std::string_view kFill = "fill";

constexpr char kRangeSeparator = '\x1f';

struct Record {
  Event event;
  std::string_view name;
  std::string_view place;
  std::string_view ranges;  ///< Those that were open at the launch, outermost first.
  std::string_view detail;
};

/// A file is a row of chunks. A chunk holds records, each followed by its detail, up to one of size 0.
constexpr std::size_t kChunkBytes = std::size_t{256} << 10;
constexpr std::string_view kRecordExtension = ".records";
constexpr std::string_view kCodeExtension = ".elf";

struct StoredRecord {
  std::uint32_t size;  ///< Written last, so a process may die at any point.
  std::uint32_t detail_size;
  std::uint32_t name, place, ranges;  ///< Numbers of texts; 0 is the empty one.
  Event event;
};

/// Receives each hardware counter that a device has, for `--list-metrics`.
using MetricVisitor = void (*)(void* context, const char* device, const char* name, const char* unit,
                               const char* description);

}  // namespace tw::profile
