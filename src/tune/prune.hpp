#pragma once

#include "device/device.hpp"
#include "store/store.hpp"

namespace tw {

/// The store's damaged binaries, and those for `devices` that none of their winners launches. Other kinds of
/// device keep theirs, since only their own compilers can tell which are in use.
std::vector<std::string> unused_binaries(const Store& store, const std::vector<DeviceEntry>& devices);

}  // namespace tw
