#pragma once

#include <list>
#include <map>

#include "profile/collect/level_zero/metrics.hpp"
#include "profile/collect/ranges.hpp"

namespace tw::profile::level_zero {

/// What we keep for one device in one context.
class Station {
 public:
  using EventHandle = std::shared_ptr<_ze_event_handle_t>;

  Station(ze_context_handle_t context, ze_device_handle_t device);

  /// An unsignalled timestamp event, which comes back here after its last use. Null if none can be made.
  EventHandle lend_event();
  /// When a signalled event's command began and ended, on the host's clock.
  std::pair<Time, Time> times_of(ze_event_handle_t event) const;

  const ze_device_properties_t properties;
  Metrics metrics;

 private:
  ze_context_handle_t context_;
  ze_device_handle_t device_;
  std::vector<std::shared_ptr<_ze_event_pool_handle_t>> pools_;
  std::vector<EventHandle> events_;
  std::vector<ze_event_handle_t> spare_;
};

/// A kernel or transfer, which signals our event in place of the program's.
struct Command {
  Kind kind;
  std::string name;
  std::size_t bytes = 0;
  Origin origin;
  Station::EventHandle timer;
  Query query;
  Station::EventHandle counted;  ///< Signalled once the query has its data.
  ze_event_handle_t programs_event = nullptr;
};

/// Follows command lists, and records their commands as they are seen to have finished. Not thread-safe.
class Commands {
 public:
  void add_list(ze_command_list_handle_t list, ze_context_handle_t context, ze_device_handle_t device,
                bool immediate);
  void clear_list(ze_command_list_handle_t list);
  void remove_list(ze_command_list_handle_t list);
  void remove_context(ze_context_handle_t context);

  /// Around an append. `signal` is the event that the driver will be given.
  void before_append(ze_command_list_handle_t list, Command command, ze_event_handle_t& signal);
  void after_append(ze_command_list_handle_t list, bool succeeded);
  void before_execute(ze_command_list_handle_t list);

  void collect_finished();

 private:
  struct List {
    ze_context_handle_t context;
    Station* station;
    std::string name;
    bool immediate;
    std::optional<Command> appending;
    std::list<Command> running;
    std::list<Command> resting;  ///< A list that is not immediate may be executed again and again.
    Origin executed;
  };

  static void collect(List& list);

  std::map<std::pair<ze_context_handle_t, ze_device_handle_t>, Station> stations_;
  std::map<ze_command_list_handle_t, List> lists_;
  std::size_t lists_made_ = 0;
};

}  // namespace tw::profile::level_zero
