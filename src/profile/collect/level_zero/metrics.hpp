#pragma once

#include <level_zero/zet_api.h>

#include <memory>
#include <span>

#include "profile/collect/recorder.hpp"
#include "profile/level_zero.hpp"

namespace tw::profile::level_zero {

/// Shares a handle, and destroys it after its last user.
template <class Object>
std::shared_ptr<Object> owned(Object* handle, ze_result_t (*destroy)(Object*)) {
  return handle != nullptr ? std::shared_ptr<Object>(handle, destroy) : nullptr;
}

/// Counters around one kernel.
struct Query {
  std::shared_ptr<_zet_metric_query_pool_handle_t> pool;
  std::shared_ptr<_zet_metric_query_handle_t> handle;
};

/// One device's counters in one context: by kernel for `--metrics`, or over time for `--sample`.
/// The hardware counts one group of metrics at a time; the group with the most of those asked for is taken.
class Metrics {
 public:
  /// Does nothing unless the user asked for counters; leaves a notice where they cannot be had.
  Metrics(ze_context_handle_t context, ze_device_handle_t device, std::string device_name);

  /// Empty unless kernels are being counted.
  Query new_query() const;
  void record_query(const Query& query, std::string_view kernel) const;
  void record_samples();

 private:
  std::vector<double> calculate(std::span<const std::uint8_t> data) const;

  ze_context_handle_t context_;
  ze_device_handle_t device_;
  std::string device_name_;
  zet_metric_group_handle_t group_ = nullptr;
  std::vector<zet_metric_properties_t> metrics_;
  std::vector<std::size_t> wanted_;  ///< Places in `metrics_`.
  std::shared_ptr<_zet_metric_streamer_handle_t> streamer_;
  Time started_ = 0;
  Time samples_read_ = 0;
  std::optional<Time> clock_offset_;
};

}  // namespace tw::profile::level_zero
