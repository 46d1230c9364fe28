#include "profile/collect/level_zero/metrics.hpp"

#include <algorithm>

namespace tw::profile::level_zero {
namespace {

constexpr std::uint32_t kSamplePeriod = 1'000'000;

struct Group {
  zet_metric_group_handle_t handle;
  zet_metric_group_properties_t properties;
  std::vector<zet_metric_properties_t> metrics;
};

std::vector<Group> groups_of(ze_device_handle_t device, zet_metric_group_sampling_type_flag_t sampling) {
  std::vector<Group> groups;
  for (auto* handle : enumerate<zet_metric_group_handle_t>(TW_ZE(zetMetricGroupGet), device)) {
    Group group{handle, {ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES}};
    TW_ZE(zetMetricGroupGetProperties)(handle, &group.properties);
    if ((group.properties.samplingType & sampling) == 0) continue;
    for (auto* metric : enumerate<zet_metric_handle_t>(TW_ZE(zetMetricGet), handle)) {
      group.metrics.push_back({ZET_STRUCTURE_TYPE_METRIC_PROPERTIES});
      TW_ZE(zetMetricGetProperties)(metric, &group.metrics.back());
    }
    groups.push_back(std::move(group));
  }
  return groups;
}

/// Those named, or the whole group where it is named. `--sample` alone takes the usual overview.
std::vector<std::size_t> wanted_in(const Group& group) {
  const auto is_named = [](std::string_view name) {
    const std::vector<std::string>& names = settings().metrics;
    return names.empty() ? name == "ComputeBasic" : std::ranges::find(names, name) != names.end();
  };
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < group.metrics.size(); ++i) {
    const bool is_clock = group.metrics[i].metricType == ZET_METRIC_TYPE_TIMESTAMP;
    if (is_named(group.metrics[i].name) || (is_named(group.properties.name) && !is_clock))
      places.push_back(i);
  }
  return places;
}

double number_in(const zet_typed_value_t& typed) {
  switch (typed.type) {
    case ZET_VALUE_TYPE_UINT32:
      return typed.value.ui32;
    case ZET_VALUE_TYPE_UINT64:
      return static_cast<double>(typed.value.ui64);
    case ZET_VALUE_TYPE_FLOAT32:
      return typed.value.fp32;
    case ZET_VALUE_TYPE_FLOAT64:
      return typed.value.fp64;
    default:
      return typed.value.b8;
  }
}

}  // namespace

Metrics::Metrics(ze_context_handle_t context, ze_device_handle_t device, std::string device_name)
    : context_(context), device_(device), device_name_(std::move(device_name)) {
  const bool sample = settings().sample;
  if (!sample && settings().metrics.empty()) return;
  for (Group& group : groups_of(device, sample ? ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED
                                               : ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED)) {
    std::vector<std::size_t> places = wanted_in(group);
    if (places.size() <= wanted_.size()) continue;
    group_ = group.handle;
    metrics_ = std::move(group.metrics);
    wanted_ = std::move(places);
  }
  if (group_ == nullptr || wanted_.size() < settings().metrics.size())
    notice(device_name_ + " lacks some of the metrics, or cannot count them together: see --list-metrics");
  if (group_ == nullptr) return;

  bool works = TW_ZE(zetContextActivateMetricGroups)(context, device, 1, &group_) == ZE_RESULT_SUCCESS;
  if (works && sample) {
    zet_metric_streamer_desc_t description = {ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC, nullptr, 1 << 15,
                                              kSamplePeriod};
    zet_metric_streamer_handle_t streamer = nullptr;
    works = TW_ZE(zetMetricStreamerOpen)(context, device, group_, &description, nullptr, &streamer) ==
            ZE_RESULT_SUCCESS;
    streamer_ = owned(streamer, TW_ZE(zetMetricStreamerClose));
    started_ = now();
  }
  if (works) return;
  notice("the counters of " + device_name_ + " are not permitted, or in use");
  group_ = nullptr;
}

