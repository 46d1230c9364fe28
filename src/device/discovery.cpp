#include <algorithm>
#include <charconv>

#include "device/backends.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {

#ifndef TILEWRIGHT_WITH_CUDA
namespace cuda {
[[noreturn]] static void left_out() {
  fail(TW_NO_DEVICE, "this build has no CUDA back end: it found no CUDA toolkit");
}
std::vector<DeviceInfo> list() { return {}; }
std::shared_ptr<Device> open(int /*index*/) { left_out(); }
std::shared_ptr<Device> attach(void* /*context*/) { left_out(); }
std::unique_ptr<Compiler> make_compiler(int /*sm*/) { left_out(); }
std::string nvrtc_path() { left_out(); }
}  // namespace cuda
#endif

namespace {

struct DevicePlace {
  bool is_cuda = false;
  int index = 0;
};

DevicePlace default_place() {
  if (!cuda::list().empty()) return {true, 0};
  const std::vector<DeviceInfo> devices = opencl::list();
  if (devices.empty()) fail(TW_NO_DEVICE, "{}", kNoDeviceAdvice);
  const auto gpu = std::ranges::find(devices, false, &DeviceInfo::is_cpu);
  return {false, gpu == devices.end() ? 0 : static_cast<int>(gpu - devices.begin())};
}

DevicePlace place_of(const std::string& id) {
  const std::string given = id.empty() ? environment("TILEWRIGHT_DEVICE").value_or("") : id;
  if (given.empty()) return default_place();

  const std::string lower = lowercase(trimmed(given));
  const std::vector<std::string_view> parts = split(lower, ':');
  int index = 0;
  bool valid = (parts.size() == 1 || parts.size() == 2) && (parts[0] == "cuda" || parts[0] == "opencl");
  if (valid && parts.size() == 2) {
    const char* const end = parts[1].data() + parts[1].size();
    const auto result = std::from_chars(parts[1].data(), end, index);
    valid = result.ec == std::errc() && result.ptr == end && index >= 0;
  }
  require(valid, "device '{}' should read cuda:N or opencl:N; see `tilewright devices`", given);
  return {parts[0] == "cuda", index};
}

}  // namespace

std::vector<DeviceEntry> list_devices() {
  std::vector<DeviceEntry> entries;
  const auto add = [&](std::string_view backend, const std::vector<DeviceInfo>& devices) {
    for (std::size_t i = 0; i < devices.size(); ++i)
      entries.push_back({fmt::format("{}:{}", backend, i), devices[i]});
  };
  add("cuda", cuda::list());
  add("opencl", opencl::list());
  return entries;
}

std::shared_ptr<Device> open_device(const std::string& id) {
  const auto [is_cuda, index] = place_of(id);
  return is_cuda ? cuda::open(index) : opencl::open(index);
}

DeviceEntry resolve_device(const std::string& id) {
  const auto [is_cuda, index] = place_of(id);
  const std::vector<DeviceInfo> devices = is_cuda ? cuda::list() : opencl::list();
  // Where it is not listed, opening it says why.
  return {fmt::format("{}:{}", is_cuda ? "cuda" : "opencl", index),
          index < std::ssize(devices) ? devices[index] : open_device(id)->info()};
}

}  // namespace tw
