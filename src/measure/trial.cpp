#include "measure/trial.hpp"

#include <algorithm>
#include <numeric>

#include "measure/check.hpp"
#include "measure/timing.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

/// Enough that a copy has left the cache before its next turn. A tiny problem stops short of that.
Index copies_for(const DeviceInfo& device, const Problem& problem, const check::Method& method) {
  constexpr double kMostCopies = 256;
  // OpenCL drivers report a nearer cache than the last for some GPUs.
  const Index cache = device.is_cpu ? device.cache_bytes : std::max(device.cache_bytes, 48 * kMiB);
  double region_bytes = 0;
  for (const auto& [slot, placement] : check::placements_of(problem))
    region_bytes += static_cast<double>(placement.region_bytes);
  const double wanted = std::ceil(2.5 * static_cast<double>(cache) / bytes_of(problem));
  const double room = static_cast<double>(std::min(device.max_allocation_bytes, device.memory_bytes / 8));
  if (method.consumes_input) {
    // Each call of a sample needs a copy, so many dilute the first call's wait. One more stays untouched.
    const double calls = std::min(8.0 * cache, room) / region_bytes;
    return 1 + static_cast<Index>(std::clamp(calls, 1.0, 16.0));
  }
  return static_cast<Index>(std::clamp(std::min(wanted, room / region_bytes), 1.0, kMostCopies));
}

}  // namespace

struct Trial::State {
  State(Handle& handle, const Problem& given)
      : problem(given),
        method(check::method_for(handle.device().info(), problem)),
        kernels(handle, problem.type),
        operands(kernels, problem, copies_for(handle.device().info(), problem, method)),
        check(method.make_check(kernels, operands)) {
    if (!handle.device().info().can(Capability::pointers) || handle.scratch_limit(problem) <= 0) return;
    try {
      workspace = handle.device().allocate(handle.scratch_limit(problem));
      workspace_bytes = handle.scratch_limit(problem);
    } catch (const Error& error) {
      if (error.status() != TW_OUT_OF_MEMORY) throw;  // else each call allocates what it needs
    }
  }

  void call(const Contestant& contestant, Arguments arguments) const {
    arguments[Slot::scratch] = {workspace.get()};
    contestant.run(arguments, {.stream = kernels.stream().native(), .workspace_bytes = workspace_bytes});
  }

  Arguments timed_arguments(Index copy, const Contestant& contestant) const {
    Arguments arguments = operands.arguments(copy, contestant.on_host);
    // Under -1, C stays at its size however often the call repeats, in every type.
    if (problem.reads_c) arguments.beta = {-1.0};
    return arguments;
  }

  void prepare_timing(bool on_host) {
    if (!device_is_ready) {
      check->fill_for_timing();
      operands.replicate();
      device_is_ready = true;
    }
    if (on_host && !host_is_ready) {
      operands.to_host(operands.copies());
      host_is_ready = true;
    }
  }

  Problem problem;
  check::Method method;
  check::Kernels kernels;
  check::Operands operands;
  std::unique_ptr<check::Check> check;
  Buffer workspace;
  Index workspace_bytes = 0;
  // Whether the operands hold the data for timing.
  bool device_is_ready = false;
  bool host_is_ready = false;
};

Contestant contestant_of(std::shared_ptr<const Executable> executable) {
  return {[executable = std::move(executable)](const Arguments& arguments, const Submission& submission) {
    executable->run(arguments, submission);
  }};
}

void Trial::require_room(const DeviceInfo& device, const Problem& problem) {
  require(!is_empty(problem), "there is nothing to measure in a problem with no output");
  if (is_double(problem.type) && device.f64_rate == 0)
    fail(TW_UNSUPPORTED, "type {} needs double precision, which {} does not have", name(problem.type),
         device.name);
  const check::Method method = check::method_for(device, problem);
  std::vector<double> sizes = method.buffer_bytes;
  for (const auto& [slot, placement] : check::placements_of(problem))
    sizes.push_back((method.consumes_input ? 2.0 : 1.0) * placement.region_bytes);
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const double largest = std::ranges::max(sizes);
  if (total > static_cast<double>(device.memory_bytes)) {
    fail(TW_OUT_OF_MEMORY, "too large: its operands and reference need {:.0f} bytes, but the device has {}",
         total, device.memory_bytes);
  }
  if (largest > static_cast<double>(device.max_allocation_bytes)) {
    fail(TW_OUT_OF_MEMORY, "too large: it needs a buffer of {:.0f} bytes, but the device allows {}", largest,
         device.max_allocation_bytes);
  }
}

Trial::Trial(Handle& handle, const Problem& problem) {
  require_room(handle.device().info(), problem);
  state_ = std::make_unique<State>(handle, problem);
}

Trial::~Trial() = default;

std::optional<std::string> Trial::check(const Contestant& contestant) {
  State& state = *state_;
  state.device_is_ready = state.host_is_ready = false;
  return state.check->check([&](std::complex<double> alpha, std::complex<double> beta) {
    if (state.workspace)
      state.kernels.stream().fill({state.workspace.get()}, check::kPoison, state.workspace_bytes);
    if (contestant.on_host) state.operands.to_host(1);
    Arguments arguments = state.operands.arguments(0, contestant.on_host);
    arguments.alpha = {alpha};
    arguments.beta = {beta};
    state.call(contestant, arguments);
    if (contestant.on_host) state.operands.from_host();
  });
}

std::vector<Timing> Trial::time(std::span<const Contestant> contestants, Effort effort) {
  State& state = *state_;
  state.prepare_timing(std::ranges::any_of(contestants, &Contestant::on_host));
  std::vector<Timed> timed;
  for (const Contestant& contestant : contestants) {
    std::vector<Arguments> copies;
    for (Index copy = 0; copy < state.operands.copies(); ++copy)
      copies.push_back(state.timed_arguments(copy, contestant));
    timed.push_back({[&state, &contestant, copies](Index copy) { state.call(contestant, copies[copy]); },
                     contestant.on_host});
  }
  if (state.method.consumes_input) {
    const auto restore = [&](Index copies, bool on_host) {
      state.operands.restore(copies);
      if (on_host) state.operands.to_host(copies);
    };
    return time_with_restoring(state.kernels.device().info(), state.kernels.stream(), timed,
                               state.operands.copies() - 1, restore, effort);
  }
  return time_interleaved(state.kernels.device().info(), state.kernels.stream(), timed,
                          state.operands.copies(), effort);
}

void Trial::keep_triangle(Slot slot, Uplo triangle) {
  if (!state_->operands.has(slot)) return;  // B is A
  state_->prepare_timing(/*on_host=*/false);
  state_->operands.fill(slot, {check::Data::uniform, static_cast<Index>(slot)}, 0, triangle);
  state_->operands.replicate();
  state_->host_is_ready = false;
}

bool Trial::supports(const Contestant& contestant) {
  state_->prepare_timing(contestant.on_host);
  try {
    state_->call(contestant, state_->timed_arguments(0, contestant));
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED) throw;
    return false;
  }
  state_->kernels.stream().finish();
  return true;
}

}  // namespace tw
