#pragma once

#include "common/target.hpp"

// The library that holds all of the drop-ins' C++ code. It is opened privately, at a process's first call.
namespace tw::front {

struct Engine {
  /// The function that serves a name. It has that name's own arguments.
  void* (*handler_of)(const char* name) = nullptr;
  /// Comes right before each call of a handler, on its thread.
  void (*announce)(const dropin::Target* target) = nullptr;
};

/// Empty, with a warning, where it cannot be loaded.
Engine open_engine();

}  // namespace tw::front
