#include "cublas/call_watch.hpp"

#include "device/cuda/driver.hpp"
#include "ops/gemm/families/cuda/envelopes.hpp"
#include "problem/error.hpp"

namespace tw::cublas {
namespace {

constexpr int kSamples = 1024;  ///< Of each operand.

/// With an alpha of 0, A and B need not exist.
bool may_skip_zeros(const Call& call) {
  const Problem& problem = call.problem;
  const Scalar& alpha = call.arguments.alpha;
  return problem.op == Op::gemm && is_blas_type(problem.type) && problem.batch == 1 && !problem.indirect &&
         is_worth_envelopes(problem) && !alpha.device.present() && !alpha.is_zero();
}

std::vector<Argument> operands_of(const Problem& problem) {
  std::vector<Argument> parameters;
  for (const Slot slot : {Slot::a, Slot::b}) {
    const Extent extent = extent_of(problem, slot);
    parameters.insert(parameters.end(),
                      {MatrixArgument{{slot}, problem.layout(slot).ld}, extent.rows, extent.columns});
  }
  parameters.emplace_back(Index{size_of(problem.type) / 4});
  return parameters;
}

}  // namespace

void CallWatch::watch(dropin::Api api, const Call& call, void* stream,
                      std::optional<unsigned long long> capture) {
  if (has_failed_) return;
  try {
    if (const auto counter = capture ? note_capture(api, call.problem, *capture) : std::nullopt)
      launch("count_replay", 1, {}, {}, *counter, stream);
    if (may_skip_zeros(call))
      launch("count_triangles", kSamples, operands_of(call.problem), call.arguments,
             note_operands(api, call.problem), stream);
  } catch (const std::exception&) {
    has_failed_ = true;
  }
}

std::optional<Address> CallWatch::note_capture(dropin::Api api, const Problem& problem,
                                               unsigned long long capture) {
  const std::lock_guard lock(mutex_);
  map_counters();
  const auto [entry, is_new] = counter_of_capture_.try_emplace(capture);
  if (is_new) entry->second = tally_.new_gpu_counters(1);
  tally_.add_replays(api, device_, problem, entry->second);
  return is_new ? std::optional(Address{counters_ + entry->second}) : std::nullopt;
}

Address CallWatch::note_operands(dropin::Api api, const Problem& problem) {
  const std::lock_guard lock(mutex_);
  map_counters();
  const auto [entry, is_new] = counters_of_problem_.try_emplace(problem);
  if (is_new) {
    entry->second = tally_.new_gpu_counters(dropin::Triangles::kPairs);
    tally_.add_triangles(api, device_, problem, entry->second);
  }
  return {counters_ + entry->second};
}

void CallWatch::map_counters() {
  if (counters_ != nullptr) return;
  if (!tally_) tally_ = dropin::Tally::join(std::getenv(dropin::kTallyVariable));
  if (!tally_) fail(TW_UNSUPPORTED, "there is no tally");
  const std::span<Index> all = tally_.gpu_counters();
  pinned_ = handle_.device().pin(all.data(), static_cast<Index>(all.size_bytes()));
  const cuda::RelaxedCapture relaxed;
  CUdeviceptr address = 0;
  cuda::check(cuda::driver().cuMemHostGetDevicePointer(&address, all.data(), 0), "mapping the tally");
  counters_ = reinterpret_cast<Index*>(address);
}

void CallWatch::launch(const char* entry, int threads, std::vector<Argument> parameters, Arguments arguments,
                       Address counters, void* stream) {
  parameters.emplace_back(MatrixArgument{{Slot::result}});
  arguments[Slot::result] = counters;
  // An overlap would put an edge of a rare kind into the program's graph, which some programs cannot read.
  Launch launch{.kernel = {"cuda/watch.cu", entry},
                .threads = threads,
                .arguments = std::move(parameters),
                .may_overlap = false};
  launch.kernel.define("THREADS", kSamples);
  handle_.load({{std::move(launch)}})->run(arguments, {stream});
}

}  // namespace tw::cublas
