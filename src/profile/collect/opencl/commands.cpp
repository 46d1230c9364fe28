#include "profile/collect/opencl/commands.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <optional>

namespace tw::profile::opencl {
namespace {

struct Queue {
  std::string name;
  bool in_order = true;
  bool hides_profiling = false;
  std::optional<Time> clock_offset;  ///< Host time less device time.
};

struct Pending {
  cl_event event;
  Command command;
  Origin origin;
  Time returned;
  std::shared_ptr<Queue> queue;
};

/// The driver is never called under the lock: it may be running a callback of the program's that enqueues.
class Watcher {
 public:
  Watcher() {
    at_process_exit([] {
      if (const std::size_t left = lasting<Watcher>().collect_all(true))
        notice(std::to_string(left) + " OpenCL commands had not finished at exit, and are left out");
    });
  }

  void add_queue(cl_command_queue handle, bool hides_profiling) {
    const auto device = info_value<cl_device_id>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
    const auto properties =
        info_value<cl_bitfield>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
    const std::string name = info_text(driver.clGetDeviceInfo, device, CL_DEVICE_NAME);
    const std::lock_guard lock(mutex_);
    queues_[handle] = std::make_shared<Queue>(
        Queue{name + ", queue " + std::to_string(queues_made_++),
              (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0, hides_profiling});
  }

  std::shared_ptr<Queue> find(cl_command_queue handle) {
    const std::lock_guard lock(mutex_);
    const auto found = queues_.find(handle);
    return found != queues_.end() ? found->second : nullptr;
  }

  void add(cl_command_queue handle, Pending pending) {
    const std::lock_guard lock(mutex_);
    pending_[handle].push_back(std::move(pending));
  }

  /// Stops at the first unfinished command unless `thorough`. Returns how many unfinished ones it saw.
  std::size_t collect(cl_command_queue handle, bool thorough) {
    std::list<Pending> unfinished;
    while (take_oldest(handle, unfinished)) {
      if (record_if_finished(unfinished.back())) {
        unfinished.pop_back();
      } else if (!thorough) {
        break;
      }
    }
    const std::size_t count = unfinished.size();
    if (count == 0) return 0;
    const std::lock_guard lock(mutex_);
    std::list<Pending>& list = pending_[handle];
    // Out of order, a stuck command goes to the back, so that it does not hide the others.
    list.splice(unfinished.front().queue->in_order ? list.begin() : list.end(), unfinished);
    return count;
  }

  std::size_t collect_all(bool thorough) {
    std::vector<cl_command_queue> handles;
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [handle, list] : pending_) handles.push_back(handle);
    }
    std::size_t unfinished = 0;
    for (cl_command_queue handle : handles) unfinished += collect(handle, thorough);
    return unfinished;
  }

 private:
  bool take_oldest(cl_command_queue handle, std::list<Pending>& taken) {
    const std::lock_guard lock(mutex_);
    const auto found = pending_.find(handle);
    if (found == pending_.end()) return false;
    taken.splice(taken.end(), found->second, found->second.begin());
    if (found->second.empty()) pending_.erase(found);
    return true;
  }

  /// Drivers use different clocks, but all stamp a command as queued during the call that enqueues it.
  /// Moving the offset only as far as that demands also follows drift.
  Time clock_offset(const Pending& pending, Time queued) {
    const std::lock_guard lock(mutex_);
    std::optional<Time>& offset = pending.queue->clock_offset;
    const Time least = pending.origin.time - queued;
    offset = std::clamp(offset.value_or(least), least, pending.returned - queued);
    return *offset;
  }

  bool record_if_finished(const Pending& pending) {
    const auto status =
        info_value<cl_int>(driver.clGetEventInfo, pending.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status > CL_COMPLETE) return false;
    const auto stamp = [&](cl_profiling_info which) {
      return info_value<Time>(driver.clGetEventProfilingInfo, pending.event, which);
    };
    if (status == CL_COMPLETE) {
      const Time queued = stamp(CL_PROFILING_COMMAND_QUEUED);
      const Time offset = clock_offset(pending, queued);
      const Command& command = pending.command;
      const Event event{.kind = command.kind,
                        .begin = stamp(CL_PROFILING_COMMAND_START) + offset,
                        .end = stamp(CL_PROFILING_COMMAND_END) + offset,
                        .queued = queued + offset,
                        .submitted = stamp(CL_PROFILING_COMMAND_SUBMIT) + offset,
                        .amount = static_cast<double>(command.bytes)};
      record_device_work({event, command.name, pending.queue->name, {}, command.detail}, pending.origin);
    } else {
      notice("the OpenCL command " + pending.command.name + " failed, and is left out");
    }
    driver.clReleaseEvent(pending.event);
    return true;
  }

  std::mutex mutex_;
  std::map<cl_command_queue, std::shared_ptr<Queue>> queues_;
  std::map<cl_command_queue, std::list<Pending>> pending_;
  std::size_t queues_made_ = 0;
};

}  // namespace

void add_queue(cl_command_queue queue, bool hides_profiling) {
  lasting<Watcher>().add_queue(queue, hides_profiling);
}

bool hides_profiling(cl_command_queue queue) {
  const std::shared_ptr<Queue> found = lasting<Watcher>().find(queue);
  return found && found->hides_profiling;
}

void watch(cl_command_queue queue, cl_event event, Command command, Origin origin) {
  const Time returned = now();
  auto& watcher = lasting<Watcher>();
  if (std::shared_ptr<Queue> found = watcher.find(queue)) {
    watcher.add(queue, {event, std::move(command), std::move(origin), returned, std::move(found)});
    watcher.collect(queue, false);
  } else {
    notice("work on an OpenCL queue that an extension made is left out");
    driver.clReleaseEvent(event);
  }
}

void collect_finished() { lasting<Watcher>().collect_all(false); }

}  // namespace tw::profile::opencl
