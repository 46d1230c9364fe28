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

/// The host's side of CUPTI's counters: which ones a chip has, how to program them, and what raw data means.
class MetricSet {
 public:
  MetricSet(CUpti_ProfilerType type, int device, const std::vector<std::uint8_t>& availability);

  /// False if the chip has no such metric.
  bool add(const std::string& name);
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
