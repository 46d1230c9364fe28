#include <gtest/gtest.h>

#include <algorithm>

#include "measure/preload.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "properties/harness/expectation.hpp"
#include "properties/harness/properties.hpp"

namespace tw::test {
namespace {

/// Forces candidates as a store's tuned entries do.
class ForcingCatalog final : public Catalog {
 public:
  std::optional<Winner> winner(const DeviceInfo& /*device*/, const Problem& problem) override {
    if (!forced || problem != forced->problem) return std::nullopt;
    return forced;
  }

  std::optional<Winner> forced;
};

/// One call with its memory on the device.
class DeviceCall {
 public:
  DeviceCall(Handle& handle, Stream& stream, const Case& c, const HostOperands& operands)
      : handle_(handle), stream_(stream), case_(c), operands_(operands), call_(c.call()) {
    call_.stream = stream.native();
    for (const auto& [slot, matrix] : operands) {
      void* const data = buffers_[slot] = upload(matrix.bytes.data(), matrix.bytes.size());
      set_memory(call_, slot, data, matrix.storage.table ? table_of(matrix, data) : nullptr);
    }
    if (c.named.gram) call_.b = call_.a;
    if (c.alpha.on_device) call_.alpha = device_scalar(alpha_type(c.named), c.alpha.value);
    if (c.beta.on_device) call_.beta = device_scalar(beta_type(c.named), c.beta.value);
    if (c.workspace_bytes) {
      const std::vector<std::byte> poison(*c.workspace_bytes + kGuardBytes, std::byte{0xff});
      call_.workspace.data = upload(poison.data(), poison.size());
      call_.workspace_bytes = *c.workspace_bytes;
    }
  }

  /// Starts from the given output each time, and returns all the memory.
  HostOperands run() {
    const std::vector<std::byte>& output = operands_.at(case_.output()).bytes;
    stream_.upload({buffers_.at(case_.output())}, output.data(), std::ssize(output));
    Device& device = handle_.device();
    const Call call =
        checked_call(call_, {uses_pointers(), [&](void* base) { return device.size_of_buffer(base); }});
    handle_.run(call.problem, call.arguments, call.submission);
    HostOperands after = operands_;
    for (auto& [slot, matrix] : after)
      stream_.download(matrix.bytes.data(), {buffers_.at(slot)}, std::ssize(matrix.bytes));
    return after;
  }

  bool overran_workspace() const {
    if (!case_.workspace_bytes) return false;
    std::vector<std::byte> guard(kGuardBytes);
    stream_.download(guard.data(), {call_.workspace.data, call_.workspace_bytes}, kGuardBytes);
    return std::ranges::count(guard, std::byte{0xff}) != kGuardBytes;
  }

 private:
  static constexpr Index kGuardBytes = 4096;

  bool uses_pointers() const { return handle_.device().info().backend == Backend::cuda; }

  void* upload(const void* from, std::size_t bytes) {
    void* const memory = owned_.emplace_back(handle_.device().allocate(static_cast<Index>(bytes))).get();
    stream_.upload({memory}, from, static_cast<Index>(bytes));
    return memory;
  }

  const void* table_of(const HostMatrix& matrix, void* data) {
    if (matrix.starts.empty()) return nullptr;
    if (!uses_pointers()) return matrix.starts.data();
    std::vector<char*> pointers;
    for (const Index start : matrix.starts)
      pointers.push_back(static_cast<char*>(data) + start * size_of(matrix.type));
    return upload(pointers.data(), std::span(pointers).size_bytes());
  }

  /// Its host value is one that would show if it were used.
  tw_scalar device_scalar(Type type, std::complex<double> value) {
    std::vector<std::byte> bytes(std::size_t{3} * size_of(type), std::byte{0xff});
    write_element(type, &bytes[size_of(type)], value);
    return {77, 0, {upload(bytes.data(), bytes.size()), 1}};
  }

  Handle& handle_;
  Stream& stream_;
  const Case& case_;
  const HostOperands& operands_;
  tw_call call_;
  std::map<Slot, void*> buffers_;
  std::vector<Buffer> owned_;
};

class Laboratory {
 public:
  explicit Laboratory(const std::shared_ptr<Device>& device)
      : handle_(device, catalog_, kDefaultScratchLimit), stream_(device->create_stream()) {}

  void compile(const std::vector<Experiment>& experiments) {
    std::vector<Schedule> schedules;
    for (const auto& [c, forced] : experiments) {
      Problem problem = c.problem(handle_.device().info());
      Arguments unused;
      if (is_empty(problem)) continue;
      if (!c.alpha.on_device && c.alpha.value == 0.0) drop_product(problem, unused);
      schedules.push_back(handle_.schedule(problem, forced ? *forced : handle_.select(problem).candidate));
    }
    preload(handle_, schedules);
  }

  /// Host work overlaps between threads. The device takes one case at a time, so that a crash has one cause.
  std::string faults(const Experiment& experiment) {
    const Case& c = experiment.call;
    const HostOperands before = make_operands(c);
    std::unique_lock lock(device_mutex_);
    if (device_is_lost_) return "";
    try {
      const Problem problem = c.problem(handle_.device().info());
      catalog_->forced.reset();
      if (experiment.forced) catalog_->forced = Winner{problem, experiment.forced->text()};
      handle_.forget();
      const std::string chosen = is_empty(problem) ? "none" : handle_.select(problem).candidate.text();
      if (experiment.forced && chosen != experiment.forced->text()) return "the candidate was not accepted\n";

      DeviceCall call(handle_, *stream_, c, before);
      const HostOperands after = call.run();
      std::string found = call.overran_workspace() ? "a write past the end of the workspace\n" : "";
      if (call.run().at(c.output()).bytes != after.at(c.output()).bytes)
        found += "a second call gave other bits\n";
      lock.unlock();
      found += faults_of(c, before, after);
      return found.empty() ? "" : fmt::format("run as {}\n  with {}\n{}", to_key(problem), chosen, found);
    } catch (const Error& error) {
      device_is_lost_ = error.status() == TW_DEVICE_ERROR;
      return error.what();
    }
  }

 private:
  std::shared_ptr<ForcingCatalog> catalog_ = std::make_shared<ForcingCatalog>();
  Handle handle_;
  std::unique_ptr<Stream> stream_;
  std::mutex device_mutex_;
  bool device_is_lost_ = false;  ///< Later calls would only repeat the error.
};

}  // namespace

void expect_right(const std::shared_ptr<Device>& device, const std::vector<Experiment>& experiments) {
  constexpr int kShown = 5;
  Laboratory laboratory(device);
  laboratory.compile(experiments);
  std::vector<std::string> faults(experiments.size());
  on_all_cores(experiments.size(), [&](std::size_t i) { faults[i] = laboratory.faults(experiments[i]); });

  int failures = 0;
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    if (faults[i].empty() || ++failures > kShown) continue;
    const auto& [c, forced] = experiments[i];
    ADD_FAILURE() << c.text() << (forced ? "\nforced: " + forced->text() : "") << '\n' << faults[i];
  }
  fmt::print("{} calls, {} wrong\n", experiments.size(), failures);
}

}  // namespace tw::test
