#pragma once

#include <level_zero/ze_api.h>

#include "device/shared_library.hpp"

// Level Zero's loader, opened at run time, for the collector and the monitor alike.
namespace tw::profile::level_zero {

/// Null where it is not installed.
inline const SharedLibrary* loader() {
  static const auto* const library = new std::optional(SharedLibrary::open({"libze_loader.so.1"}));
  return library->has_value() ? &**library : nullptr;
}

/// Stands in for a function that an old loader lacks.
template <class... Arguments>
auto or_unsupported(ze_result_t (*function)(Arguments...)) {
  return function != nullptr ? function : +[](Arguments...) { return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE; };
}

}  // namespace tw::profile::level_zero

/// A function of the loader, which must be there.
#define TW_ZE(name)                                                                       \
  ([] {                                                                                   \
    using namespace ::tw::profile::level_zero;                                            \
    static const auto function = or_unsupported(loader()->find<decltype(::name)>(#name)); \
    return function;                                                                      \
  }())

namespace tw::profile::level_zero {

/// The results of a function that first tells how many it has, and then gives them.
template <class Item, class Function, class... Parents>
std::vector<Item> enumerate(Function function, Parents... parents) {
  std::uint32_t count = 0;
  if (function(parents..., &count, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::vector<Item> items(count);
  if (function(parents..., &count, items.data()) != ZE_RESULT_SUCCESS) return {};
  items.resize(count);
  return items;
}

/// Every driver's devices, in the order that gives them their `level_zero:N`.
inline std::vector<ze_device_handle_t> devices() {
  std::vector<ze_device_handle_t> all;
  if (loader() == nullptr || TW_ZE(zeInit)(0) != ZE_RESULT_SUCCESS) return all;
  for (ze_driver_handle_t driver : enumerate<ze_driver_handle_t>(TW_ZE(zeDriverGet))) {
    const auto found = enumerate<ze_device_handle_t>(TW_ZE(zeDeviceGet), driver);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

/// Its `timerResolution` is in ticks a second.
inline ze_device_properties_t properties_of(ze_device_handle_t device) {
  ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  TW_ZE(zeDeviceGetProperties)(device, &properties);
  return properties;
}

}  // namespace tw::profile::level_zero
