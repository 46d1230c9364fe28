// Fits the cost models of the GPU's GEMM families to reports of `bench --candidates N --json`, and
// prints the constants that have changed. DEVICE is where they were measured: `cuda:0`, or without a GPU
// `h100` or `h200`.
//
//     benchmark_fit DEVICE REPORT...
#include <fmt/core.h>

#include <fstream>

#include "constants.hpp"
#include "device/device.hpp"
#include "fit.hpp"
#include "problem/error.hpp"

namespace {

using namespace tw;
using namespace tw::fit;

/// Every fourth problem is kept out of the fit, to show whether the fit holds for other shapes.
struct Samples {
  void add(const Sample& sample) {
    const std::size_t place = places.try_emplace(to_key(sample.problem), places.size()).first->second;
    (place % 4 == 3 ? kept_out : fitted).push_back(sample);
  }

  std::map<std::string, std::size_t> places;
  std::vector<Sample> fitted;
  std::vector<Sample> kept_out;
};

void print_quality(std::string_view when, const Samples& samples, const DeviceInfo& device) {
  for (const auto& [label, some] : {std::pair{"fitted", &samples.fitted}, {"kept out", &samples.kept_out}}) {
    const Quality quality = quality_of(*some, device);
    fmt::print(
        "{:6} {:8} {:6} times, off by {:.1f}%; the favourite has {:.3f} of the best speed, at worst {:.3f}\n",
        when, label, some->size(), 100 * quality.error, quality.mean_speed, quality.worst_speed);
  }
}

DeviceInfo device_named(const std::string& id) {
  if (id != "h100" && id != "h200") return resolve_device(id).info;
  DeviceInfo device = described_device("sm_90a");
  if (id == "h200") {
    device.name = "NVIDIA H200";
    device.bandwidth_gb_s = 4814;
    device.cache_bytes = 60 * kMiB;
  }
  return device;
}

void fit_reports(const std::string& id, std::span<char*> paths) {
  const DeviceInfo device = device_named(id);
  Samples samples;
  for (const char* path : paths) {
    std::ifstream file(path);
    require(file.is_open(), "cannot read {}", path);
    for (const Sample& sample : samples_in(Json::parse(file), device)) samples.add(sample);
  }
  require(!samples.kept_out.empty(),
          "the reports have times of the fitted families for fewer than 4 problems");

  std::vector<double> before;
  before.reserve(kConstants.size());
  for (const Constant& constant : kConstants) before.push_back(*constant.value);
  print_quality("before", samples, device);
  refit(samples.fitted, device);
  print_quality("after", samples, device);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (const double now = *kConstants[i].value; std::abs(now / before[i] - 1) > 1e-3)
      fmt::print("{} = {:.4g};  // was {}\n", kConstants[i].name, now, before[i]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    require(argc >= 3, "usage: benchmark_fit DEVICE REPORT...");
    fit_reports(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "benchmark_fit: {}\n", error.what());
    return 2;
  }
}
