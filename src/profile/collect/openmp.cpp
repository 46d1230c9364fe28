// OpenMP regions through OMPT. The runtime opens OMP_TOOL_LIBRARIES and calls `ompt_start_tool`.
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <omp-tools.h>

#include <algorithm>
#include <climits>
#include <map>
#include <mutex>
#include <utility>

#include "profile/collect/ranges.hpp"

namespace tw::profile {
namespace {

/// A place in the program's code, as `addr2line` wants it.
struct Site {
  std::string address;
  std::string module;
};

const Site& site_of(const void* return_address) {
  static std::mutex mutex;
  auto& sites = lasting<std::map<const void*, Site>>();
  std::unique_lock lock(mutex);
  if (const auto found = sites.find(return_address); found != sites.end()) return found->second;
  lock.unlock();  // dladdr takes the loader's lock, which a thread that wants ours may hold

  Site site{"unknown", ""};
  Dl_info info;
  link_map* module = nullptr;
  if (dladdr1(return_address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0) {
    site.address =
        fmt::format("{:#x}", reinterpret_cast<std::uintptr_t>(return_address) - 1 - module->l_addr);
    char path[PATH_MAX];
    if (realpath(*module->l_name != '\0' ? module->l_name : "/proc/self/exe", path) != nullptr)
      site.module = path;
  }
  lock.lock();
  return sites.try_emplace(return_address, std::move(site)).first->second;
}

struct Team {
  const Site& site;
  Time begin;
  std::vector<std::atomic<Time>> working;  ///< By thread.
  std::atomic<unsigned> size = 1;
};

/// A thread's part in a region. Workers report the end of the last barrier only when they are next woken,
/// so working time is booked on arrival at each barrier.
struct Member {
  void resume() {
    if (resumed == 0) resumed = now();
  }

  void pause() {
    if (resumed == 0) return;
    const Event event = since(Kind::region_work, std::exchange(resumed, 0));
    if (index < team->working.size()) team->working[index] += event.end - event.begin;
    if (settings().trace) record({event, team->site.address, team->site.module});
  }

  std::shared_ptr<Team> team;
  unsigned index;
  const ompt_data_t* task;
  Member* outer;
  Time resumed = now();
  bool at_barrier = false;
};

thread_local Member* membership = nullptr;

void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* region,
                       unsigned threads, int /*flags*/, const void* code) {
  region->ptr =
      new std::shared_ptr<Team>(new Team{site_of(code), now(), std::vector<std::atomic<Time>>(threads)});
}

void on_parallel_end(ompt_data_t* region, ompt_data_t* /*task*/, int /*flags*/, const void* /*code*/) {
  const std::unique_ptr<std::shared_ptr<Team>> owner(static_cast<std::shared_ptr<Team>*>(region->ptr));
  if (!owner) return;
  region->ptr = nullptr;
  const Team& team = **owner;
  Event event = since(Kind::region, team.begin);
  event.amount = team.size;
  record({event, team.site.address, team.site.module});

  Event load{Kind::region_load};
  for (const Time working : team.working) {
    load.end = std::max(load.end, working);
    load.amount += static_cast<double>(working) / team.size;
  }
  record({load, team.site.address, team.site.module});
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region, ompt_data_t* task,
                      unsigned threads, unsigned index, int flags) {
  if ((flags & ompt_task_initial) != 0) return;
  if (endpoint == ompt_scope_begin && region != nullptr && region->ptr != nullptr) {
    membership = new Member{*static_cast<std::shared_ptr<Team>*>(region->ptr), index, task, membership};
    membership->team->size = threads;
  } else if (endpoint == ompt_scope_end && membership != nullptr) {
    if (membership->team->size == 1) membership->pause();  // a team of one has no closing barrier
    delete std::exchange(membership, membership->outer);
  }
}

void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/,
             ompt_data_t* /*task*/, const void* /*code*/) {
  if (membership == nullptr || kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup)
    return;
  membership->at_barrier = endpoint == ompt_scope_begin;
  membership->at_barrier ? membership->pause() : membership->resume();
}

/// A thread at a barrier runs explicit tasks, which is work.
void on_task_switch(ompt_data_t* /*prior*/, ompt_task_status_t /*status*/, ompt_data_t* next) {
  if (membership == nullptr || !membership->at_barrier || next == nullptr) return;
  next == membership->task ? membership->pause() : membership->resume();
}

void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t* /*task*/,
               ompt_data_t* /*target_task*/, ompt_data_t* target, const void* code) {
  if (kind != ompt_target && kind != ompt_target_nowait) return;
  if (endpoint != ompt_scope_end) target->value = now();
  if (endpoint == ompt_scope_begin) return;
  const Site& site = site_of(code);
  Event event = since(Kind::target_region, static_cast<Time>(target->value));
  event.amount = device;
  record({event, site.address, site.module});
}

void on_target_data(ompt_scope_endpoint_t endpoint, ompt_data_t* /*target_task*/, ompt_data_t* /*target*/,
                    ompt_id_t* operation_id, ompt_target_data_op_t operation, void* /*source*/,
                    int source_device, void* /*destination*/, int destination_device, std::size_t bytes,
                    const void* /*code*/) {
  const bool to_device = operation == ompt_target_data_transfer_to_device ||
                         operation == ompt_target_data_transfer_to_device_async;
  const bool to_host = operation == ompt_target_data_transfer_from_device ||
                       operation == ompt_target_data_transfer_from_device_async;
  if (!to_device && !to_host) return;
  if (endpoint != ompt_scope_end) *operation_id = now();
  if (endpoint == ompt_scope_begin) return;
  Event event = since(Kind::transfer, static_cast<Time>(*operation_id));
  event.amount = static_cast<double>(bytes);
  Origin origin = Origin::here();
  origin.time = 0;
  record_device_work({event, to_device ? kHostToDevice : kDeviceToHost,
                      fmt::format("OpenMP device {}", to_device ? destination_device : source_device)},
                     origin);
}

int initialize_openmp(ompt_function_lookup_t lookup, int /*device*/, ompt_data_t* /*tool*/) {
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  const auto subscribe = [&](ompt_callbacks_t event, auto* callback) {
    set_callback(event, reinterpret_cast<ompt_callback_t>(callback));
  };
  subscribe(ompt_callback_parallel_begin, on_parallel_begin);
  subscribe(ompt_callback_parallel_end, on_parallel_end);
  subscribe(ompt_callback_implicit_task, on_implicit_task);
  subscribe(ompt_callback_sync_region_wait, on_wait);
  subscribe(ompt_callback_task_schedule, on_task_switch);
  subscribe(ompt_callback_target_emi, on_target);
  subscribe(ompt_callback_target_data_op_emi, on_target_data);
  return 1;
}

}  // namespace

TW_ENTRY_POINT ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/, const char* /*runtime*/) {
  static ompt_start_tool_result_t tool = {initialize_openmp, [](ompt_data_t* /*tool*/) {}, {}};
  return &tool;
}

}  // namespace tw::profile