Query Metrics::new_query() const {
  if (group_ == nullptr || streamer_) return {};
  const zet_metric_query_pool_desc_t description = {ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC, nullptr,
                                                    ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE, 1};
  zet_metric_query_pool_handle_t pool = nullptr;
  zet_metric_query_handle_t query = nullptr;
  if (TW_ZE(zetMetricQueryPoolCreate)(context_, device_, group_, &description, &pool) != ZE_RESULT_SUCCESS ||
      TW_ZE(zetMetricQueryCreate)(pool, 0, &query) != ZE_RESULT_SUCCESS)
    notice(device_name_ + " could not count some kernels");
  return {owned(pool, TW_ZE(zetMetricQueryPoolDestroy)), owned(query, TW_ZE(zetMetricQueryDestroy))};
}

std::vector<double> Metrics::calculate(std::span<const std::uint8_t> data) const {
  const auto typed =
      enumerate<zet_typed_value_t>(TW_ZE(zetMetricGroupCalculateMetricValues), group_,
                                   ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, data.size(), data.data());
  std::vector<double> values(typed.size());
  std::ranges::transform(typed, values.begin(), number_in);
  return values;
}

void Metrics::record_query(const Query& query, std::string_view kernel) const {
  std::size_t size = 0;
  if (TW_ZE(zetMetricQueryGetData)(query.handle.get(), &size, nullptr) != ZE_RESULT_SUCCESS) return;
  std::vector<std::uint8_t> data(size);
  if (TW_ZE(zetMetricQueryGetData)(query.handle.get(), &size, data.data()) != ZE_RESULT_SUCCESS) return;
  const std::vector<double> values = calculate(data);
  if (values.size() < metrics_.size()) return;
  for (const std::size_t i : wanted_)
    record({{.kind = Kind::metric, .amount = values[i]}, kernel, metrics_[i].name});
}

void Metrics::record_samples() {
  std::size_t size = 0;
  if (!streamer_ ||
      TW_ZE(zetMetricStreamerReadData)(streamer_.get(), UINT32_MAX, &size, nullptr) != ZE_RESULT_SUCCESS)
    return;
  std::vector<std::uint8_t> data(size);
  if (size == 0 ||
      TW_ZE(zetMetricStreamerReadData)(streamer_.get(), UINT32_MAX, &size, data.data()) != ZE_RESULT_SUCCESS)
    return;
  const std::vector<double> values = calculate({data.data(), size});

  const auto clock =
      std::ranges::find(metrics_, ZET_METRIC_TYPE_TIMESTAMP, &zet_metric_properties_t::metricType);
  for (std::size_t row = 0; row + metrics_.size() <= values.size(); row += metrics_.size()) {
    const Time time = clock != metrics_.end() ? static_cast<Time>(values[row + (clock - metrics_.begin())])
                                              : samples_read_++ * kSamplePeriod;
    if (!clock_offset_) clock_offset_ = started_ - time;
    for (const std::size_t i : wanted_)
      record({{.kind = Kind::sample, .begin = time + *clock_offset_, .amount = values[row + i]},
              metrics_[i].name,
              device_name_});
  }
}

/// Returns null, or why the list is cut short.
TW_ENTRY_POINT const char* tw_profile_list_level_zero_metrics(MetricVisitor visit, void* context) {
  setenv("ZET_ENABLE_METRICS", "1", 1);
  int index = 0;
  for (ze_device_handle_t device : devices()) {
    const std::string id = fmt::format("level_zero:{}", index++);
    for (const Group& group : groups_of(device, ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED)) {
      for (const zet_metric_properties_t& metric : group.metrics) {
        visit(context, id.c_str(), metric.name, metric.resultUnits,
              fmt::format("{} (group {})", metric.description, group.properties.name).c_str());
      }
    }
  }
  return nullptr;
}

}  // namespace tw::profile::level_zero
