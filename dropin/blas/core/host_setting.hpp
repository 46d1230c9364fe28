#pragma once

#include <string>

namespace tw::dropin {

/// The store keeps wins over a host's BLAS under kinds of device that start with this.
constexpr const char* kHostKindPrefix = "host/";

/// What decides how fast a call is when it is forwarded.
struct HostSetting {
  /// For the library that holds `function`, as it is set now. Null stands for no library.
  explicit HostSetting(const void* function);

  /// `host/AMD EPYC 9654/libopenblasp-r0.3.21.so 35148136/16`: the processor, the library's file with its
  /// size, and the threads. The file settles the names of its symbols and the width of its integers. A
  /// library that has its products from another is `FILE SIZE on FILE SIZE`.
  std::string kind() const;

  std::string library;
  /// As many as the library says that it uses, else `thread_limit`.
  int threads = 1;
};

/// The kind of device under which a win is stored. `driver` is empty, or tells apart the routines and jobs
/// that are one problem for us: the host's GESVD may take ten times as long as its GESDD.
inline std::string kind_with_driver(const std::string& setting, std::string_view driver) {
  return driver.empty() ? setting : setting + '/' + std::string(driver);
}

}  // namespace tw::dropin
