#include "blas/core/host_times.hpp"

#include <map>
#include <mutex>
#include <span>
#include <unordered_map>

#include "blas/core/guards.hpp"
#include "blas/core/protocol.hpp"
#include "common/guest.hpp"
#include "common/tiling.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::dropin {
namespace {

/// Each entry has one process for its writer, and is complete once it has a call.
struct TimeTable {
  static constexpr std::uint64_t kMagic = 0x3273'656d'6974'7774;  // "twtimes2"
  static constexpr Index kMostEntries = 1 << 16;

  struct Entry {
    Problem problem;
    SharedText setting;
    SharedText driver;
    int threads;
    pid_t process;
    double us;
    std::atomic<Index> calls;
  };

  std::uint64_t magic;
  std::array<std::atomic<Index>, kApiCount> running;  ///< By interface, since one may call another.
  std::atomic<Index> claimed;
  std::array<Entry, kMostEntries> entries;
};

class TimeWriter {
 public:
  TimeWriter() {
    try {
      if (const auto id = environment(kHostTimesVariable)) memory_ = SharedMemory::attach(std::stoi(*id));
    } catch (const std::exception&) {  // the recording has ended, or belongs to another user or container
    }
    if (memory_.bytes() != sizeof(TimeTable) || table()->magic != TimeTable::kMagic) memory_ = {};
  }

  TimeTable* table() const { return reinterpret_cast<TimeTable*>(memory_.data()); }

  void note(const Problem& problem, const std::string& kind, int threads, double us,
            std::string_view driver) {
    const std::lock_guard lock(mutex_);
    auto& own = entries_[kind_with_driver(kind, driver)];
    auto found = own.find(problem);
    if (found == own.end()) {
      const Index place = table()->claimed++;
      if (place >= TimeTable::kMostEntries) return;
      TimeTable::Entry& entry = table()->entries[place];
      entry.problem = problem;
      entry.setting.set(kind);
      entry.driver.set(driver);
      entry.threads = threads;
      entry.process = getpid();
      entry.us = us;
      found = own.emplace(problem, &entry).first;
    }
    found->second->us = std::min(found->second->us, us);
    ++found->second->calls;
  }

 private:
  SharedMemory memory_;
  std::mutex mutex_;
  std::map<std::string, std::unordered_map<Problem, TimeTable::Entry*, ProblemHash>> entries_;
};

}  // namespace

HostTimes::HostTimes() : memory_(SharedMemory::create(sizeof(TimeTable))) {
  memory_.as<TimeTable>().magic = TimeTable::kMagic;
}

std::vector<HostTime> HostTimes::times() const {
  const auto& table = memory_.as<TimeTable>();
  std::vector<HostTime> times;
  std::map<std::string, std::unordered_map<Problem, std::size_t, ProblemHash>> places;
  for (const auto& entry :
       std::span(table.entries).first(std::min(table.claimed.load(), TimeTable::kMostEntries))) {
    const Index calls = entry.calls;
    if (calls == 0) continue;
    const HostTime first{entry.problem, entry.setting.get(), entry.driver.get(), entry.threads, 0, entry.us};
    const auto [place, is_new] = places[first.kind()].try_emplace(entry.problem, times.size());
    if (is_new) times.push_back(first);
    HostTime& time = times[place->second];
    time.calls += calls;
    time.us = std::min(time.us, entry.us);
    time.processes.push_back(entry.process);
  }
  return times;
}

bool records_host_times() {
  const Unnoticed unnoticed;
  return of_this_process<TimeWriter>().table() != nullptr;
}

CallTimer::CallTimer(Api api)
    : running_(of_this_process<TimeWriter>().table()->running[static_cast<std::size_t>(api)]),
      running_before_(++running_),
      start_(std::chrono::steady_clock::now()) {}

double CallTimer::stop() const {
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start_;
  return elapsed.count() / std::max(running_before_, running_--);
}

void note_time(const Problem& problem, const std::string& kind, int threads, double us,
               std::string_view driver) {
  of_this_process<TimeWriter>().note(problem, kind, threads, us, driver);
}

void time_host_call(const Problem& problem, const void* function, std::string_view driver,
                    const std::function<void()>& call) {
  const CallTimer timer(Api::blas);
  call();

  const Unnoticed unnoticed;
  const double us = timer.stop();
  const HostSetting setting(function);
  note_time(densely_laid_out(problem), setting.kind(), setting.threads, us, driver);
}

}  // namespace tw::dropin
