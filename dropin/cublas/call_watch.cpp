#include "cublas/call_watch.hpp"

#include "device/cuda/driver.hpp"
#include "ops/gemm/families/cuda/envelopes.hpp"
#include "problem/error.hpp"

namespace tw::cublas {
namespace {

constexpr Slot kCounterSlot = Slot::result;
constexpr int kSamples = 1024;  ///< Of each operand.

Launch launch_of(const char* entry, int threads, std::vector<Argument> arguments) {
  arguments.emplace_back(MatrixArgument{{kCounterSlot}});
  Launch launch{{"cuda/watch.cu", entry}, 1, threads, std::move(arguments)};
  launch.kernel.define("THREADS", kSamples);
  return launch;
}

/// With an alpha of 0, A and B need not exist.
bool may_skip_zeros(const Call& call) {
  const Problem& problem = call.problem;
  const Scalar& alpha = call.arguments.alpha;
  return problem.op == Op::gemm && is_blas_type(problem.type) && problem.batch == 1 && !problem.indirect &&
         is_worth_envelopes(problem) && !alpha.device.present() && !alpha.is_zero();
}

}  // namespace

void CallWatch::watch(dropin::Api api, const Call& call, void* stream,
                      std::optional<unsigned long long> capture) {
  const bool has_operands_to_see = may_skip_zeros(call);
  if (!capture && !has_operands_to_see) return;
  const std::lock_guard lock(mutex_);
  if (!tally_) tally_ = dropin::Tally::join(std::getenv(dropin::kTallyVariable));
  if (has_failed_ || !tally_) return;
  try {
    if (capture) count_replays(api, call.problem, stream, *capture);
    if (has_operands_to_see) count_triangles(api, call, stream);
  } catch (const Error&) {
    has_failed_ = true;
  }
}

Address CallWatch::address_of(Index counter) {
  if (!pinned_) {
    const std::span<Index> all = tally_.gpu_counters();
    pinned_ = handle_.device().pin(all.data(), static_cast<Index>(all.size_bytes()));
    const cuda::RelaxedCapture relaxed;
    CUdeviceptr address = 0;
    cuda::check(cuda::driver().cuMemHostGetDevicePointer(&address, all.data(), 0), "mapping the tally");
    counters_ = {reinterpret_cast<void*>(address)};
  }
  return counters_ + counter * Index{sizeof(Index)};
}

void CallWatch::count_replays(dropin::Api api, const Problem& problem, void* stream,
                              unsigned long long capture) {
  const auto [entry, is_new] = counter_of_capture_.try_emplace(capture);
  if (is_new) {
    entry->second = tally_.new_gpu_counters(1);
    Arguments arguments;
    arguments[kCounterSlot] = address_of(entry->second);
    handle_.load({{launch_of("count_replay", 1, {})}})->run(arguments, {stream});
  }
  tally_.add_replays(api, device_, problem, entry->second);
}

void CallWatch::count_triangles(dropin::Api api, const Call& call, void* stream) {
  const Problem& problem = call.problem;
  const auto [entry, is_new] = counters_of_problem_.try_emplace(problem);
  if (is_new) {
    entry->second = tally_.new_gpu_counters(dropin::Triangles::kPairs);
    tally_.add_triangles(api, device_, problem, entry->second);
  }
  std::vector<Argument> parameters;
  for (const Slot slot : {Slot::a, Slot::b}) {
    const Extent extent = extent_of(problem, slot);
    parameters.insert(parameters.end(),
                      {MatrixArgument{{slot}, problem.layout(slot).ld}, extent.rows, extent.columns});
  }
  parameters.emplace_back(Index{size_of(problem.type) / 4});
  Arguments arguments = call.arguments;
  arguments[kCounterSlot] = address_of(entry->second);
  handle_.load({{launch_of("count_triangles", kSamples, parameters)}})->run(arguments, {stream});
}

}  // namespace tw::cublas
