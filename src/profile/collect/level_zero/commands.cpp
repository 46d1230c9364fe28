#include "profile/collect/level_zero/commands.hpp"

#include <utility>

namespace tw::profile::level_zero {

Station::Station(ze_context_handle_t context, ze_device_handle_t device)
    : properties(properties_of(device)),
      metrics(context, device, properties.name),
      context_(context),
      device_(device) {}

Station::EventHandle Station::lend_event() {
  constexpr std::uint32_t kPoolSize = 256;
  if (spare_.empty()) {
    if (events_.size() == pools_.size() * kPoolSize) {
      const ze_event_pool_desc_t description = {
          ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
          ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, kPoolSize};
      ze_event_pool_handle_t pool = nullptr;
      if (TW_ZE(zeEventPoolCreate)(context_, &description, 1, &device_, &pool) != ZE_RESULT_SUCCESS)
        return nullptr;
      pools_.push_back(owned(pool, TW_ZE(zeEventPoolDestroy)));
    }
    const ze_event_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr,
                                         static_cast<std::uint32_t>(events_.size() % kPoolSize),
                                         ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t event = nullptr;
    if (TW_ZE(zeEventCreate)(pools_.back().get(), &description, &event) != ZE_RESULT_SUCCESS) return nullptr;
    events_.push_back(owned(event, TW_ZE(zeEventDestroy)));
    spare_.push_back(event);
  }
  ze_event_handle_t event = spare_.back();
  spare_.pop_back();
  TW_ZE(zeEventHostReset)(event);
  return {event, [this](ze_event_handle_t used) { spare_.push_back(used); }};
}

std::pair<Time, Time> Station::times_of(ze_event_handle_t event) const {
  ze_kernel_timestamp_result_t stamps = {};
  TW_ZE(zeEventQueryKernelTimestamp)(event, &stamps);
  std::uint64_t drivers_host_time = 0;
  std::uint64_t ticks_now = 0;
  TW_ZE(zeDeviceGetGlobalTimestamps)(device_, &drivers_host_time, &ticks_now);
  const Time host_now = now();

  // The counter is narrow and wraps, so only differences mean anything.
  const std::uint32_t bits = properties.kernelTimestampValidBits;
  const std::uint64_t mask = bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
  const auto nanoseconds = [&](std::uint64_t ticks) {
    return static_cast<Time>(static_cast<double>(ticks & mask) * 1e9 /
                             static_cast<double>(properties.timerResolution));
  };
  const Time begin = host_now - nanoseconds(ticks_now - stamps.global.kernelStart);
  return {begin, begin + nanoseconds(stamps.global.kernelEnd - stamps.global.kernelStart)};
}

void Commands::add_list(ze_command_list_handle_t list, ze_context_handle_t context, ze_device_handle_t device,
                        bool immediate) {
  Station& station = stations_.try_emplace({context, device}, context, device).first->second;
  lists_[list] = {context, &station, fmt::format("{}, list {}", station.properties.name, lists_made_++),
                  immediate};
}

void Commands::clear_list(ze_command_list_handle_t list) {
  const auto found = lists_.find(list);
  if (found == lists_.end()) return;
  collect(found->second);
  found->second.running.clear();
  found->second.resting.clear();
}

void Commands::remove_list(ze_command_list_handle_t list) {
  clear_list(list);
  lists_.erase(list);
}

void Commands::remove_context(ze_context_handle_t context) {
  collect_finished();
  std::erase_if(lists_, [&](const auto& entry) { return entry.second.context == context; });
  std::erase_if(stations_, [&](const auto& entry) { return entry.first.first == context; });
}

void Commands::before_append(ze_command_list_handle_t list, Command command, ze_event_handle_t& signal) {
  const auto found = lists_.find(list);
  if (found == lists_.end()) return;
  Station& station = *found->second.station;
  command.origin = Origin::here();
  command.timer = station.lend_event();
  if (!command.timer)
    return notice("some Level Zero commands are left out: no event could be made to time them");
  command.programs_event = std::exchange(signal, command.timer.get());
  if (command.kind == Kind::kernel) command.query = station.metrics.new_query();
  if (command.query.handle) command.counted = station.lend_event();
  if (command.counted) TW_ZE(zetCommandListAppendMetricQueryBegin)(list, command.query.handle.get());
  found->second.appending = std::move(command);
}

void Commands::after_append(ze_command_list_handle_t list, bool succeeded) {
  const auto found = lists_.find(list);
  if (found == lists_.end()) return;
  List& state = found->second;
  std::optional<Command> command = std::exchange(state.appending, std::nullopt);
  if (!command) return;
  if (command->counted) TW_ZE(zetCommandListAppendMetricQueryEnd)
  (list, command->query.handle.get(), command->counted.get(), 0, nullptr);
  if (!succeeded) return;
  // A barrier waits for all that came before it.
  if (command->programs_event != nullptr)
    TW_ZE(zeCommandListAppendBarrier)(list, command->programs_event, 0, nullptr);
  (state.immediate ? state.running : state.resting).push_back(std::move(*command));
  collect(state);
}

void Commands::before_execute(ze_command_list_handle_t list) {
  const auto found = lists_.find(list);
  if (found == lists_.end()) return;
  List& state = found->second;
  collect(state);
  for (const Command& command : state.resting) {
    TW_ZE(zeEventHostReset)(command.timer.get());
    if (!command.counted) continue;
    TW_ZE(zeEventHostReset)(command.counted.get());
    TW_ZE(zetMetricQueryReset)(command.query.handle.get());
  }
  state.running.splice(state.running.end(), state.resting);
  state.executed = Origin::here();
}

void Commands::collect_finished() {
  for (auto& [handle, list] : lists_) collect(list);
  for (auto& [key, station] : stations_) station.metrics.record_samples();
}

void Commands::collect(List& list) {
  while (!list.running.empty()) {
    Command& command = list.running.front();
    if (TW_ZE(zeEventQueryStatus)((command.counted ? command.counted : command.timer).get()) !=
        ZE_RESULT_SUCCESS)
      return;
    const Origin& origin = list.immediate ? command.origin : list.executed;
    const auto [begin, end] = list.station->times_of(command.timer.get());
    const Event event{.kind = command.kind,
                      .begin = begin,
                      .end = end,
                      .queued = command.origin.time != 0 ? command.origin.time : origin.time,
                      .submitted = origin.time,
                      .amount = static_cast<double>(command.bytes)};
    record_device_work({event, command.name, list.name}, origin);
    if (command.counted) list.station->metrics.record_query(command.query, command.name);
    if (list.immediate) {
      list.running.pop_front();
    } else {
      command.origin.time = 0;  // it waits in the list only before its first run
      list.resting.splice(list.resting.end(), list.running, list.running.begin());
    }
  }
}

}  // namespace tw::profile::level_zero
