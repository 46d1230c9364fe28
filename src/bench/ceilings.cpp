#include "bench/ceilings.hpp"

#include <algorithm>

#include "measure/peers.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

/// A ceiling is the best that was seen, not the typical.
double least_us(Handle& handle, Stream& stream, const Launch& launch, const Arguments& arguments) {
  constexpr int kCalls = 4;
  const std::unique_ptr<Executable> executable = handle.load({{launch}});
  const std::unique_ptr<Replay> replay = stream.record([&] {
    for (int i = 0; i < kCalls; ++i) executable->run(arguments, {stream.native()});
  });
  double least = replay->time();
  for (int sample = 0; sample < 4; ++sample) least = std::min(least, replay->time());
  return least / kCalls;
}

int ceiling_threads(const DeviceInfo& device) {
  return device.is_cpu ? 1 : std::min(256, device.max_block_threads);
}

double streaming_rate(Handle& handle, Stream& stream) {
  const DeviceInfo& device = handle.device().info();
  const Index wanted = std::max(8 * device.cache_bytes, (device.is_cpu ? 256 : 1024) * kMiB);
  const Index bytes =
      round_down(std::min({wanted, device.max_allocation_bytes, device.memory_bytes / 8}), kMiB);
  const std::array buffers = {handle.device().allocate(bytes), handle.device().allocate(bytes)};
  for (const Buffer& buffer : buffers) stream.fill({buffer.get()}, 0x5a, bytes);
  Arguments arguments;
  arguments[Slot::a] = {buffers[0].get()};
  arguments[Slot::d] = {buffers[1].get()};

  const Index run = device.is_cpu ? 32 * kKiB : 8;
  Launch launch{.kernel = {"ceilings/stream.cl", "ceiling_stream"}, .threads = ceiling_threads(device)};
  launch.kernel.define("THREADS", launch.threads).define("RUN", run);
  const Index block_bytes = launch.threads * run * Index{sizeof(Index)};
  launch.blocks = bytes / block_bytes;
  double best = 0;
  for (const Index copies : {0, 1}) {
    launch.arguments = {MatrixArgument{{Slot::a}}, MatrixArgument{{Slot::d}}, copies};
    const auto moved = static_cast<double>((1 + copies) * launch.blocks * block_bytes);
    best = std::max(best, moved / least_us(handle, stream, launch, arguments) / 1e3);
  }
  return best;
}

double multiply_add_rate(Handle& handle, Stream& stream, Type real) {
  constexpr Index kChains = 12;
  const DeviceInfo& device = handle.device().info();
  const Index lanes = device.is_cpu ? std::max(device.vector_bytes / size_of(real), 2) : 1;
  const Index steps = device.is_cpu ? 1 << 16 : 1 << 10;
  const std::string scalar = real == Type::f64 ? "double" : "float";
  Launch launch{.kernel = {"ceilings/multiply_add.cl", "ceiling_multiply_add"},
                .blocks = Index{device.compute_units} * 32,
                .threads = ceiling_threads(device),
                .arguments = {MatrixArgument{{Slot::d}}}};
  launch.kernel.define("THREADS", launch.threads).define("CHAINS", kChains).define("STEPS", steps);
  launch.kernel.define("REAL", scalar).define("VALUE", lanes > 1 ? scalar + std::to_string(lanes) : scalar);
  const Index values = launch.blocks * launch.threads * lanes;
  const Buffer buffer = handle.device().allocate(values * size_of(real));
  stream.fill({buffer.get()}, 0, values * size_of(real));
  Arguments arguments;
  arguments[Slot::d] = {buffer.get()};
  return 2.0 * static_cast<double>(values * kChains * steps) / least_us(handle, stream, launch, arguments) /
         1e3;
}

/// Matrix units show their rate only in a product.
double product_rate(Handle& handle, Peer* vendor, Type type) {
  const Index order = handle.device().info().is_cpu ? 1024 : 4096;
  const Problem problem = normalized({.type = type, .trans_a = Trans::t, .m = order, .n = order, .k = order});
  Trial trial(handle, problem);
  std::vector<Contestant> field = {
      contestant_of(handle.load(handle.schedule(problem, handle.select(problem).candidate)))};
  if (trial.check(field.front())) field.clear();
  if (const auto peer = vendor != nullptr ? vendor->best(problem, trial) : std::nullopt)
    field.push_back(*peer);
  double best = 0;
  for (const Timing& timing : trial.time(field)) best = std::max(best, flops_of(problem) / timing.us / 1e3);
  return best;
}

}  // namespace

Ceilings measure_ceilings(Handle& handle, const std::set<Type>& types) {
  const DeviceInfo& device = handle.device().info();
  const std::unique_ptr<Stream> stream = handle.device().create_stream();
  // CLBlast takes many seconds to compile, and bare multiply-adds outrun it.
  const bool asks_vendor = device.is_cpu || device.can(Capability::cuda_cpp);
  const std::unique_ptr<Peer> vendor = asks_vendor ? open_vendor(handle.device()) : nullptr;
  Ceilings ceilings{streaming_rate(handle, *stream)};
  for (const Type type : types) {
    if (is_double(type) && device.f64_rate == 0) continue;
    double& rate = ceilings.gflop_s[type] =
        multiply_add_rate(handle, *stream, is_double(type) ? Type::f64 : Type::f32);
    try {
      rate = std::max(rate, product_rate(handle, vendor.get(), type));
    } catch (const Error& error) {
      if (error.status() != TW_OUT_OF_MEMORY && error.status() != TW_UNSUPPORTED) throw;
    }
  }
  return ceilings;
}

}  // namespace tw
