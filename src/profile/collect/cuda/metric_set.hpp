#pragma once

#include <cupti_profiler_host.h>

#include <memory>
#include <span>

#include "profile/collect/cuda/cupti.hpp"
#include "profile/record.hpp"

/// A CUPTI parameter block with its size filled in; the other fields follow by name.
#define TW_PARAMS(Type, ...) \
  Type##_Params { .structSize = Type##_Params_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__ }

namespace tw::profile::cuda {

/// Starts the part of CUPTI that reads counters, once. Returns the chip of a device, such as `GH100`.
std::string open_counters(int device);

/// The host's side of CUPTI's counters: which ones a chip has, how to program them, and what raw data means.
class MetricSet {
 public:
  /// Holds those of `wanted` that the chip has.
  MetricSet(CUpti_ProfilerType type, const std::string& chip, const std::vector<std::uint8_t>& availability,
            const std::vector<std::string>& wanted);

  bool has(std::string_view name) const;
  std::vector<const char*> names() const;
  std::vector<std::uint8_t> configuration() const;
  std::size_t passes() const;
  /// In the order of `names`, for one kernel or sample.
  std::vector<double> evaluate(std::span<const std::uint8_t> data, std::size_t index) const;
  void list(const char* device, MetricVisitor visit, void* context) const;

 private:
  std::shared_ptr<CUpti_Profiler_Host_Object> host_;
  std::vector<std::string> names_;
};

}  // namespace tw::profile::cuda
