#pragma once

#include <CL/cl_icd.h>

#include "profile/collect/ranges.hpp"

// Times enqueued commands by their events. Finished ones are picked up in passing, during the program's own
// calls: nothing here ever waits for the device.
namespace tw::profile::opencl {

/// The functions beneath our layer.
inline cl_icd_dispatch driver;

struct Command {
  Kind kind;
  std::string name;
  std::size_t bytes = 0;
  std::string detail;
};

/// Notes a new queue. `hides_profiling` is set where we turned profiling on and the program did not.
void add_queue(cl_command_queue queue, bool hides_profiling);
bool hides_profiling(cl_command_queue queue);

/// Takes over one reference to `event`, which an enqueue has just returned.
void watch(cl_command_queue queue, cl_event event, Command command, Origin origin);
/// Records what has finished, on every queue.
void collect_finished();

/// A string from one of the `clGet...Info` functions.
template <class Query, class Object>
std::string info_text(Query query, Object object, cl_uint what) {
  std::size_t size = 0;
  if (query(object, what, 0, nullptr, &size) != CL_SUCCESS || size == 0) return "";
  std::string text(size, '\0');
  query(object, what, size, text.data(), nullptr);
  text.resize(std::char_traits<char>::length(text.c_str()));
  return text;
}

template <class T, class Query, class Object>
T info_value(Query query, Object object, cl_uint what) {
  T value = {};
  query(object, what, sizeof(T), &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

}  // namespace tw::profile::opencl
