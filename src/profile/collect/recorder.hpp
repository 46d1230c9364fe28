#pragma once

#include <string>
#include <vector>

#include "profile/record.hpp"

/// Marks a function that a runtime looks up in the collector library. `exports.map` lists it too.
#define TW_ENTRY_POINT extern "C" __attribute__((visibility("default")))

namespace tw::profile {

/// What the user asked for.
struct Settings {
  std::string folder;  ///< Empty outside `tilewright profile`; nothing is recorded then.
  bool calls = false;
  bool trace = false;
  bool disassemble = false;
  bool instructions = false;
  bool sample = false;
  std::vector<std::string> metrics;

  bool wants_counters() const { return sample || instructions || !metrics.empty(); }
};
const Settings& settings();

/// Appends to this process's file, from any thread. Once this returns, the record outlives even a SIGKILL.
void record(const Record& record);
void notice(std::string_view message);
/// Keeps an ELF file of device code for `--disassemble`.
void keep_code(std::string_view image);

std::int32_t this_thread();

/// An event on this thread that ends now.
inline Event since(Kind kind, Time begin) { return {kind, this_thread(), begin, now()}; }

/// As `atexit`, but not in forked children, which have neither our threads nor a working driver.
void at_process_exit(void (*task)());

/// The one T. It is never destroyed, because programs call drivers from their static destructors.
template <class T>
T& lasting() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace tw::profile
