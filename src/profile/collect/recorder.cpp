#include "profile/collect/recorder.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "problem/file_limit.hpp"
#include "problem/text.hpp"

namespace tw::profile {
namespace {

constexpr std::size_t kLongestText = kChunkBytes / 4;
/// A program whose names never repeat must not fill memory: past this, numbering starts again.
constexpr std::size_t kMostTextBytes = std::size_t{4} << 20;

thread_local std::int32_t cached_thread_id = 0;

/// Writes through a shared mapping of one chunk: no system call for a record, and nothing to flush.
class RecordFile {
 public:
  RecordFile() = default;
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile() { unmap(); }

  void write(const Record& record) {
    if (path_.empty()) create();
    if (text_bytes_ > kMostTextBytes) {
      numbers_.clear();
      text_bytes_ = 0;
    }
    append({0, 0, number_of(record.name), number_of(record.place), number_of(record.ranges), record.event},
           record.detail);
  }

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void create() {
    // The time sorts the files, and keeps apart the programs that `exec` runs under one id.
    path_ = settings().folder + '/' + std::to_string(now()) + '-' + std::to_string(getpid());
    path_ += kRecordExtension;
    write({{Kind::process, getpid()}, program_invocation_short_name});
  }

  std::uint32_t number_of(std::string_view text) {
    if (text.empty()) return 0;
    if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
    const auto number = static_cast<std::uint32_t>(numbers_.size() + 1);
    numbers_.emplace(text, number);
    text_bytes_ += text.size() + sizeof(StoredRecord);
    append({.name = number, .event = {Kind::text}}, text);
    return number;
  }

  void append(StoredRecord stored, std::string_view detail) {
    constexpr std::size_t kAlignment = alignof(StoredRecord);
    detail = detail.substr(0, kLongestText);
    const std::size_t size = sizeof stored + (detail.size() + kAlignment - 1) / kAlignment * kAlignment;
    if (used_ + size > kChunkBytes && !map_next_chunk()) return;
    stored.detail_size = detail.size();
    auto* const place = new (chunk_ + used_) StoredRecord(stored);
    detail.copy(chunk_ + used_ + sizeof stored, detail.size());
    std::atomic_signal_fence(std::memory_order_release);
    place->size = size;
    used_ += size;
  }

  bool map_next_chunk() {
    if (failed_) return false;
    const int programs_errno = errno;
    const NoFileLimitSignal no_signal;
    unmap();
    // Opened afresh, since programs close descriptors that they do not know. Allocated, so that a full disk
    // is an error here and not a SIGBUS later.
    const int file = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno : posix_fallocate(file, file_bytes_, kChunkBytes);
    if (cause == 0) {
      void* const memory = mmap(nullptr, kChunkBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, file_bytes_);
      if (memory == MAP_FAILED) {
        cause = errno;
      } else {
        chunk_ = static_cast<char*>(memory);
        used_ = 0;
        file_bytes_ += kChunkBytes;
      }
    }
    if (file >= 0) close(file);
    failed_ = cause != 0;
    if (failed_)
      std::fprintf(stderr, "tilewright: recording stops: cannot write %s: %s\n", path_.c_str(),
                   std::strerror(cause));
    errno = programs_errno;
    return !failed_;
  }

  void unmap() {
    if (chunk_ != nullptr) munmap(chunk_, kChunkBytes);
    chunk_ = nullptr;
    used_ = kChunkBytes;
  }

  std::string path_;
  off_t file_bytes_ = 0;
  char* chunk_ = nullptr;
  std::size_t used_ = kChunkBytes;
  bool failed_ = false;
  std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>> numbers_;
  std::size_t text_bytes_ = 0;
};

struct Recorder {
  Recorder() {
    pthread_atfork([] { lasting<Recorder>().mutex.lock(); }, [] { lasting<Recorder>().mutex.unlock(); },
                   [] {
                     cached_thread_id = 0;
                     lasting<Recorder>().file.emplace();
                     lasting<Recorder>().mutex.unlock();
                   });
  }

  std::mutex mutex;
  std::optional<RecordFile> file{std::in_place};
};

struct SettingsFromEnvironment : Settings {
  SettingsFromEnvironment() {
    folder = environment(kFolderVariable).value_or("");
    const std::string extras = environment(kExtrasVariable).value_or("");
    for (const std::string_view extra : split(extras, ',')) {
      calls |= extra == "calls";
      trace |= extra == "trace";
      disassemble |= extra == "disassemble";
      instructions |= extra == "instructions";
      sample |= extra == "sample";
    }
    const std::string names = environment(kMetricsVariable).value_or("");
    for (const std::string_view name : split(names, ',')) metrics.emplace_back(name);
  }
};

}  // namespace

const Settings& settings() { return lasting<SettingsFromEnvironment>(); }

void record(const Record& record) {
  if (settings().folder.empty()) return;
  auto& recorder = lasting<Recorder>();
  const std::lock_guard lock(recorder.mutex);
  recorder.file->write(record);
}

void notice(std::string_view message) { record({{Kind::notice}, message}); }

void keep_code(std::string_view image) {
  std::string path = settings().folder + '/' + std::to_string(std::hash<std::string_view>{}(image));
  path += kCodeExtension;
  const NoFileLimitSignal no_signal;
  std::FILE* const file = std::fopen(path.c_str(), "wxe");
  if (file == nullptr && errno == EEXIST) return;
  const bool written = file != nullptr && std::fwrite(image.data(), image.size(), 1, file) == 1;
  if (file == nullptr || std::fclose(file) != 0 || !written)
    notice("cannot write machine code to " + settings().folder);
}

std::int32_t this_thread() {
  if (cached_thread_id == 0) cached_thread_id = gettid();
  return cached_thread_id;
}

void at_process_exit(void (*task)()) {
  struct Entry {
    pid_t process;
    void (*task)();
  };
  on_exit(
      [](int /*status*/, void* argument) {
        const Entry entry = *static_cast<Entry*>(argument);
        delete static_cast<Entry*>(argument);
        if (entry.process == getpid()) entry.task();
      },
      new Entry{getpid(), task});
}

}  // namespace tw::profile
